import type { Envelope } from "../../contract/envelope.js"
import { normalizeId } from "../../contract/fields.js"
import { KINDS } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { query } from "../store/query.js"
import type { SendContext } from "../team/context.js"
import { isInRoom } from "../team/rooms.js"

// An answer with no `replyTo` would leave its request open until it timed out, so the hub infers the request.

const selectUnanswered = query(({ selectFrom, team }, p: { member: number }) =>
  selectFrom("requests")
    .innerJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "requests.message"))
    .leftJoin("deliveries", (on) =>
      on
        .on("deliveries.team", "=", team)
        .onRef("deliveries.message", "=", "requests.message")
        .on("deliveries.recipient", "=", p.member),
    )
    .select(["messages.id", "messages.kind", "messages.sender", "messages.room", "requests.state"])
    .select(["deliveries.copied", "deliveries.attempts"])
    .where("requests.state", "in", ["open", "timed_out"])
    .where("messages.sender", "!=", p.member)
    .where("deliveries.outcome", "is distinct from", "answered")
    .where((eb) => eb.or([eb("deliveries.copied", "=", eb.lit(0)), eb("messages.room", "is not", null)]))
    .orderBy("messages.seq", "desc"),
)

/**
 * Sets `replyTo` to the one request that the answer can mean. If that would be a guess, refuses and lists the ids to
 * choose from, since an approval must never apply to something that its sender hasn't seen.
 */
export async function inferReplyTo(call: SendContext, envelope: Envelope): Promise<Envelope> {
  const { tx, roster, speaker } = call
  const { kind = "message", ref, to = [] } = envelope
  const rooms = to.flatMap((name) => roster.findRoom(name) ?? [])
  const addressed = new Set(
    to.flatMap((name) => roster.find(name) ?? roster.findGroup(name)?.members ?? []).map(({ id }) => id),
  )
  const isInNamedRoom = (id: number | null) => rooms.some((room) => room.id === id)
  const isOpenToSpeaker = (id: number | null) =>
    rooms.some((room) => room.id === id && (speaker.human || isInRoom(room, speaker)))

  const candidates = (await tx.all(selectUnanswered, { member: speaker.id })).filter((request) => {
    if (KINDS[kind].answers === "proposal" && request.kind !== "proposal") return false
    const wasAsked = request.copied === 0
    const reachesAsker = to.length === 0 || addressed.has(request.sender) || isInNamedRoom(request.room)
    return wasAsked ? reachesAsker : isOpenToSpeaker(request.room)
  })
  const named = candidates.filter(({ id }) => ref?.type === "message" && normalizeId(ref.value) === id)
  const [request, another] = named.length > 0 ? named : candidates
  if (!request) return envelope

  const wasHandedOver = ({ attempts }: typeof request) => Boolean(attempts)
  // A reply to a post is posted in its room, which a sender who wrote to the author alone may not want.
  const staysAsAddressed = to.length === 0 || (request.room === null ? rooms.length === 0 : isInNamedRoom(request.room))
  const isCertain =
    named.length > 0 || (request.state === "open" && wasHandedOver(request) && !ref?.type.match(/message|task/))
  if (!another && isCertain && staysAsAddressed) return { ...envelope, replyTo: request.id }

  const choices = candidates.map((one) => {
    const remark = one.state !== "open" ? ", overdue" : wasHandedOver(one) ? "" : ", which you haven't read"
    return `${one.id} (${roster.get(one.sender).name}'s ${one.kind}${remark})`
  })
  throw new EarshotError(
    "invalid_input",
    `the ${kind} must say which message it answers: ${listed(choices, "or")}.`,
    "Use earshot reply ID, or set replyTo. If it answers nothing, send it as a plain message.",
  )
}

export function isAnswerWithoutReplyTo({ kind = "message", replyTo, replaces }: Envelope): boolean {
  return replyTo === undefined && replaces === undefined && KINDS[kind].answers !== undefined
}
