import { writeFileSync } from "node:fs"
import { dirname, join, relative, resolve, sep } from "node:path"
import type { RemoteSignal } from "../../contract/operations/remote-sessions.js"
import type { Signal, Window } from "../../contract/signal.js"
import type { ProcessId } from "../../core/processes.js"
import { dig, readJson } from "../../shared/clients/loose-json.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { compactionIn } from "../../shared/clients/transcript.js"
import { placeOf, realPathOf, type TeamLocation, worktreesOf } from "../../shared/local/location.js"

// The client's side: it looks at its own machine, and tells a hub elsewhere only what follows from that.

export const TRANSCRIPT_OFFSET_FILE = "transcript.json"

export function windowId({ process }: Pick<Window, "process">): string {
  return process ? `${process.pid}@${process.birth}` : "unknown"
}

export function parseWindowId(id: string): ProcessId | null {
  const [pid, birth] = id.split("@")
  return birth === undefined ? null : { pid: Number(pid), birth }
}

export function toRemoteSignal(signal: Signal, { root, dir }: TeamLocation): RemoteSignal {
  const { event, client, nativeId, isWake, endsDelegation, hasNoRoom, usage, cwd } = signal
  const worktree = placeOf(cwd)?.worktree ?? root
  const windows = signal.windows
    .toSorted((a, b) => (b.lastInputAt ?? 0) - (a.lastInputAt ?? 0))
    .map((window) => ({
      id: windowId(window),
      isHeadless: window.isHeadless,
      isNamed: window.name !== undefined,
      whyNoWake: window.whyNoWake ?? ADAPTERS[client].whyNoWake?.({ env: window.env, cwd, worktree }) ?? null,
    }))
  const files = signal.files?.flatMap((file) => pathInTeam(realPathOf(resolve(cwd, file)), root) ?? [])
  const wasCompacted = showsCompaction(signal, dir)
  return { event, client, nativeId, isWake, endsDelegation, hasNoRoom, usage, windows, files, wasCompacted }
}

/** As a reservation would name it. Null for a file of some other project. */
function pathInTeam(file: string, root: string): string | null {
  const worktree = placeOf(dirname(file))?.worktree ?? root
  const isOurs = worktree.startsWith(root + sep) || worktreesOf(root).includes(worktree)
  const path = relative(worktree, file).replaceAll(sep, "/")
  return isOurs && !path.startsWith("../") ? path : null
}

/** For a client that has no hook for it. How far its transcript has been read is kept beside the token. */
function showsCompaction({ client, transcript, event }: Signal, dir: string): boolean | undefined {
  const sign = ADAPTERS[client].compactionMarker
  if (!sign || transcript === undefined) return undefined
  const path = join(dir, TRANSCRIPT_OFFSET_FILE)
  const mark = readJson(path)
  const isKnown = dig(mark, "transcript") === transcript && event !== "start"
  const history = compactionIn(transcript, isKnown ? Number(dig(mark, "to")) : Number.POSITIVE_INFINITY, sign)
  writeFileSync(path, JSON.stringify({ transcript, to: history.to }), { mode: 0o600 })
  return history.wasCompacted
}
