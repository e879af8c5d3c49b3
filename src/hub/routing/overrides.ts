import { routeOverridden } from "../../contract/events/routing.js"
import { EarshotError } from "../../core/errors.js"
import { startDeadline } from "../mail/deadlines.js"
import { givenDeadlineOf, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { unassignRecipient } from "../mail/readdress.js"
import { isUnanswered, setRequestState } from "../mail/requests.js"
import { clearEscalation } from "../mail/withdraw.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { assign } from "./assign.js"
import { requireResponder } from "./claims.js"
import { recordLesson } from "./learning.js"
import { assignAll } from "./router/outcome.js"
import { hasDeferred, type StoredRouting } from "./routings.js"
import { listNames, namesOf } from "./wording.js"

/** A human gives the post to other agents. An unanswered request gets a new deadline, even if it had timed out. */
export async function override(call: WriteCall, post: StoredMessage, routing: StoredRouting, { to }: { to: string[] }) {
  const { tx, roster, speaker } = call
  const asked = [...new Set(to.map((name) => requireResponder(call, post, name)))]
  if (asked.length === 0) throw new EarshotError("invalid_input", "say who should answer it.")
  const chosen = asked.map(({ id }) => id)
  tx.emit(routeOverridden, { actor: speaker, message: post }, { responders: namesOf(call, chosen) })
  const former = [...new Set([...routing.responders, ...routing.tried])].filter((id) => !chosen.includes(id))
  const readers: Teammate[] = []
  for (const id of former)
    if ((await unassignRecipient(call, post, id)) && !hasDeferred(routing, id)) readers.push(roster.get(id))
  const text = `${speaker.name} has given ${post.id} to ${listNames(call, chosen)}, so you needn't answer it.`
  if (readers.length > 0) await sendNotice(call, { to: readers, kind: "heads_up", about: post, text })
  await recordLesson(call, post, { right: chosen, wrong: former, source: "override" })

  if (isUnanswered(post)) {
    await clearEscalation(call, post)
    await setRequestState(call, post, "open", { escalation: null })
    await startDeadline(call, post.seq, { asker: roster.get(post.sender), asked, given: givenDeadlineOf(post, tx.now) })
  }
  const reason = `${speaker.name} chose ${listNames(call, chosen)}`
  return assign(call, routing, { ...assignAll(chosen), confidence: 1, reason, isByName: true, delivery: "wake" })
}
