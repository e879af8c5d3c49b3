import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Builder } from "../store/query.js"
import { query } from "../store/query.js"
import type { RelationshipRow } from "../store/tables/character.js"
import type { Notes, ReadTransaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { clampFraction } from "./needs.js"

const ASPECTS = ["trust", "rapport", "respect", "friction", "familiarity"] as const

export type Scores = Record<(typeof ASPECTS)[number], number>

function selectRelationships({ db, team }: Builder) {
  return db
    .selectFrom("relationships")
    .select(["member", "other", ...ASPECTS, "interactions", "last_at"])
    .where("team", "=", team)
}

const selectAll = query((builder) => selectRelationships(builder).orderBy("member").orderBy("other"))

const selectTowards = query((builder, p: { member: number; others: readonly number[] }) =>
  selectRelationships(builder).where("member", "=", p.member).where("other", "in", builder.each(p.others)),
)

const selectInvolving = query((builder, p: { member: number }) =>
  selectRelationships(builder)
    .where((eb) => eb.or([eb("member", "=", p.member), eb("other", "=", p.member)]))
    .orderBy("member")
    .orderBy("other"),
)

const upsert = query(({ db, team }, p: RelationshipRow) => {
  const { member, other, trust, rapport, respect, friction, familiarity, interactions, last_at } = p
  const values = { trust, rapport, respect, friction, familiarity, interactions, last_at }
  return db
    .insertInto("relationships")
    .values({ team, member, other, ...values })
    .onConflict((conflict) => conflict.columns(["team", "member", "other"]).doUpdateSet(values))
})

/** Those that the batch has moved, by the ids of the pair. */
const MOVED: Notes<Map<string, RelationshipRow>> = { table: "relationships", blank: () => new Map() }

/** In both directions. With no member, the whole team's. */
export function relationshipsOf(tx: ReadTransaction, member?: number): Promise<RelationshipRow[]> {
  return member === undefined ? tx.all(selectAll) : tx.all(selectInvolving, { member })
}

export async function getRelationship(
  tx: ReadTransaction,
  member: number,
  other: number,
  rules: CharacterSettings,
): Promise<Scores> {
  return (await tx.first(selectTowards, { member, others: [other] })) ?? rules.relationships.start
}

/** Moves how `member` regards each of `others`. */
export async function adjustRelationships(
  { tx, settings }: WriteContext,
  member: number,
  others: readonly number[],
  by: Partial<Scores>,
  { isMessage = false } = {},
): Promise<void> {
  const start = settings.character?.relationships.start
  if (!start || member === SYSTEM_MEMBER.id) return
  const moved = tx.notes(MOVED)
  const towards = others.filter((id) => id !== member && id !== SYSTEM_MEMBER.id)
  const unknown = towards.filter((other) => !moved.has(`${member} ${other}`))
  const stored = unknown.length > 0 ? await tx.all(selectTowards, { member, others: unknown }) : []
  for (const row of stored) moved.set(`${member} ${row.other}`, row)
  for (const other of towards) {
    const pair = `${member} ${other}`
    const row = moved.get(pair) ?? { member, other, ...start, interactions: 0, last_at: null }
    for (const aspect of ASPECTS) row[aspect] = clampFraction(row[aspect] + (by[aspect] ?? 0))
    if (isMessage) Object.assign(row, { interactions: row.interactions + 1, last_at: tx.now })
    moved.set(pair, row)
    await tx.runMerged(upsert, row, pair)
  }
}

export interface Pair {
  ids: [number, number]
  health: number
  level: "good" | "fair" | "poor"
  interactions: number
}

function healthOf({ trust, rapport, respect, friction }: Scores): number {
  return (trust + rapport + respect) / 3 - friction / 2
}

/** Each pair once, the least healthy first. A direction in which nothing has happened counts as it started. */
export function pairHealth(rows: readonly RelationshipRow[], { relationships }: CharacterSettings): Pair[] {
  const byIds = new Map(rows.map((row) => [`${row.member} ${row.other}`, row]))
  const pairs = rows.flatMap((there): Pair[] => {
    const back = byIds.get(`${there.other} ${there.member}`)
    if (back && back.member < there.member) return []
    const health = clampFraction((healthOf(there) + healthOf(back ?? relationships.start)) / 2)
    const level = health > relationships.good ? "good" : health > relationships.fair ? "fair" : "poor"
    const ids: Pair["ids"] = [Math.min(there.member, there.other), Math.max(there.member, there.other)]
    return [{ ids, health, level, interactions: there.interactions + (back?.interactions ?? 0) }]
  })
  return pairs.sort((a, b) => a.health - b.health || b.interactions - a.interactions)
}
