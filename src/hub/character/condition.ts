import type { Needs } from "../../contract/member.js"
import type { TextQuote } from "../../contract/quote.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Mood, Occasion } from "../../contract/settings/voice.js"
import { isoTime } from "../../core/clock.js"
import { query } from "../store/query.js"
import type { ConditionRow } from "../store/tables/character.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import { isUnableToAct } from "../team/ability.js"
import type { Context } from "../team/context.js"
import { currentReport, isClosed } from "../team/presence.js"
import { type Rest, SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { bufferOf } from "./buffers.js"
import { afterIdling, capEnergy, energyCap, FULL_NEEDS, isWorseMood, moodOf } from "./needs.js"

/** An agent's state at the time of its last update. Its present state follows from this and the time since. */
export interface Condition {
  /** Without the energy cap. */
  readonly needs: Needs
  readonly at: number
  /** Needs recover only while the agent isn't busy. */
  readonly isBusy: boolean
  /** The energy cap and the mood at that time, to detect a change. */
  readonly cap: number
  readonly mood: Mood
  /** The intents of the tasks that the agent has finished, the latest last. */
  readonly intents: readonly string[]
  /** When each thing with a cooldown last happened. */
  readonly lastTimes: Partial<Record<Cooldown, number>>
  /** How many lines the agent has said on each occasion, so that the next uses other words. */
  readonly turns: Partial<Record<Occasion, number>>
  /** The mood in the last voice prompt that the agent's client was given. */
  readonly promptedMood: Mood | null
  readonly lastLine: DatedText | null
  readonly lastInitiative: DatedText | null
  /** What has gone to its buffer during a rate limit that it didn't spend in a rest. */
  readonly covered: RedirectedWork | null
}

export type RedirectedWork = Pick<Rest, "tasks" | "requests" | "askers">

interface DatedText {
  text: string
  at: number
  /** Format 10 recorded no quotes. */
  quotes?: readonly TextQuote[]
}

export type Cooldown = "low" | "mood" | "checkInSent" | "checkInReceived"

const INITIAL: Condition = {
  needs: FULL_NEEDS,
  at: 0,
  isBusy: false,
  cap: 1,
  mood: "inspired",
  intents: [],
  lastTimes: {},
  turns: {},
  promptedMood: null,
  lastLine: null,
  lastInitiative: null,
  covered: null,
}

const selectAll = query(({ selectFrom }) => selectFrom("conditions").select(["member", "details"]))

const upsert = query(({ db, team }, p: ConditionRow) =>
  db
    .insertInto("conditions")
    .values({ team, member: p.member, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "member"]).doUpdateSet({ details: p.details })),
)

async function loadConditions(tx: ReadTransaction): Promise<Map<number, Condition>> {
  return new Map(
    (await tx.all(selectAll)).map(({ member, details }) => [member, { ...INITIAL, ...JSON.parse(details) }]),
  )
}

export async function conditionOf(tx: ReadTransaction, member: number): Promise<Condition> {
  return (await tx.cached(loadConditions)).get(member) ?? INITIAL
}

export async function busyMembers(tx: ReadTransaction): Promise<number[]> {
  return [...(await tx.cached(loadConditions))].flatMap(([member, { isBusy }]) => (isBusy ? [member] : []))
}

export async function updateCondition(tx: Transaction, member: number, changes: Partial<Condition>): Promise<void> {
  const condition = { ...(await conditionOf(tx, member)), ...changes }
  await tx.run(upsert, { member, details: JSON.stringify(condition) })
  ;(await tx.cached(loadConditions)).set(member, condition)
}

export async function hasCooledDown(tx: Transaction, member: number, what: Cooldown, length: number): Promise<boolean> {
  const last = (await conditionOf(tx, member)).lastTimes[what]
  return last === undefined || tx.now - last >= length
}

export async function startCooldown(tx: Transaction, member: number, what: Cooldown): Promise<void> {
  await updateCondition(tx, member, { lastTimes: { ...(await conditionOf(tx, member)).lastTimes, [what]: tx.now } })
}

/** The team's character settings. Null if character is off, or the member has no needs. */
export function characterRulesFor({ settings }: Context, member: Teammate): CharacterSettings | null {
  return member.human || member.retired || member.id === SYSTEM_MEMBER.id ? null : settings.character
}

/** The needs now, without the energy cap. A rest counts as idle time, whatever the agent does during it. */
export function uncappedNeeds(condition: Condition, member: Teammate, now: number, rules: CharacterSettings): Needs {
  const { needs, at, isBusy } = condition
  return isBusy && !member.rest ? needs : afterIdling(needs, now - at, rules)
}

function needsAndMood(context: Context, member: Teammate, condition: Condition) {
  const rules = characterRulesFor(context, member)
  if (!rules) return null
  const cap = energyCap(currentReport(context, member), rules)
  const needs = capEnergy(uncappedNeeds(condition, member, context.tx.now, rules), cap)
  return { needs, mood: moodOf(needs, rules) }
}

export async function currentNeedsAndMood(context: Context, member: Teammate) {
  return needsAndMood(context, member, await conditionOf(context.tx, member.id))
}

/** An agent that is stalled or closed has no cheerful mood, and offers to take on nothing. */
export function isOutOfAction(context: Context, member: Teammate): boolean {
  return member.stall !== null || isUnableToAct(context, member) || isClosed(context, member)
}

/** The mood that others are shown. Null for a good mood of an agent that is out of action. */
export function shownMood(context: Context, member: Teammate, mood: Mood): Mood | null {
  return isWorseMood(mood, "focused") || !isOutOfAction(context, member) ? mood : null
}

export const characters: Context["characters"] = async (context) => {
  const conditions = await context.tx.cached(loadConditions)
  const dated = (remark: Condition["lastLine"]) => remark && { text: remark.text, at: isoTime(remark.at) }
  return (member) => {
    const condition = conditions.get(member.id) ?? INITIAL
    const state = needsAndMood(context, member, condition)
    return {
      mood: state && shownMood(context, member, state.mood),
      needs: state?.needs ?? null,
      voice: (state && member.declared?.voice) ?? null,
      buffer: (state && bufferOf(context, member)?.name) ?? null,
      rest: member.rest && { since: isoTime(member.rest.since), until: isoTime(member.rest.until) },
      lastLine: state && dated(condition.lastLine),
      lastInitiative: state && dated(condition.lastInitiative),
    }
  }
}
