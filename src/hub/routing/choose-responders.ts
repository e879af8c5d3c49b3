import { listed } from "../../core/text.js"
import { noStandInNotes, standInFor, standInForMessage, whyAway } from "../character/stand-ins.js"
import { isBareAcknowledgement } from "../mail/acknowledgements.js"
import { nextChainLink } from "../mail/chains.js"
import type { AfterWrite, Draft, StageResult } from "../mail/draft.js"
import { viewOutcome } from "../mail/messages.js"
import { willBeUrgent } from "../mail/stages/rules.js"
import { isUnableToAct } from "../team/ability.js"
import type { SendContext } from "../team/context.js"
import { modelEntry } from "../team/guarded-entries.js"
import { presenceOf } from "../team/presence.js"
import type { Room } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { isTrusted } from "../team/trust.js"
import { beginRouting, initialRecipients } from "./assign.js"
import { postText, profileOf, readDigest } from "./learning.js"
import { canNegotiate } from "./negotiation.js"
import { recentPosts } from "./recent-posts.js"
import { assignAll } from "./router/outcome.js"
import { route } from "./router/route.js"
import type { Decision } from "./router/types.js"
import { isUndecided, outcomeOf, type StoredRouting } from "./routings.js"
import { describeChoice, describeRole, describeRouting } from "./wording.js"

export const QUESTION_MARK = /[?？](\s|$)/

/** Runs the router, addresses the draft to the responders, and begins the routing once the post is stored. */
export async function chooseResponders(
  context: SendContext,
  draft: Draft,
  room: Room,
  agents: readonly Teammate[],
  named: readonly Teammate[],
): Promise<StageResult> {
  const { tx, roster } = context
  const { sender, envelope, notes } = draft
  const text = postText(draft.content)
  // People ask questions without marking them as requests, and a question must not go unanswered in silence.
  if (sender.human && draft.kind === "message" && envelope.requiresResponse === undefined && QUESTION_MARK.test(text))
    draft.needsAnswer = true
  const isPlainPost = sender.human && !draft.needsAnswer && !draft.original && named.length === 0
  const isThanks = isPlainPost && isBareAcknowledgement(text, { couldAnswer: true })
  if (isThanks) draft.mode = "quiet"

  // A human's post that names an agent reaches that agent even while it is away.
  const usesStandIns = !(sender.human && named.length > 0)
  const isUrgent = willBeUrgent(draft, context)
  const standIn = (member: Teammate) => {
    const buffer = named.includes(member)
      ? standInForMessage(context, draft, member)
      : standInFor(context, member, { isUrgent })
    return usesStandIns && buffer && agents.includes(buffer) ? buffer : undefined
  }
  // An agent that can't act is passed over, unless no agent can. One with a stand-in stays, to hand its score on.
  const able = agents.filter((member) => !isUnableToAct(context, member) || named.includes(member) || standIn(member))
  const candidates = (able.length > 0 ? able : agents).map((member) => ({
    ...profileOf(member),
    isOffline: member.paused || presenceOf(context, member).state === "offline",
    standIn: standIn(member)?.id ?? null,
    whyAway: whyAway(context, member),
  }))
  const request = { author: sender.id, text, candidates, conversation: await recentPosts(tx, room.id) }
  // The reasons for a choice are shown in this room, so they must not draw on what was said in another private room.
  const scored = route(request, await readDigest(tx, [room.id]))
  const { basis, ...decision } =
    named.length > 0 ? { ...scored, ...chooseByName(context, draft, named, agents, standIn) } : scored

  const isByName = basis === "name"
  const routing: StoredRouting = {
    message: 0,
    author: sender.id,
    ...decision,
    phase: "answering",
    invited: [],
    ...(!isByName && draft.mode === "wake" && (await undecidedPhase(context, draft, scored))),
    delivery: draft.mode,
    isByName,
    claims: [],
    tried: [],
    answered: [],
    steps: [{ at: tx.now, text: describeChoice(context, decision) }],
  }

  const responders = decision.responders.map((id) => roster.get(id))
  for (const { id } of named) draft.recipients.delete(id)
  if (isUndecided(routing)) draft.expected = responders
  else
    for (const id of initialRecipients(routing)) {
      const note = draft.original ? undefined : describeRole(context, routing, id)
      draft.recipients.set(id, { member: roster.get(id), mode: draft.mode, copied: false, note })
    }
  notes.push(describeRouting(context, routing))
  for (const member of responders) notes.push(...noStandInNotes(context, member))
  if (isThanks) notes.push("It is only a thank-you or the like, so it wakes nobody.")
  const afterWrite: AfterWrite = async ({ seq }) => {
    // The mode is read again, since a rule in a later stage may have changed it.
    const begun = await beginRouting(context, { ...routing, message: seq, delivery: draft.mode })
    return { routing: viewOutcome(roster, outcomeOf(begun)) }
  }
  return { afterWrite }
}

function chooseByName(
  context: SendContext,
  { original, sender }: Draft,
  named: readonly Teammate[],
  agents: readonly Teammate[],
  standIn: (member: Teammate) => Teammate | undefined,
): Partial<Decision> {
  const responders = [...new Set(named.map((member) => (standIn(member) ?? member).id))]
  const names = listed(named.map(({ name }) => name))
  let reason = `${names} ${named.length > 1 ? "are" : "is"} addressed by name`
  if (named.length === 1 && named[0]?.id === original?.message.sender) reason = `${names} is the one that it replies to`
  const hadIt = ({ id }: Teammate) => original?.deliveries.some(({ recipient }) => recipient === id)
  if (original?.message.sender === sender.id && named.every(hadIt)) reason = `${names} had the post that it follows up`
  if (named.length > 2 && named.length === agents.length) reason = "everyone is addressed"
  for (const member of named.filter(standIn))
    reason += `; ${standIn(member)?.name} stands in for ${member.name}, who is ${whyAway(context, member)}`
  return { ...assignAll(responders), confidence: 1, basis: "name", reason }
}

/** Whether to wait for the model or for bids. Null if the router's choice is final. */
async function undecidedPhase(
  context: SendContext,
  draft: Draft,
  { standings, confidence, contenders }: Decision,
): Promise<Pick<StoredRouting, "phase" | "invited"> | null> {
  // A post past the chain limit needs its recipients now, so that the limit can mute it for them.
  if (standings.length < 2 || (await nextChainLink(context, draft.sender))?.isPastLimit) return null
  const { model } = context.settings.router
  if (model && (model.when === "always" || confidence < model.below)) {
    if (await isTrusted(context, modelEntry(model))) return { phase: "consulting", invited: [] }
    draft.notes.push("The router's model was not asked, since earshot trust has not allowed it.")
  }
  const invited = contenders.filter((id) => canNegotiate(context, context.roster.get(id)))
  return invited.length > 0 ? { phase: "negotiating", invited: invited.map((id) => ({ id, hasOffer: false })) } : null
}
