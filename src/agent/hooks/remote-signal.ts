import { dirname, relative, resolve, sep } from "node:path"
import type { RemoteSignal } from "../../contract/operations/remote-sessions.js"
import type { Dialog, Signal, Window } from "../../contract/signal.js"
import { isStillRunning } from "../../core/processes.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { whyNoWake } from "../../shared/clients/waking.js"
import { placeOf, realPathOf, worktreesOf } from "../../shared/local/location.js"

/** Tells a window from the others on its machine. */
export function windowId(window: Pick<Window, "process"> | undefined): string {
  return window?.process ? `${window.process.pid}@${window.process.birth}` : "unknown"
}

export function hasExited(id: string): boolean {
  const [pid, birth] = id.split("@")
  return birth !== undefined && !isStillRunning({ pid: Number(pid), birth })
}

/** Reduces a signal to what a hub on another machine may know: no variable, local path or text of the agent's. */
export function toRemoteSignal(signal: Signal, root: string): RemoteSignal {
  const { event, client, nativeId, isWake, endsDelegation, hasNoRoom, error, usage, wasCompacted, cwd } = signal
  const worktree = placeOf(cwd)?.worktree ?? root
  const windows = signal.windows
    .toSorted((a, b) => (b.lastInputAt ?? 0) - (a.lastInputAt ?? 0))
    .map((window) => ({
      id: windowId(window),
      isHeadless: window.isHeadless,
      isNamed: window.name !== undefined,
      whyNoWake: whyNoWake(ADAPTERS[client], { ...window, cwd, worktree }),
    }))
  const files = signal.files?.flatMap((file) => pathInTeam(realPathOf(resolve(cwd, file)), root) ?? [])
  const { isAutomatic, hasBackgroundJob, wasQuit, errorKind, resetsAt, dialog } = signal
  const evidence = { isAutomatic, hasBackgroundJob, wasQuit, error, errorKind, resetsAt, dialog: withoutText(dialog) }
  return {
    event,
    client,
    nativeId,
    isWake,
    endsDelegation,
    hasNoRoom,
    usage,
    wasCompacted,
    wasPromptReplaced: signal.wasPromptReplaced,
    windows,
    files,
    ...evidence,
  }
}

export function withoutText(dialog: Dialog | undefined): RemoteSignal["dialog"] {
  return dialog && { kind: dialog.kind, tool: dialog.tool }
}

/** The file's path as a reservation names it. Null for a file of another project. */
function pathInTeam(file: string, root: string): string | null {
  const worktree = placeOf(dirname(file))?.worktree ?? root
  const isOurs = worktree.startsWith(root + sep) || worktreesOf(root).includes(worktree)
  const path = relative(worktree, file).replaceAll(sep, "/")
  return isOurs && !path.startsWith("../") ? path : null
}
