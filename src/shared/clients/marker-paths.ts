import { accessSync, constants, existsSync } from "node:fs"
import { join } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import { orNull } from "../../core/errors.js"
import { packagePath } from "../../core/package.js"

// Where the hub keeps its no-mail markers (hub/sessions/no-mail-markers.ts), and the script that reads them.

export function markersFolder(stateFolder: string): string {
  return join(stateFolder, "all-clear")
}

/** Null for an id that is unsafe in a file name, which the script also refuses. */
export function markerPath(stateFolder: string, client: ClientName, conversation: string): string | null {
  return /^[\w-]+$/.test(conversation) ? join(markersFolder(stateFolder), `${client}-${conversation}`) : null
}

/** The words that go before the after-tool hook's command. Empty where the script can't run. */
export function afterToolCommand(stateFolder: string, client: ClientName): string[] {
  const script = packagePath("dist", "after-tool.sh")
  const isExecutable = orNull(() => accessSync(script, constants.X_OK)) !== null
  const canRun = isExecutable && process.platform !== "win32" && existsSync("/bin/sh")
  return canRun ? [script, join(markersFolder(stateFolder), client)] : []
}
