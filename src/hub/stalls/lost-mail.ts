import { contentOf, loadMessages, type StoredMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"

const selectUnanswered = query(({ selectFrom, each, isOneOf }, p: { member: number; messages: readonly number[] }) =>
  selectFrom("deliveries")
    .select("message")
    .where(isOneOf("message", each(p.messages)))
    .where("recipient", "=", p.member)
    .where((eb) => eb("outcome", "is", null).or("outcome", "=", "read")),
)

/** Those of a dead turn's messages that are still work for the member. */
export async function stillWanted(tx: Context["tx"], member: number, messages: readonly number[]) {
  const seqs = (await tx.all(selectUnanswered, { member, messages })).map(({ message }) => message)
  return (await loadMessages(tx, seqs)).filter((message) => !standsForOtherWork(message, member))
}

/**
 * An assignment, news of a task that the member was given, and a prompt to go on are no work in themselves. If they
 * were, a stall would outlast the cancelling or handing over of its task.
 */
function standsForOtherWork(message: StoredMessage, member: number): boolean {
  if (message.via !== "hub") return false
  const { ref, parties: [owner, creator] = [] } = contentOf(message)
  const isOfTask = ref?.type === "task"
  if (message.sender !== SYSTEM_MEMBER.id) return isOfTask && message.kind === "message"
  return isOfTask ? owner === member && creator !== member : !ref && message.kind === "message"
}
