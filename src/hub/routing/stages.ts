import { EarshotError } from "../../core/errors.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import { describeNoStandIn, standInFor } from "../character/stand-ins.js"
import { isBareAcknowledgement } from "../mail/acknowledgements.js"
import { nextChainLink } from "../mail/chains.js"
import type { AfterWrite, Draft, Stage, StageResult } from "../mail/draft.js"
import { viewOutcome } from "../mail/messages.js"
import { isDeniedFor, willBeUrgent } from "../mail/stages/rules.js"
import { findLockedOut } from "../team/access.js"
import type { Context, SendContext } from "../team/context.js"
import { modelEntry } from "../team/guarded-entries.js"
import { presenceOf } from "../team/presence.js"
import type { Room } from "../team/rooms.js"
import { isInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { isTrusted } from "../team/trust.js"
import { beginRouting, firstInLine, followReply } from "./assign.js"
import { digestOf, profileOf, textOf } from "./learning.js"
import { decideNow, isNegotiating } from "./negotiation.js"
import { recentPosts } from "./recent-posts.js"
import { addressed, mentionsIn } from "./router/addressing.js"
import { route } from "./router/route.js"
import type { Decision } from "./router/types.js"
import type { StoredRouting } from "./routings.js"
import { isUndecided, ongoingRoutings, outcomeOf } from "./routings.js"
import { describeChoice, describeRouting, roleOf } from "./wording.js"

// The stage that says who gets a post. It is stored once, and everybody else in the room can read it there.

const MOST_MENTIONS = 20
const QUESTION_MARK = /[?？](\s|$)/

/** A reply in a room may settle the routing of the post that it replies to. */
export const trackRoomReply: Stage = (draft, sending) => {
  if (!draft.room || !draft.original || draft.expected) return
  return { afterWrite: async (reply) => void (await followReply(sending, draft, reply)) }
}

export const routePost: Stage = async (draft, sending) => {
  const { room, sender, original, notes } = draft
  // An earlier stage may have answered it.
  if (!room || draft.expected) return
  const named = namedIn(draft, room, sending)
  for (const member of named) draft.recipients.set(member.id, { member, mode: draft.mode, copied: false })

  const members = sending.roster.membersOf(room)
  const leftOut = [sender.id, ...(await findLockedOut(sending, members))]
  const agents = members.filter(
    (member) => !member.human && !leftOut.includes(member.id) && !isDeniedFor(member, draft, sending),
  )
  const namedAgents = named.filter(({ human }) => !human)
  const isRouted = sender.human ? draft.mode === "wake" : !original && (draft.needsAnswer || draft.kind === "flag")
  if (isRouted && (named.length > 0 ? namedAgents : agents).length > 0)
    return routeAmong([...new Set([...agents, ...namedAgents])], namedAgents, draft, room, sending)

  if (named.length > 0) return
  // With no agent to ask, a question is for the people there.
  const people =
    draft.needsAnswer || draft.kind === "flag"
      ? sending.roster.membersOf(room).filter(({ human, id }) => human && id !== sender.id)
      : []
  for (const member of people) draft.recipients.set(member.id, { member, mode: draft.mode, copied: false })
  if (people.length > 0) return
  if (draft.needsAnswer)
    throw new EarshotError(
      "invalid_input",
      `nobody in ${room.name} but ${sender.name} could answer.`,
      `earshot room join ${room.name} NAME adds a member.`,
    )
  const why = isRouted ? `, since no agent in ${room.name} can be asked` : ""
  notes.push(`Nobody is woken${why}. Its members can read it with earshot history ${room.name}.`)
  if (!sender.human && !original && draft.kind === "message" && QUESTION_MARK.test(textOf(draft.content)))
    notes.push("If it needs an answer, send it with the kind question.")
}

/** In its address or its text, or by being replied to. */
function namedIn(draft: Draft, room: Room, context: Context): Teammate[] {
  const { recipients, content, sender, notes } = draft
  const { roster } = context
  const others = roster.active.filter(({ id }) => id !== sender.id)
  const text = textOf(content)
  const byName = addressed(text, others)
  const agents = others.filter((member) => !member.human && isInRoom(room, member))
  const asGroup = addressed(text, agents)
  const { ids } = !byName.isEveryone && byName.ids.length > 0 ? byName : asGroup
  const spokenTo = [...new Set([...ids, ...groupsMentioned(draft, context)])].map((id) => roster.get(id))
  const outside = spokenTo.filter((member) => !member.human && !isInRoom(room, member) && !recipients.has(member.id))
  if (outside.length > 0)
    notes.push(
      `${listed(outside.map(({ name }) => name))} ${outside.length > 1 ? "are" : "is"} not in ${room.name}, and won't get it.`,
    )
  const all = [
    ...[...recipients.values()].map(({ member }) => member),
    ...spokenTo.filter((member) => !outside.includes(member)),
  ]
  return [...new Map(all.map((member) => [member.id, member])).values()]
}

/** The members of each @group. A mistyped @name is pointed out, since the post then goes to somebody else. */
function groupsMentioned({ content, sender, notes }: Draft, { roster }: Context): number[] {
  const names = roster.active.flatMap(({ name, groups }) => [name, ...groups])
  return [...new Set(mentionsIn(textOf(content)))].slice(0, MOST_MENTIONS).flatMap((word) => {
    const group = roster.findGroup(word)
    if (group) return group.members.map(({ id }) => id).filter((id) => id !== sender.id)
    const known = roster.findByAnyName(word)
    const hint = known || roster.findRoom(word) ? "" : didYouMean(word, names)
    if (known?.retired) notes.push(`${known.name} has retired, and won't get it.`)
    else if (hint) notes.push(`Nobody is called ${quoted(word)}.${hint}`)
    return []
  })
}

async function routeAmong(
  agents: readonly Teammate[],
  named: readonly Teammate[],
  draft: Draft,
  room: Room,
  sending: SendContext,
): Promise<StageResult> {
  const { tx, roster } = sending
  const { sender, content, envelope, notes } = draft
  const text = textOf(content)
  // People ask without saying that it is a request, and no question may go unanswered in silence.
  if (sender.human && draft.kind === "message" && envelope.requiresResponse === undefined && QUESTION_MARK.test(text))
    draft.needsAnswer = true
  const isCourtesy =
    sender.human &&
    !draft.needsAnswer &&
    !draft.original &&
    named.length === 0 &&
    isBareAcknowledgement(text, { couldAnswer: true })
  if (isCourtesy) draft.mode = "quiet"

  // A human's word to an agent, and urgent mail, reach it even while it rests.
  const givesWay = !willBeUrgent(draft, sending) && !(sender.human && named.length > 0)
  const standIn = (member: Teammate) => {
    const buffer = givesWay ? standInFor(sending, member) : undefined
    return buffer && agents.includes(buffer) ? buffer : undefined
  }
  const candidates = agents.map((member) => ({
    ...profileOf(member),
    isOffline: member.paused || presenceOf(sending, member).state === "offline",
    standIn: standIn(member)?.id ?? null,
  }))
  const weighed = route(
    { author: sender.id, text, candidates, conversation: await recentPosts(tx, room.id) },
    // The reasons for a choice are shown in the room, and must not tell what was said in a private one.
    (await digestOf(tx)).within([room.id]),
  )
  const decision = named.length > 0 ? { ...weighed, ...byName(draft, named, agents, standIn) } : weighed

  const opening = named.length > 0 || draft.mode !== "wake" ? CLEAR : await howToOpen(decision, draft, sending)
  const { mode, responders, confidence, reason, standings, contenders } = decision
  const routing: StoredRouting = {
    message: 0,
    author: sender.id,
    ...{ mode, responders, confidence, reason, standings, contenders },
    ...opening,
    delivery: draft.mode,
    isByName: decision.basis === "name",
    claims: [],
    tried: [],
    answered: [],
    steps: [{ at: tx.now, text: `${describeChoice(sending, decision)}: ${reason}.` }],
  }

  for (const { id } of named) draft.recipients.delete(id)
  if (isUndecided(routing)) draft.expected = responders.map((id) => roster.get(id))
  else
    for (const id of firstInLine(routing))
      draft.recipients.set(id, {
        member: roster.get(id),
        mode: draft.mode,
        copied: false,
        note: draft.original ? undefined : roleOf(sending, routing, id),
      })
  notes.push(
    describeRouting(sending, routing),
    ...responders.map((id) => roster.get(id)).flatMap((one) => (one.rest ? [describeNoStandIn(sending, one)] : [])),
    ...(isCourtesy ? ["It is only a thank-you or the like, so it wakes nobody."] : []),
  )
  const afterWrite: AfterWrite = async ({ seq }) => {
    // A rule may have changed how it is delivered.
    const begun = await beginRouting(sending, { ...routing, message: seq, delivery: draft.mode })
    return { routing: viewOutcome(roster, outcomeOf(begun)) }
  }
  return { afterWrite }
}

function byName(
  { original }: Draft,
  named: readonly Teammate[],
  agents: readonly Teammate[],
  standIn: (member: Teammate) => Teammate | undefined,
): Partial<Decision> {
  const responders = [...new Set(named.map((member) => (standIn(member) ?? member).id))]
  const isEveryone = named.length > 2 && named.length === agents.length
  const why =
    original && named.length === 1
      ? "is the one that it replies to"
      : `${named.length > 1 ? "are" : "is"} addressed by name`
  const covers = named.flatMap((member) =>
    standIn(member) ? [`; ${standIn(member)?.name} stands in for ${member.name}, who is resting`] : [],
  )
  return {
    mode: responders.length > 1 ? "parallel" : "solo",
    responders,
    confidence: 1,
    basis: "name",
    reason:
      (isEveryone ? "everyone is addressed" : `${listed(named.map(({ name }) => name))} ${why}`) + covers.join(""),
  }
}

const CLEAR = { phase: "answering", invited: [] } as const

/** Whether anything is worth waiting for. */
async function howToOpen(
  decision: Decision,
  draft: Draft,
  sending: SendContext,
): Promise<Pick<StoredRouting, "phase" | "invited">> {
  const { roster, settings } = sending
  // The chain limit must see whom it would wake.
  if (
    decision.basis === "name" ||
    decision.standings.length < 2 ||
    (await nextChainLink(sending, draft.sender))?.isPastLimit
  )
    return CLEAR
  const { model } = settings.router
  if (model && (model.when === "always" || decision.confidence < model.below)) {
    if (await isTrusted(sending, modelEntry(model))) return { phase: "consulting", invited: [] }
    draft.notes.push("The router's model was not asked, since earshot trust has not allowed it.")
  }
  const invited = decision.contenders.filter((id) => isNegotiating(sending, roster.get(id)))
  return invited.length > 0 ? { phase: "negotiating", invited: invited.map((id) => ({ id, hasOffer: false })) } : CLEAR
}

/** One sender's messages arrive in the order sent, so a post that is still undecided is decided before it is overtaken. */
export const preserveSendOrder: Stage = async ({ sender, recipients }, sending) => {
  for (const routing of [...(await ongoingRoutings(sending.tx)).values()]) {
    const isInTheWay =
      isUndecided(routing) && routing.author === sender.id && routing.standings.some(({ id }) => recipients.has(id))
    if (isInTheWay) await decideNow(sending, routing, `${sender.name} has sent more, which must not overtake it`)
  }
}
