import { writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Signal } from "../../contract/signal.js"
import { dig, readJson, textOf } from "../../shared/clients/loose-json.js"

// Only hooks are told where a transcript is, and a hub on another machine must not be. So the hooks of the window that
// has the member's name leave the path in the state folder, for the WindowWatcher.

const fileIn = (stateFolder: string) => join(stateFolder, "transcript.json")

export function saveTranscriptPath(stateFolder: string, { nativeId, transcript }: Signal): void {
  if (transcript === undefined || savedTranscriptPath(stateFolder, nativeId) === transcript) return
  writeFileSync(fileIn(stateFolder), JSON.stringify({ nativeId, transcript }), { mode: 0o600 })
}

export function savedTranscriptPath(stateFolder: string, nativeId: string | null | undefined): string | undefined {
  const saved = readJson(fileIn(stateFolder))
  return dig(saved, "nativeId") === nativeId ? textOf(dig(saved, "transcript")) : undefined
}
