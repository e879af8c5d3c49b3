import { listNames } from "../../contract/wording/names.js"
import { EarshotError } from "../../core/errors.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import type { Draft, Stage } from "../mail/draft.js"
import { isDeniedFor } from "../mail/stages/rules.js"
import { findLockedOut } from "../team/access.js"
import type { Context } from "../team/context.js"
import { isInRoom, type Room } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { chooseResponders, QUESTION_MARK } from "./choose-responders.js"
import { postText } from "./learning.js"
import { decideNow } from "./negotiation.js"
import { handleReply } from "./replies.js"
import { findAddressees, findMentions, parseAddressing } from "./router/addressing.js"
import { isUndecided, listOngoing } from "./routings.js"

// The stages of sending that rooms add.

const MAX_MENTIONS = 20

export const trackRoomReply: Stage = (draft, context) => {
  if (!draft.room || !draft.original || draft.expected) return
  return { afterWrite: async (reply) => void (await handleReply(context, draft, reply)) }
}

/** A sender's messages arrive in order, so its undecided posts are decided before a new message can overtake them. */
export const preserveSendOrder: Stage = async ({ sender, recipients }, context) => {
  for (const routing of await listOngoing(context.tx)) {
    const isOvertaken =
      isUndecided(routing) && routing.author === sender.id && routing.standings.some(({ id }) => recipients.has(id))
    if (isOvertaken) await decideNow(context, routing, `${sender.name} has sent more, which must not overtake it`)
  }
}

/** Sets the recipients of a post. The room's other members are sent nothing, and can read the post in its history. */
export const routePost: Stage = async (draft, context) => {
  const { room, sender, original, notes } = draft
  // An earlier stage sets `expected` if the hub answers the post itself.
  if (!room || draft.expected) return
  const sendTo = (members: readonly Teammate[]) => {
    for (const member of members) draft.recipients.set(member.id, { member, mode: draft.mode, copied: false })
  }
  const { named, unreachable } = findNamedMembers(draft, room, context)
  sendTo(named)

  const others = context.roster.membersOf(room).filter(({ id }) => id !== sender.id)
  const lockedOut = await findLockedOut(context, others)
  const agents = others.filter((one) => !one.human && !lockedOut.includes(one.id) && !isDeniedFor(one, draft, context))
  const namedAgents = named.filter(({ human }) => !human)
  const needsSomeone = draft.needsAnswer || draft.kind === "flag"
  const isRouted = sender.human ? draft.mode === "wake" : !original && needsSomeone
  if (unreachable.length > 0) {
    const why = describeUnreachable(unreachable, room)
    if (named.length === 0 && (isRouted || needsSomeone)) throw misdirectedError(why, unreachable, room)
    notes.push(`${why}, and won't get it.`)
  }
  if (isRouted && (named.length > 0 ? namedAgents : agents).length > 0)
    return chooseResponders(context, draft, room, [...new Set([...agents, ...namedAgents])], namedAgents)
  if (named.length > 0) return

  // With no agent to ask, a question goes to the room's humans.
  const humans = others.filter(({ human }) => human)
  if (needsSomeone && humans.length > 0) return sendTo(humans)
  if (draft.needsAnswer) {
    const hint = `earshot room join ${room.name} NAME adds a member.`
    throw new EarshotError("invalid_input", `nobody in ${room.name} but ${sender.name} could answer.`, hint)
  }
  const why = isRouted ? `, since no agent in ${room.name} can be asked` : ""
  notes.push(`Nobody is woken${why}. Its members can read it with earshot history ${room.name}.`)
  if (!sender.human && !original && draft.kind === "message" && QUESTION_MARK.test(postText(draft.content)))
    notes.push("If it needs an answer, send it with the kind question.")
}

/** The members that a post replies to or names. An agent outside the room is reached only if it is in the address. */
function findNamedMembers(draft: Draft, room: Room, context: Context): Record<"named" | "unreachable", Teammate[]> {
  const { recipients, content, sender } = draft
  const { roster } = context
  const text = postText(content)
  const others = roster.all.filter(({ id }) => id !== sender.id)
  const agents = others.filter((member) => !member.human && !member.retired && isInRoom(room, member))
  // A name may be anybody's, even a former one, but "everyone" and "you both" mean the room's agents.
  const names = others.flatMap(({ id, name, formerNames }) =>
    [name, ...formerNames.filter((former) => !roster.describeName(former))].map((name) => ({ id, name })),
  )
  const { addressed, group } = parseAddressing(text, names)
  const ids = [...(group === null ? [] : findAddressees(text, agents).ids), ...addressed]
  const inText = [...new Set([...ids, ...expandGroupMentions(draft, context)])]
    .filter((id) => !recipients.has(id))
    .map((id) => roster.get(id))
  const unreachable = inText.filter((member) => member.retired || (!member.human && !isInRoom(room, member)))
  const inside = inText.filter((member) => !unreachable.includes(member))
  return { named: [...[...recipients.values()].map(({ member }) => member), ...inside], unreachable }
}

function describeUnreachable(members: readonly Teammate[], room: Room): string {
  const clause = (some: Teammate[], one: string, several: string, rest: string) =>
    some.length > 0 ? [`${listNames(some)} ${some.length > 1 ? several : one} ${rest}`] : []
  const outside = members.filter(({ retired }) => !retired)
  const gone = members.filter(({ retired }) => retired)
  return listed([...clause(outside, "is", "are", `not in ${room.name}`), ...clause(gone, "has", "have", "retired")])
}

/** A post that is meant for particular members must not be given to another in their place. */
function misdirectedError(why: string, members: readonly Teammate[], room: Room): EarshotError {
  const { name } = members.find(({ retired }) => !retired) ?? {}
  const hint = name
    ? `Write to ${name} directly, send it to ${room.name},${name}, or run earshot room join ${room.name} ${name}.`
    : "Name another member, or nobody."
  return new EarshotError("invalid_input", `${why}, so the post was not sent.`, hint)
}

/** The members of each @group. A mistyped @name gets a note, since the post then goes to somebody else. */
function expandGroupMentions({ content, sender, notes }: Draft, { roster }: Context): number[] {
  const names = roster.active.flatMap(({ name, groups }) => [name, ...groups])
  return [...new Set(findMentions(postText(content)))].slice(0, MAX_MENTIONS).flatMap((word) => {
    const group = roster.findGroup(word)
    if (group) return group.members.map(({ id }) => id).filter((id) => id !== sender.id)
    const hint = roster.findByAnyName(word) || roster.findRoom(word) ? "" : didYouMean(word, names)
    if (hint) notes.push(`Nobody is called ${quoted(word)}.${hint}`)
    return []
  })
}
