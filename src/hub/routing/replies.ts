import { isInterim } from "../../contract/kinds.js"
import type { Draft, Recorded } from "../mail/draft.js"
import { loadMessage } from "../mail/messages.js"
import type { WriteContext } from "../team/context.js"
import { assignBuilder } from "./assign.js"
import { recordLesson } from "./learning.js"
import { assignAll } from "./router/outcome.js"
import { findRouting, isUndecided, saveRouting, withStep } from "./routings.js"

/** An agent's first answer to a routed post teaches the digest, and moves the routing on. */
export async function handleReply(context: WriteContext, draft: Draft, reply: Recorded): Promise<unknown> {
  const { tx } = context
  const { original, sender, kind, content } = draft
  const routing = original && !sender.human && (await findRouting(tx, original.message.seq))
  if (!original || !routing || routing.author === sender.id || routing.answered.includes(sender.id)) return
  if (isInterim(kind, content)) {
    // A responder that says it is working on the post keeps it. The request's deadline still holds.
    const isKept = routing.phase === "answering" && routing.responders.includes(sender.id)
    return isKept && saveRouting(tx, { ...routing, phase: "over" })
  }

  const answered = [...routing.answered, sender.id]
  const did = kind === "rejection" ? "declined" : "answered"
  const next = withStep({ ...routing, answered }, tx.now, `${sender.name} ${did}, in ${reply.id}.`)
  const right = routing.mode === "solo" ? [sender.id] : answered
  if (kind !== "rejection") await recordLesson(context, original.message, { right, wrong: [], source: "answer" })
  if (routing.phase === "drafting" && routing.responders[0] === sender.id)
    return assignBuilder(context, next, await loadMessage(tx, reply.seq))
  if (isUndecided(routing)) {
    const reason = `${sender.name} ${did} before anyone was chosen`
    return saveRouting(tx, { ...next, ...assignAll([sender.id]), phase: "over", reason })
  }
  return saveRouting(tx, kind === "rejection" && routing.phase === "answering" ? next : { ...next, phase: "over" })
}
