import { memberInterrupted, memberTookInitiative } from "../../contract/events/character.js"
import type { MessageSent } from "../../contract/events/mail.js"
import { messageSent, requestAnswered, requestDeclined, requestTimedOut } from "../../contract/events/mail.js"
import { memberReported, memberRetired, settingsApplied } from "../../contract/events/team.js"
import { traitsOf } from "../../contract/kinds.js"
import type { Needs } from "../../contract/member.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import type { Reaction, WriteContext } from "../team/context.js"
import { optionalReaction } from "../team/context.js"
import { updateCondition } from "./condition.js"
import { adjustRelationships } from "./relationships.js"
import { applyReportedLimits, updateNeeds } from "./update-needs.js"

// What mail, signals and settings do to needs and relationships. What tasks do is in hub/work/task-needs.ts.

export const characterReactions: Reaction[] = [
  optionalReaction(messageSent, reactToMessage),
  optionalReaction(requestAnswered, async (change, { late }, request, actor) => {
    if (!late) await rewardAnswer(change, request, actor)
  }),
  optionalReaction(requestDeclined, (change, _, request, actor) => rewardAnswer(change, request, actor)),
  optionalReaction(requestTimedOut, async (change, { silent }, request) => {
    const rules = change.settings.character
    if (!rules || request === null) return
    const { sender } = await loadMessage(change.tx, request)
    await adjustRelationships(change, sender, idsOf(change, silent), rules.relationships.timedOut)
    await updateNeeds(change, sender, { patience: rules.patience.setback })
  }),
  optionalReaction(memberReported, (change, { memberId }) => applyReportedLimits(change, memberId)),
  optionalReaction(memberTookInitiative, noteInitiative),
  optionalReaction(memberInterrupted, (change, { memberId }) =>
    updateNeeds(change, memberId, { focus: change.settings.character?.focus.interrupted }),
  ),
  optionalReaction(memberRetired, (change, { memberId }) => updateNeeds(change, memberId)),
  optionalReaction(settingsApplied, async (change) => {
    for (const { id, rest } of change.roster.active) if (rest) await updateNeeds(change, id)
  }),
]

function idsOf({ roster }: WriteContext, names: readonly string[]): number[] {
  return names.flatMap((name) => roster.find(name)?.id ?? [])
}

async function noteInitiative(
  { tx, settings }: WriteContext,
  { memberId, text, quotes }: { memberId: number } & QuotingText,
): Promise<void> {
  if (settings.character) await updateCondition(tx, memberId, { lastInitiative: { text, quotes, at: tx.now } })
}

async function rewardAnswer(change: WriteContext, request: number | null, answerer: number | null): Promise<void> {
  const rules = change.settings.character
  if (!rules || request === null || answerer === null) return
  await adjustRelationships(
    change,
    (await loadMessage(change.tx, request)).sender,
    [answerer],
    rules.relationships.answered,
  )
}

async function reactToMessage(
  change: WriteContext,
  { kind, deliveries }: MessageSent,
  seq: number | null,
  sender: number | null,
): Promise<void> {
  const { tx, settings } = change
  const rules = settings.character
  if (!rules || !sender || seq === null) return
  const { message, gratitude, thanked, disagreement } = rules.relationships
  const everyone = idsOf(
    change,
    deliveries.map(({ to }) => to),
  )
  await adjustRelationships(change, sender, everyone, message, { isMessage: true })
  const { effect } = traitsOf(kind)
  if (!effect) return

  // One that a rule copied in was not thanked, nor argued with.
  const addressed = (await deliveriesOf(tx, seq))
    .filter(({ copied, recipient }) => !copied && recipient !== sender)
    .map(({ recipient }) => recipient)
  const affectEach = async (by: Partial<Needs>) => {
    for (const id of addressed) await updateNeeds(change, id, by)
  }
  switch (effect) {
    case "thanks":
      await adjustRelationships(change, sender, addressed, gratitude)
      for (const id of addressed) await adjustRelationships(change, id, [sender], thanked)
      return affectEach({ morale: rules.morale.thanked })
    case "friction":
      return adjustRelationships(change, sender, addressed, disagreement)
    case "setback":
      return affectEach({ patience: rules.patience.setback })
    case "company":
      await updateNeeds(change, sender, { social: rules.social.checkInSent })
      return affectEach({ social: rules.social.checkInReceived })
    case "initiative": {
      const { id, reply_to } = await loadMessage(tx, seq)
      if (reply_to === null) await noteInitiative(change, { memberId: sender, ...quoting`made the ${kind} ${id}` })
    }
  }
}
