import type { Needs } from "../../contract/member.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Mood } from "../../contract/settings/voice.js"
import { percent } from "../../core/text.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { currentReport } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { bufferOf } from "./buffers.js"
import { checkInOn, checkInWithSomeone } from "./check-ins.js"
import {
  type Condition,
  characterRulesFor,
  conditionOf,
  hasCooledDown,
  isOutOfAction,
  startCooldown,
  uncappedNeeds,
  updateCondition,
} from "./condition.js"
import { addToNeeds, capEnergy, energyCap, idleTimeUntil, isRateLimited, isWorseMood, moodOf } from "./needs.js"
import { recordNeeds } from "./past-needs.js"
import { beginRest, endRest, updateRest } from "./rest.js"
import { describeCap, sendStatusLine } from "./status-lines.js"

// Every change to an agent's needs goes through `updateNeeds`, which also starts what follows from the change: a rest,
// a status line or a check-in. Recovery is computed from the clock on reading, so nothing polls.

/** Each agent has one such timer, due when time alone will next change its mood, its rest or its energy cap. */
export const CONDITION_TIMER = "condition"

/** Adds `by` to the needs. Without it, only applies the time that has passed and the agent's latest report. */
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

  if (member.rest) await updateRest(context, member, rules)
  else if (after.energy < before.energy) await onEnergyDrop(context, member, after.energy, needs.energy, rules)

  const { moodEvery } = rules.lines
  const fellBelow = (level: Mood) => isWorseMood(mood, level) && !isWorseMood(moodBefore, level)
  if (fellBelow("tired")) await announceMood(context, id, "strained", moodEvery)
  if (mood === "inspired" && earlier.mood !== "inspired") await announceMood(context, id, "inspired", moodEvery)
  if (fellBelow("focused") || fellBelow("tired")) await checkInOn(context, roster.get(id))
  if (after.social < before.social && after.social < (rules.checkIns?.below ?? 0))
    await checkInWithSomeone(context, roster.get(id))
  await scheduleNextUpdate(context, roster.get(id), rules)
}

export async function applyReportedLimits(context: WriteContext, id: number): Promise<void> {
  const member = context.roster.get(id)
  const rules = characterRulesFor(context, member)
  if (!rules) return
  const report = currentReport(context, member)
  // A reported headroom may come with a new reset time, even if the cap stays the same.
  if (report.headroom !== null || energyCap(report, rules) !== (await conditionOf(context.tx, id)).cap)
    await updateNeeds(context, id)
}

async function onEnergyDrop(
  context: WriteContext,
  member: Teammate,
  energy: number,
  uncappedEnergy: number,
  rules: CharacterSettings,
): Promise<void> {
  const { tx } = context
  const report = currentReport(context, member)
  const buffer = bufferOf(context, member)
  if (buffer && energy < rules.rest.below) {
    const cause = uncappedEnergy >= rules.rest.below && isRateLimited(report, rules) ? "limit" : "energy"
    return beginRest(context, member, buffer, cause, rules)
  }
  if (energy >= rules.lines.lowBelow || !(await hasCooledDown(tx, member.id, "low", rules.lines.lowEvery))) return
  await startCooldown(tx, member.id, "low")
  const level = { energy: percent(energy) }
  const why = describeCap(report, uncappedEnergy, rules)
  if (!buffer) return sendStatusLine(context, member, "lowWithNoBuffer", level, why)
  const command = `\`earshot rest ${member.name}\``
  await sendStatusLine(context, member, "low", { ...level, buffer: buffer.name, command }, why)
}

async function announceMood(context: WriteContext, id: number, mood: "inspired" | "strained", cooldown: number) {
  const member = context.roster.get(id)
  // An agent that can't work must not offer to take on hard work.
  const isAway = member.rest !== null || isOutOfAction(context, member)
  if ((mood === "inspired" && isAway) || !(await hasCooledDown(context.tx, id, "mood", cooldown))) return
  await startCooldown(context.tx, id, "mood")
  await sendStatusLine(context, member, mood, {})
}

async function scheduleNextUpdate(context: WriteContext, member: Teammate, rules: CharacterSettings): Promise<void> {
  const { tx } = context
  const { needs, cap, mood, isBusy } = await conditionOf(tx, member.id)
  const mayImprove = mood !== "inspired" && !isBusy && !member.rest
  const wait = mayImprove
    ? idleTimeUntil(needs, rules, (later) => moodOf(capEnergy(later, cap), rules) === "inspired")
    : null
  const times = [member.rest?.until, currentReport(context, member).headroomUntil, wait && tx.now + wait]
  const due = Math.min(...times.filter((time): time is number => typeof time === "number" && time > tx.now))
  const timer = { kind: CONDITION_TIMER, subject: member.id }
  await (Number.isFinite(due) ? setTimer(tx, timer, due, { canWait: true }) : cancelTimer(tx, timer))
}
