import type { Needs } from "../../contract/member.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import { MOODS, type Mood } from "../../contract/settings/voice.js"
import type { Task } from "../../contract/task.js"
import { DAY, MINUTE, SECOND } from "../../core/duration.js"
import type { Report } from "../team/teammate.js"

// Needs and mood, as pure functions of what is stored and the time.

export const FULL_NEEDS: Needs = { energy: 1, focus: 1, morale: 1, social: 1, knowledge: 1, patience: 1 }
export const NEEDS = Object.keys(FULL_NEEDS) as (keyof Needs)[]

/** Clamps to 0…1 and rounds, so that sums such as 1 − 4 × 0.2 land exactly on a threshold. */
export function clampFraction(value: number): number {
  return Math.round(Math.min(1, Math.max(0, value)) * 1e9) / 1e9
}

export function addToNeeds(needs: Needs, by: Partial<Needs>): Needs {
  return Object.fromEntries(NEEDS.map((need) => [need, clampFraction(needs[need] + (by[need] ?? 0))])) as Needs
}

export function afterIdling(needs: Needs, idleTime: number, rules: CharacterSettings): Needs {
  const minutes = Math.max(0, idleTime) / MINUTE
  return addToNeeds(needs, Object.fromEntries(NEEDS.map((need) => [need, rules[need].recovery * minutes])))
}

export function isRateLimited({ headroom }: Report, { signals }: CharacterSettings): boolean {
  return headroom !== null && headroom < signals.exhausted
}

/** The most energy that an agent can have, given its context window and its rate limit. */
export function energyCap(report: Report, rules: CharacterSettings): number {
  const [free, headroom] = [1 - (report.context ?? 0), report.headroom ?? 1]
  const cap = Math.max(rules.signals.floor, Math.min(free, headroom))
  return clampFraction(isRateLimited(report, rules) ? Math.min(cap, headroom) : cap)
}

export function capEnergy(needs: Needs, cap: number): Needs {
  return { ...needs, energy: Math.min(needs.energy, cap) }
}

export function moodOf({ energy, focus, morale, patience }: Needs, { moods }: CharacterSettings): Mood {
  const mean = clampFraction((energy + focus + morale + patience) / 4)
  return MOODS.find((mood) => mood === "burned_out" || mean > moods[mood]) ?? "burned_out"
}

export function isWorseMood(mood: Mood, than: Mood): boolean {
  return MOODS.indexOf(mood) > MOODS.indexOf(than)
}

/** How long an agent must idle until `isReached`, by binary search to the second. Null if a day isn't enough. */
export function idleTimeUntil(
  needs: Needs,
  rules: CharacterSettings,
  isReached: (needs: Needs) => boolean,
): number | null {
  const isEnough = (seconds: number) => isReached(afterIdling(needs, seconds * SECOND, rules))
  let [tooShort, enough] = [-1, DAY / SECOND]
  if (!isEnough(enough)) return null
  while (enough - tooShort > 1) {
    const middle = Math.floor((tooShort + enough) / 2)
    if (isEnough(middle)) enough = middle
    else tooShort = middle
  }
  return enough * SECOND
}

export interface FinishedTask {
  complexity: Task["complexity"]
  isFailure: boolean
  isWithOthers: boolean
  isSwitch: boolean
  isNewIntent: boolean
}

export function isHard(complexity: Task["complexity"]): boolean {
  return complexity === "high" || complexity === "critical"
}

/** How finishing a task changes each need. */
export function taskCost(task: FinishedTask, rules: CharacterSettings): Partial<Needs> {
  const { energy, focus, morale, social, knowledge } = rules
  const novelty = knowledge.newIntent + (task.isFailure ? knowledge.newIntentFailure : 0)
  const success = isHard(task.complexity) ? morale.hardSuccess : morale.success
  return {
    energy: energy[task.complexity],
    focus: focus.task + (task.isSwitch ? focus.switch : 0),
    morale: task.isFailure ? morale.failure : success,
    social: task.isWithOthers ? social.together : social.alone,
    knowledge: knowledge.task + (task.isNewIntent ? novelty : 0),
  }
}
