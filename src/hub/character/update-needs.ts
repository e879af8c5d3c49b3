import type { Needs } from "../../contract/member.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Mood } from "../../contract/settings/voice.js"
import { percent } from "../../core/text.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { currentReport } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { checkInOn, checkInWithSomeone } from "./check-ins.js"
import {
  type Condition,
  characterRulesFor,
  conditionOf,
  hasCooledDown,
  startCooldown,
  uncappedNeeds,
  updateCondition,
} from "./condition.js"
import { addToNeeds, capEnergy, energyCap, idleTimeUntil, isRateLimited, isWorseMood, moodOf } from "./needs.js"
import { recordNeeds } from "./past-needs.js"
import { beginRest, endRest, reviewRest } from "./rest.js"
import { bufferOf } from "./stand-ins.js"
import { describeCap, sendStatusLine } from "./status-lines.js"

// The one way in which an agent's needs change, and what follows from a change.

/** One for each agent, due when time alone will next change something about it. */
export const CONDITION_TIMER = "condition"

/** With no changes, it only takes in the time that has passed and the latest signals. */
export async function updateNeeds(
  context: WriteContext,
  id: number,
  by: Partial<Needs> = {},
  changes: Partial<Condition> = {},
): Promise<void> {
  const { tx, roster } = context
  const member = roster.get(id)
  const rules = characterRulesFor(context, member)
  if (!rules) return endRest(context, member)

  const earlier = await conditionOf(tx, id)
  const own = uncappedNeeds(earlier, member, tx.now, rules)
  const [needs, cap] = [addToNeeds(own, by), energyCap(currentReport(context, member), rules)]
  const [before, after] = [capEnergy(own, earlier.cap), capEnergy(needs, cap)]
  const [moodBefore, mood] = [moodOf(before, rules), moodOf(after, rules)]
  await updateCondition(tx, id, { ...changes, needs, at: tx.now, cap, mood })
  await recordNeeds(tx, id, before, after)

  if (member.rest) await reviewRest(context, member, member.rest, rules)
  else if (after.energy < before.energy) await reactToFall(context, member, after.energy, needs.energy, rules)

  const hasSunkBelow = (level: Mood) => isWorseMood(mood, level) && !isWorseMood(moodBefore, level)
  if (hasSunkBelow("tired")) await tellOfMood(context, member, "strained", rules)
  if (mood === "inspired" && earlier.mood !== "inspired") await tellOfMood(context, member, "inspired", rules)
  if (hasSunkBelow("focused") || hasSunkBelow("tired")) await checkInOn(context, roster.get(id))
  if (after.social < before.social && after.social < (rules.checkIns?.below ?? 0))
    await checkInWithSomeone(context, roster.get(id))
  await watchCondition(context, roster.get(id), rules)
}

export async function applyReportedLimits(context: WriteContext, id: number): Promise<void> {
  const member = context.roster.get(id)
  const rules = characterRulesFor(context, member)
  if (!rules) return
  const report = currentReport(context, member)
  // A headroom may have come with a new time for its reset.
  if (report.headroom !== null || energyCap(report, rules) !== (await conditionOf(context.tx, id)).cap)
    await updateNeeds(context, id)
}

async function reactToFall(
  context: WriteContext,
  member: Teammate,
  energy: number,
  ownEnergy: number,
  rules: CharacterSettings,
): Promise<void> {
  const { tx } = context
  const report = currentReport(context, member)
  const buffer = bufferOf(context, member)
  if (buffer && energy < rules.rest.below) {
    const cause = ownEnergy >= rules.rest.below && isRateLimited(report, rules) ? "limit" : "energy"
    return beginRest(context, member, buffer, cause, rules)
  }
  if (
    energy >= rules.lines.lowBelow ||
    !hasCooledDown(await conditionOf(tx, member.id), "low", rules.lines.lowEvery, tx.now)
  )
    return
  await startCooldown(tx, member.id, "low")
  const level = { energy: percent(energy) }
  const why = describeCap(report, ownEnergy, rules)
  if (!buffer) return sendStatusLine(context, member, "lowWithNoBuffer", level, why)
  await sendStatusLine(
    context,
    member,
    "low",
    { ...level, buffer: buffer.name, command: `\`earshot rest ${member.name}\`` },
    why,
  )
}

async function tellOfMood(
  context: WriteContext,
  { id }: Teammate,
  mood: "inspired" | "strained",
  rules: CharacterSettings,
): Promise<void> {
  const { tx, roster } = context
  const member = roster.get(id)
  // From one that rests, an offer to take on hard work would be false.
  if (mood === "inspired" && member.rest) return
  if (!hasCooledDown(await conditionOf(tx, id), "mood", rules.lines.moodEvery, tx.now)) return
  await startCooldown(tx, id, "mood")
  await sendStatusLine(context, member, mood, {})
}

async function watchCondition(context: WriteContext, member: Teammate, rules: CharacterSettings): Promise<void> {
  const { tx } = context
  const { needs, cap, mood, isBusy } = await conditionOf(tx, member.id)
  const mayBrighten = mood !== "inspired" && !isBusy && !member.rest
  const wait = mayBrighten
    ? idleTimeUntil(needs, rules, (later) => moodOf(capEnergy(later, cap), rules) === "inspired")
    : null
  const times = [member.rest?.until, currentReport(context, member).headroomUntil, wait && tx.now + wait]
  const due = Math.min(...times.filter((time): time is number => typeof time === "number" && time > tx.now))
  const timer = { kind: CONDITION_TIMER, subject: member.id }
  await (Number.isFinite(due) ? setTimer(tx, timer, due, { canWait: true }) : cancelTimer(tx, timer))
}
