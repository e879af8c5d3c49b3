import { memberInterrupted, memberTookInitiative } from "../../contract/events/character.js"
import {
  type MessageSent,
  messageSent,
  requestAnswered,
  requestDeclined,
  requestTimedOut,
} from "../../contract/events/mail.js"
import { stallCheckDue } from "../../contract/events/stalls.js"
import { memberReported, memberRetired, settingsApplied } from "../../contract/events/team.js"
import { traitsOf } from "../../contract/kinds.js"
import type { Needs } from "../../contract/member.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import { optionalReaction, type Reaction, reaction, type WriteContext } from "../team/context.js"
import { updateCondition } from "./condition.js"
import { endCoverIfDue } from "./redirected-work.js"
import { adjustRelationships } from "./relationships.js"
import { applyReportedLimits, updateNeeds } from "./update-needs.js"

// How mail, reports and settings change needs and relationships. For tasks, see hub/work/task-needs.ts.

export const characterReactions: Reaction[] = [
  optionalReaction(messageSent, reactToMessage),
  optionalReaction(requestAnswered, async (context, { late }, request, actor) => {
    if (!late) await rewardAnswer(context, request, actor)
  }),
  optionalReaction(requestDeclined, (context, _, request, actor) => rewardAnswer(context, request, actor)),
  optionalReaction(requestTimedOut, async (context, { silent }, request) => {
    const rules = context.settings.character
    if (!rules || request === null) return
    const { sender } = await loadMessage(context.tx, request)
    await adjustRelationships(context, sender, idsOf(context, silent), rules.relationships.timedOut)
    await updateNeeds(context, sender, { patience: rules.patience.setback })
  }),
  optionalReaction(memberReported, (context, { memberId }) => applyReportedLimits(context, memberId)),
  // Whatever ends a rate limit early also has stalls checked.
  reaction(stallCheckDue, async (context) => {
    for (const { id } of context.roster.agents) await endCoverIfDue(context, id)
  }),
  optionalReaction(memberTookInitiative, recordInitiative),
  optionalReaction(memberInterrupted, (context, { memberId }) =>
    updateNeeds(context, memberId, { focus: context.settings.character?.focus.interrupted }),
  ),
  optionalReaction(memberRetired, (context, { memberId }) => updateNeeds(context, memberId)),
  optionalReaction(settingsApplied, async (context) => {
    for (const { id, rest } of context.roster.active) if (rest) await updateNeeds(context, id)
  }),
]

function idsOf({ roster }: WriteContext, names: readonly string[]): number[] {
  return names.flatMap((name) => roster.find(name)?.id ?? [])
}

type Initiative = { memberId: number } & QuotingText

async function recordInitiative({ tx, settings }: WriteContext, { memberId, text, quotes }: Initiative): Promise<void> {
  if (settings.character) await updateCondition(tx, memberId, { lastInitiative: { text, quotes, at: tx.now } })
}

async function rewardAnswer(context: WriteContext, request: number | null, answerer: number | null): Promise<void> {
  const rules = context.settings.character
  if (!rules || request === null || answerer === null) return
  const { sender } = await loadMessage(context.tx, request)
  await adjustRelationships(context, sender, [answerer], rules.relationships.answered)
}

async function reactToMessage(
  context: WriteContext,
  { kind, deliveries }: MessageSent,
  seq: number | null,
  sender: number | null,
): Promise<void> {
  const { tx, settings } = context
  const rules = settings.character
  if (!rules || !sender || seq === null) return
  const { message, gratitude, thanked, disagreement } = rules.relationships
  const names = deliveries.map(({ to }) => to)
  await adjustRelationships(context, sender, idsOf(context, names), message, { isMessage: true })
  const { effect } = traitsOf(kind)
  if (!effect) return

  // A member that a rule copied in wasn't thanked or argued with.
  const addressed = (await deliveriesOf(tx, seq))
    .filter(({ copied, recipient }) => !copied && recipient !== sender)
    .map(({ recipient }) => recipient)
  const updateEach = async (by: Partial<Needs>) => {
    for (const id of addressed) await updateNeeds(context, id, by)
  }
  switch (effect) {
    case "thanks":
      await adjustRelationships(context, sender, addressed, gratitude)
      for (const id of addressed) await adjustRelationships(context, id, [sender], thanked)
      return updateEach({ morale: rules.morale.thanked })
    case "friction":
      return adjustRelationships(context, sender, addressed, disagreement)
    case "setback":
      return updateEach({ patience: rules.patience.setback })
    case "company":
      await updateNeeds(context, sender, { social: rules.social.checkInSent })
      return updateEach({ social: rules.social.checkInReceived })
    case "initiative": {
      const { id, reply_to } = await loadMessage(tx, seq)
      if (reply_to === null) await recordInitiative(context, { memberId: sender, ...quoting`made the ${kind} ${id}` })
    }
  }
}
