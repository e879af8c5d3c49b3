import { settingsApplied } from "../../contract/events/team.js"
import type { Operation, OutputOf } from "../../contract/operation.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import { type Handler, type Handlers, type Reaction, reaction } from "../team/context.js"
import { createWorktree } from "../worktrees/create.js"
import { recordEarlierLaunches, reportInterruptedSetups } from "../worktrees/membership.js"
import { removeWorktree } from "../worktrees/remove.js"
import { showWorktree, showWorktrees } from "../worktrees/view.js"
import { dutiesOf } from "./duties.js"
import { sayHandler } from "./say.js"
import { snapshotHandler } from "./snapshots.js"

/** A handler that does all its work before its transaction, so that nobody's mail waits for git or tmux. */
function prepareOnly<O extends Operation>(prepare: Handler<O, OutputOf<O>>["prepare"]): Handler<O, OutputOf<O>> {
  return { prepare, run: async (_call, _input, result) => result }
}

export const briefingReactions: Reaction[] = [
  reaction(settingsApplied, recordEarlierLaunches),
  reaction(settingsApplied, reportInterruptedSetups),
]

export const briefingHandlers: Handlers<typeof briefingOperations> = {
  say: sayHandler,
  snapshot: snapshotHandler,
  instructions: { run: (call) => dutiesOf(call, call.speaker) },
  createWorktree: prepareOnly<typeof briefingOperations.createWorktree>(createWorktree),
  removeWorktree: prepareOnly<typeof briefingOperations.removeWorktree>(removeWorktree),
  worktree: prepareOnly<typeof briefingOperations.worktree>(showWorktree),
  worktrees: prepareOnly<typeof briefingOperations.worktrees>(showWorktrees),
}
