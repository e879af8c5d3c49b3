import type { Needs } from "../../contract/member.js"
import type { TextQuote } from "../../contract/quote.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Mood, Occasion } from "../../contract/settings/voice.js"
import { isoTime } from "../../core/clock.js"
import { query } from "../store/query.js"
import type { ConditionRow } from "../store/tables/character.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context } from "../team/context.js"
import { currentReport } from "../team/presence.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { afterIdling, capEnergy, energyCap, FULL, moodOf } from "./needs.js"
import { bufferOf } from "./stand-ins.js"

/** How an agent was when something last happened to it. How it is now follows from that and the time. */
export interface Condition {
  /** Before any cap. */
  readonly needs: Needs
  readonly at: number
  /** It recovers only while it isn't. */
  readonly isBusy: boolean
  /** Its energy cap and its mood at that time, so that a change shows. */
  readonly cap: number
  readonly mood: Mood
  /** Of the tasks that it has finished, the latest last. */
  readonly intents: readonly string[]
  /** When each thing with a cooldown last happened. */
  readonly lastTimes: Partial<Record<Cooldown, number>>
  /** How many lines of each sort it has said, so that the next has other words. */
  readonly turns: Partial<Record<Occasion, number>>
  /** The mood of the last voice prompt that its client was given. */
  readonly promptedMood: Mood | null
  readonly lastLine: Remark | null
  readonly lastInitiative: Remark | null
}

interface Remark {
  text: string
  at: number
  /** Format 10 recorded none. */
  quotes?: readonly TextQuote[]
}

export type Cooldown = "low" | "mood" | "checkInSent" | "checkInReceived"

const FRESH: Condition = {
  needs: FULL,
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
}

const selectAll = query(({ db, team }) =>
  db.selectFrom("conditions").select(["member", "details"]).where("team", "=", team),
)

const upsert = query(({ db, team }, p: ConditionRow) =>
  db
    .insertInto("conditions")
    .values({ team, member: p.member, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "member"]).doUpdateSet({ details: p.details })),
)

async function loadConditions(tx: ReadTransaction): Promise<Map<number, Condition>> {
  return new Map((await tx.all(selectAll)).map(({ member, details }) => [member, { ...FRESH, ...JSON.parse(details) }]))
}

export async function conditionOf(tx: ReadTransaction, member: number): Promise<Condition> {
  return (await tx.cached(loadConditions)).get(member) ?? FRESH
}

export async function busyMembers(tx: ReadTransaction): Promise<number[]> {
  return [...(await tx.cached(loadConditions))].flatMap(([member, { isBusy }]) => (isBusy ? [member] : []))
}

export async function updateCondition(tx: Transaction, member: number, changes: Partial<Condition>): Promise<void> {
  const condition = { ...(await conditionOf(tx, member)), ...changes }
  await tx.run(upsert, { member, details: JSON.stringify(condition) })
  ;(await tx.cached(loadConditions)).set(member, condition)
}

export function hasCooledDown({ lastTimes }: Condition, what: Cooldown, length: number, now: number): boolean {
  return now - (lastTimes[what] ?? Number.NEGATIVE_INFINITY) >= length
}

export async function startCooldown(tx: Transaction, member: number, what: Cooldown): Promise<void> {
  await updateCondition(tx, member, { lastTimes: { ...(await conditionOf(tx, member)).lastTimes, [what]: tx.now } })
}

/** The team's numbers, if this member has needs at all. */
export function characterRulesFor({ settings }: Context, member: Teammate): CharacterSettings | null {
  return member.human || member.retired || member.id === SYSTEM_MEMBER.id ? null : settings.character
}

/** Before any cap. A rest counts as idle time, whatever the agent does in it. */
export function uncappedNeeds(
  { needs, at, isBusy }: Condition,
  member: Teammate,
  now: number,
  rules: CharacterSettings,
): Needs {
  return isBusy && !member.rest ? needs : afterIdling(needs, now - at, rules)
}

function stateIn(context: Context, member: Teammate, condition: Condition): { needs: Needs; mood: Mood } | null {
  const rules = characterRulesFor(context, member)
  if (!rules) return null
  const needs = capEnergy(
    uncappedNeeds(condition, member, context.tx.now, rules),
    energyCap(currentReport(context, member), rules),
  )
  return { needs, mood: moodOf(needs, rules) }
}

/** Its needs and its mood now. */
export async function currentNeedsAndMood(
  context: Context,
  member: Teammate,
): Promise<{ needs: Needs; mood: Mood } | null> {
  return stateIn(context, member, await conditionOf(context.tx, member.id))
}

export const characters: Context["characters"] = async (context) => {
  const conditions = await context.tx.cached(loadConditions)
  const dated = (remark: Condition["lastLine"]) => remark && { text: remark.text, at: isoTime(remark.at) }
  return (member) => {
    const condition = conditions.get(member.id) ?? FRESH
    const state = stateIn(context, member, condition)
    return {
      mood: state?.mood ?? null,
      needs: state?.needs ?? null,
      voice: (state && member.declared?.voice) ?? null,
      buffer: (state && bufferOf(context, member)?.name) ?? null,
      rest: member.rest && { since: isoTime(member.rest.since), until: isoTime(member.rest.until) },
      lastLine: state && dated(condition.lastLine),
      lastInitiative: state && dated(condition.lastInitiative),
    }
  }
}
