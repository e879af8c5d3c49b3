import { tookInitiative, wasInterrupted } from "../../contract/events/character.js"
import type { MessageSent } from "../../contract/events/mail.js"
import { messageSent, requestAnswered, requestDeclined, requestTimedOut } from "../../contract/events/mail.js"
import { memberReported, memberRetired, settingsApplied } from "../../contract/events/team.js"
import type { Needs } from "../../contract/member.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { type Wording, worded } from "../mail/quotes.js"
import type { Change, Reaction } from "../team/context.js"
import { colouring } from "../team/context.js"
import { affect, takeInSignals } from "./affect.js"
import { changeCondition } from "./condition.js"
import { shiftRegard } from "./relationships.js"

// What mail, signals and settings do to needs and relationships. What tasks do is in hub/work/strain.ts.

export const characterReactions: Reaction[] = [
  colouring(messageSent, reactToMessage),
  colouring(requestAnswered, async (change, { late }, request, actor) => {
    if (!late) await rewardAnswer(change, request, actor)
  }),
  colouring(requestDeclined, (change, _, request, actor) => rewardAnswer(change, request, actor)),
  colouring(requestTimedOut, async (change, { silent }, request) => {
    const rules = change.settings.character
    if (!rules || request === null) return
    const { sender } = await loadMessage(change.tx, request)
    await shiftRegard(change, sender, idsOf(change, silent), rules.relationships.timedOut)
    await affect(change, sender, { patience: rules.patience.setback })
  }),
  colouring(memberReported, (change, { memberId }) => takeInSignals(change, memberId)),
  colouring(tookInitiative, noteInitiative),
  colouring(wasInterrupted, (change, { memberId }) =>
    affect(change, memberId, { focus: change.settings.character?.focus.interrupted }),
  ),
  colouring(memberRetired, (change, { memberId }) => affect(change, memberId)),
  colouring(settingsApplied, async (change) => {
    for (const { id, rest } of change.roster.active) if (rest) await affect(change, id)
  }),
]

function idsOf({ roster }: Change, names: readonly string[]): number[] {
  return names.flatMap((name) => roster.find(name)?.id ?? [])
}

async function noteInitiative(
  { tx, settings }: Change,
  { memberId, text, quotes }: { memberId: number } & Wording,
): Promise<void> {
  if (settings.character) await changeCondition(tx, memberId, { lastInitiative: { text, quotes, at: tx.now } })
}

async function rewardAnswer(change: Change, request: number | null, answerer: number | null): Promise<void> {
  const rules = change.settings.character
  if (!rules || request === null || answerer === null) return
  await shiftRegard(change, (await loadMessage(change.tx, request)).sender, [answerer], rules.relationships.answered)
}

async function reactToMessage(
  change: Change,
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
  await shiftRegard(change, sender, everyone, message, { isMessage: true })
  if (!["gratitude", "disagreement", "rejection", "check_in", "proposal"].includes(kind)) return

  // One that a rule copied in was not thanked, nor argued with.
  const addressed = (await deliveriesOf(tx, seq))
    .filter(({ copied, recipient }) => !copied && recipient !== sender)
    .map(({ recipient }) => recipient)
  const affectEach = async (by: Partial<Needs>) => {
    for (const id of addressed) await affect(change, id, by)
  }
  switch (kind) {
    case "gratitude":
      await shiftRegard(change, sender, addressed, gratitude)
      for (const id of addressed) await shiftRegard(change, id, [sender], thanked)
      return affectEach({ morale: rules.morale.thanked })
    case "disagreement":
      return shiftRegard(change, sender, addressed, disagreement)
    case "rejection":
      return affectEach({ patience: rules.patience.setback })
    case "check_in":
      await affect(change, sender, { social: rules.social.checkInSent })
      return affectEach({ social: rules.social.checkInReceived })
    default: {
      const { id, reply_to } = await loadMessage(tx, seq)
      if (reply_to === null) await noteInitiative(change, { memberId: sender, ...worded`made the proposal ${id}` })
    }
  }
}
