import { sessionClosed } from "../../contract/events/sessions.js"
import { turnStarted } from "../../contract/events/turns.js"
import { taskChanged, taskClaimed } from "../../contract/events/work.js"
import type { usageOperations } from "../../contract/operations/usage.js"
import { taskId } from "../../contract/task.js"
import { errorCode } from "../../core/errors.js"
import { parseInput } from "../../core/validate.js"
import { guestOf } from "../team/access.js"
import { type Handlers, optionalReaction, type PrepareContext, type Reaction } from "../team/context.js"
import { collectUsage } from "./collect.js"
import { closeLeftConversations } from "./conversations.js"
import { usageOnTask, viewUsage } from "./report.js"
import { beginTurn, followTask, noteClaim } from "./spans.js"

export const usageHandlers: Handlers<typeof usageOperations> = {
  usage: {
    prepare: updateUsage,
    run: (call, { since }) => viewUsage(call, since ? Math.floor(Math.max(0, call.tx.now - since)) : 0, guestOf(call)),
  },
  taskUsage: { prepare: updateUsage, run: async (call, { id }) => ({ members: await usageOnTask(call, id) }) },
}

/** A report is still given when the disk is full, from the counts that are stored. */
export async function updateUsage(context: PrepareContext): Promise<void> {
  await collectUsage(context).catch((cause: unknown) => {
    if (errorCode(cause) !== "disk_full") throw cause
  })
}

export const usageReactions: Reaction[] = [
  optionalReaction(turnStarted, (change, { memberId }) => beginTurn(change, memberId)),
  optionalReaction(taskChanged, (change, { number }) => followTask(change, number)),
  optionalReaction(taskClaimed, async (change, { task }, _message, actor) => {
    if (actor !== null) await noteClaim(change, actor, parseInput(taskId, task))
  }),
  optionalReaction(sessionClosed, closeLeftConversations),
]
