import { listNames } from "../../../contract/wording/names.js"
import { EarshotError } from "../../../core/errors.js"
import { limitError } from "../../../core/limits.js"
import { EVERYONE, HUMAN, nameKey } from "../../../core/names.js"
import { counted, listed } from "../../../core/text.js"
import type { Context, SendContext } from "../../team/context.js"
import { isInRoom, type Room, requireInRoom } from "../../team/rooms.js"
import type { Group, Roster } from "../../team/roster.js"
import { SYSTEM_MEMBER, type Teammate } from "../../team/teammate.js"
import { deliveriesOf } from "../deliveries.js"
import type { Draft, Stage } from "../draft.js"
import { contentOf, loadMessage, type StoredMessage } from "../messages.js"

type Target = Teammate | Group
type ReplyContext = Context & Pick<SendContext, "speaker">

/** Resolves names to distinct recipients. A message to a group leaves out its sender. */
export const resolveRecipients: Stage = async (draft, call) => {
  draft.room = roomOf(draft, call)
  const targets = await targetsOf(draft, call)
  for (const target of targets) {
    const members = "members" in target ? target.members.filter(({ id }) => id !== draft.sender.id) : [target]
    for (const member of members) draft.recipients.set(member.id, { member, mode: draft.mode, copied: false })
  }
  draft.audience = [...new Set(targets.map((target) => ("members" in target ? target.name : target.id)))]
  if (draft.room) {
    draft.audience = [draft.room.name]
    draft.route = "room"
    // The router adds a post's other recipients, in a later stage.
    draft.recipients.delete(draft.sender.id)
    return
  }
  if (draft.recipients.size === 0) {
    throw new EarshotError(
      "invalid_input",
      `nobody but ${draft.sender.name} is in ${listed(draft.audience.map(String), "or")}, so the message would reach nobody.`,
      "earshot join NAME adds a member.",
    )
  }
  if (draft.kind === "escalation") refuseAgents(draft)
  draft.route = routeOf(draft)
}

/** A reply to a post stays in the room, unless it is addressed to someone other than the author. */
function roomOf({ envelope, original, sender, kind }: Draft, { roster }: SendContext): Room | undefined {
  const named = envelope.to ?? []
  const [room, another] = new Set(named.flatMap((name) => roster.findRoom(name) ?? []))
  const invalid = (message: string, hint: string) => new EarshotError("invalid_input", message, hint)
  if (room && another)
    throw invalid(`a post goes to one room, not to ${room.name} and ${another.name}.`, "Send it to each.")
  if (room && kind === "escalation")
    throw invalid(`an escalation goes to a human, not to the room ${room.name}.`, `Send it to ${HUMAN}.`)
  const source = roster.roomWithId(original?.message.room ?? null)
  const wasSentIt = original?.deliveries.some(({ recipient }) => recipient === sender.id)
  if (room && !(room === source && wasSentIt)) requireInRoom(room, sender)
  if (room || !source || kind === "escalation") return room
  const isToAuthor = named.every((name) => roster.find(name)?.id === original?.message.sender)
  return isToAuthor && (sender.human || wasSentIt || isInRoom(source, sender)) ? source : undefined
}

async function targetsOf(draft: Draft, call: SendContext): Promise<Target[]> {
  const { roster, settings } = call
  const named = draft.envelope.to ?? []
  const limit = settings.limits.recipients
  if (named.length > limit)
    throw limitError(`the message names ${counted(named.length, "recipient")},`, "recipients", limit, "recipients")
  // An escalation to "the human" is for whichever person gets to it first.
  if (draft.kind === "escalation" && named.every((name) => nameKey(name) === HUMAN)) {
    const others = roster.humans.filter(({ id }) => id !== draft.sender.id)
    return others.length > 0 ? others : roster.humans
  }
  if (draft.room) {
    const { original } = draft
    const answered =
      !original || original.message.sender === SYSTEM_MEMBER.id ? [] : await replyRecipients(original.message, call)
    return [
      ...named.filter((name) => !roster.findRoom(name)).map((name) => targetNamed(roster, name)),
      ...answered.filter(({ retired }) => !retired),
    ]
  }
  if (named.length > 0) return named.map((name) => targetNamed(roster, name))
  const original = draft.original?.message
  if (!original)
    throw new EarshotError("invalid_input", "the message has no recipient.", `Name a member, a group, or ${EVERYONE}.`)
  const members = await replyRecipients(original, call)
  if (original.sender === SYSTEM_MEMBER.id && members.length === 0) {
    const why = `${original.id} is a notice from the hub, which reads no replies.`
    throw new EarshotError("invalid_input", why, "Name a recipient.")
  }
  return members.map(({ name }) => roster.requireActive(name))
}

function targetNamed(roster: Roster, name: string): Target {
  return (roster.find(name) ? undefined : roster.findGroup(name)) ?? roster.requireActive(name)
}

/** Who gets a reply with no `to`. A reply to a system notice goes to the other party of what the notice is about. */
export async function replyRecipients(original: StoredMessage, call: ReplyContext): Promise<Teammate[]> {
  const { tx, roster, speaker } = call
  if (original.sender === SYSTEM_MEMBER.id) {
    const partners =
      original.ref_seq === null ? [] : await replyRecipients(await loadMessage(tx, original.ref_seq), call)
    if (partners.some(({ retired }) => !retired)) return partners.filter(({ retired }) => !retired)
    const party = contentOf(original).parties?.find((id) => id !== speaker.id && !roster.get(id).retired)
    if (party !== undefined) return [roster.get(party)]
    // An escalation with no other party can still be answered, which takes it off the humans' list.
    return original.request_state === null ? [] : [speaker]
  }
  if (original.sender !== speaker.id) return [roster.get(original.sender)]
  return (await deliveriesOf(tx, original.seq))
    .filter(({ copied }) => !copied)
    .map(({ recipient }) => roster.get(recipient))
}

function refuseAgents({ recipients }: Draft): void {
  const agents = [...recipients.values()].map(({ member }) => member).filter(({ human }) => !human)
  if (agents.length === 0) return
  const hint = `Send it to ${HUMAN}, or ask an agent with the kind request_help.`
  throw new EarshotError("invalid_input", `an escalation goes to a human, not to ${listNames(agents, "or")}.`, hint)
}

function routeOf({ kind, audience }: Draft): Draft["route"] {
  if (kind === "escalation") return "escalation"
  if (audience.includes(EVERYONE)) return "broadcast"
  return audience.length === 1 && typeof audience[0] === "number" ? "direct" : "multicast"
}
