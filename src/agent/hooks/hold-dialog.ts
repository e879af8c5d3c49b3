import { once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import type { DialogAnswer } from "../../contract/dialog.js"
import type { ReleaseReason } from "../../contract/events/dialogs.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { environmentOf, isStillRunning, lastInputOf, type ProcessId } from "../../core/processes.js"
import type { DialogState } from "../../shared/clients/dialog-adapter.js"
import { isInHiddenPane } from "../../shared/clients/tmux-pane.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import type { DialogClient } from "./hub-client.js"

// A hook that holds a dialog waits for a human's answer, and meanwhile watches the window. Whichever way it ends without
// an answer, it prints nothing, which leaves the decision to the client's own dialog.

const POLL_INTERVAL = SECOND / 2
/** A hub that was stopped is not started again from here, but may be back within this time. */
const MAX_HUB_ABSENCE = 10 * MINUTE

interface Hold {
  hub: DialogClient
  /** The state folder. */
  dir: string
  env: Environment
  id: string
  window: ProcessId | null
  dialogState(): DialogState
  deliver(answer: DialogAnswer): Promise<void>
}

export async function holdDialog(hold: Hold): Promise<void> {
  const { hub, id, dialogState } = hold
  const ended = new AbortController()
  const { signal } = ended
  const outcome = await Promise.race([
    hub.awaitAnswer(id, signal),
    watchWindow(hold, signal),
    watchHub(hold.dir, signal),
    once(process, "SIGTERM", { signal }).then(() => "closed" as const),
  ]).finally(() => ended.abort())

  if (outcome === null) return
  if (typeof outcome === "string") return hub.release(id, outcome)
  // The window may have had its answer since the last poll, and the log should say which one counted.
  if (dialogState() === "closed") return hub.release(id, "closed")
  await hold.deliver(outcome)
  await hub.release(id, "delivered")
}

async function watchWindow({ window, env, dialogState }: Hold, signal: AbortSignal): Promise<ReleaseReason> {
  const typedAt = window && lastInputOf(window.pid)
  // A client's daemon runs its hooks with another window's variables.
  const isUnattended = async ({ pid }: ProcessId) =>
    lastInputOf(pid) === typedAt && (await isInHiddenPane(pid, environmentOf(pid) ?? env))
  for (;;) {
    await delay(POLL_INTERVAL, undefined, { signal })
    const state = window && !isStillRunning(window) ? "closed" : dialogState()
    if (state === "closed") return state
    if (state === "hidden" && !(window && (await isUnattended(window)))) return "attended"
  }
}

async function watchHub(dir: string, signal: AbortSignal): Promise<null> {
  for (let seenAt = performance.now(); performance.now() - seenAt < MAX_HUB_ABSENCE; ) {
    await delay(5 * SECOND, undefined, { signal })
    if (readHubFile(dir)) seenAt = performance.now()
  }
  return null
}
