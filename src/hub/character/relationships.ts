import { sql } from "kysely"
import type { CharacterSettings } from "../../contract/settings/character.js"
import { type Builder, query } from "../store/query.js"
import type { RelationshipRow } from "../store/tables/character.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { clampFraction } from "./needs.js"

const ASPECTS = ["trust", "rapport", "respect", "friction", "familiarity"] as const

export type Scores = Record<(typeof ASPECTS)[number], number>

function selectRelationships({ selectFrom }: Builder) {
  return selectFrom("relationships").select(["member", "other", ...ASPECTS, "interactions", "last_at"])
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

type Adjustment = RelationshipRow & { [Aspect in keyof Scores as `${Aspect}By`]: number }

// Every send runs this, so it adjusts in SQL and reads nothing. The row is for a pair that has none yet.
const upsert = query(({ db, team, clamp }, p: Adjustment) => {
  const { member, other, trust, rapport, respect, friction, familiarity, interactions, last_at } = p
  const adjusted = ASPECTS.map((aspect) => {
    const sum = sql`${sql.ref(`relationships.${aspect}`)} + ${p[`${aspect}By`]}`
    return [aspect, sql`round(${clamp(sum)} * 1e9) / 1e9`]
  })
  return db
    .insertInto("relationships")
    .values({ team, member, other, trust, rapport, respect, friction, familiarity, interactions, last_at })
    .onConflict((conflict) =>
      conflict.columns(["team", "member", "other"]).doUpdateSet({
        ...Object.fromEntries(adjusted),
        interactions: sql`relationships.interactions + excluded.interactions`,
        last_at: sql`coalesce(excluded.last_at, relationships.last_at)`,
      }),
    )
})

/** A member's relationships in both directions or, with no member, the whole team's. */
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

/** Adds `by` to the scores that `member` gives each of `others`. */
export async function adjustRelationships(
  { tx, settings }: WriteContext,
  member: number,
  others: readonly number[],
  by: Partial<Scores>,
  { isMessage = false } = {},
): Promise<void> {
  const start = settings.character?.relationships.start
  if (!start || member === SYSTEM_MEMBER.id) return
  const { trust = 0, rapport = 0, respect = 0, friction = 0, familiarity = 0 } = by
  for (const other of others) {
    if (other === member || other === SYSTEM_MEMBER.id) continue
    await tx.run(upsert, {
      member,
      other,
      trust: clampFraction(start.trust + trust),
      rapport: clampFraction(start.rapport + rapport),
      respect: clampFraction(start.respect + respect),
      friction: clampFraction(start.friction + friction),
      familiarity: clampFraction(start.familiarity + familiarity),
      interactions: isMessage ? 1 : 0,
      last_at: isMessage ? tx.now : null,
      trustBy: trust,
      rapportBy: rapport,
      respectBy: respect,
      frictionBy: friction,
      familiarityBy: familiarity,
    })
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
