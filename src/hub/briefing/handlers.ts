import type { Operation, OutputOf } from "../../contract/operation.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import type { Handler, Handlers } from "../team/context.js"
import { instructionsFor } from "./roles.js"
import { sayHandler } from "./say.js"
import { snapshotHandler } from "./snapshots.js"
import { createWorktree } from "./worktrees/create.js"
import { removeWorktree } from "./worktrees/remove.js"
import { allWorktrees, worktreeNamed } from "./worktrees/view.js"

/** git and tmux take their time, and nobody's mail may wait for them. */
function outsideTheWriter<O extends Operation>(prepare: Handler<O, OutputOf<O>>["prepare"]): Handler<O, OutputOf<O>> {
  return { prepare, run: async (_call, _input, result) => result }
}

export const briefingHandlers: Handlers<typeof briefingOperations> = {
  say: sayHandler,
  snapshot: snapshotHandler,
  instructions: {
    run: async (call) => ({ role: call.speaker.role, instructions: await instructionsFor(call, call.speaker) }),
  },
  createWorktree: outsideTheWriter<typeof briefingOperations.createWorktree>(createWorktree),
  removeWorktree: outsideTheWriter<typeof briefingOperations.removeWorktree>(removeWorktree),
  worktree: outsideTheWriter<typeof briefingOperations.worktree>(worktreeNamed),
  worktrees: outsideTheWriter<typeof briefingOperations.worktrees>(async (services) => ({
    worktrees: await allWorktrees(services),
  })),
}
