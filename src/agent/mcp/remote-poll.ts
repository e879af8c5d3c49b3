import type { Holder, WindowStatus } from "../../contract/operations/remote-sessions.js"
import { oneLine } from "../../core/text.js"
import { isCredible, type Observation } from "../../shared/clients/observation.js"
import type { Poll } from "../../shared/clients/window-poller.js"
import { withoutText } from "../hooks/remote-signal.js"

/** Whether a poll shows something that the hub should hear of at once. */
export function isWorthReporting({ state, isRetrying }: Holder, poll: Poll): boolean {
  if (!isCredible(state, poll)) return false
  const hasRetryChanged = state === "working" && poll.retrying !== undefined && Boolean(poll.retrying) !== isRetrying
  return (poll.state ?? state) !== state || hasRetryChanged || poll.hasProgressed || Boolean(poll.runningTool)
}

/** Reduces what a window shows to what a hub on another machine may know: kinds and times, and none of the words. */
export function toRemotePoll(poll: Partial<Poll>): Omit<WindowStatus, "window" | "whyNoWake"> {
  const { state, ending, dialog, retrying, runningTool, hasProgressed } = poll
  return {
    state,
    hasProgressed,
    ending: ending && { ...failureIn(ending), outcome: ending.outcome, hasBackgroundJob: ending.hasBackgroundJob },
    dialog: withoutText(dialog),
    retrying: retrying && failureIn(retrying),
    runningTool: runningTool && { name: oneLine(runningTool.name, 100) },
  }
}

function failureIn({ error, errorKind, resetsAt }: NonNullable<Observation["retrying"]>) {
  return { error, errorKind, resetsAt: resetsAt && Math.round(resetsAt) }
}
