import type { Needs } from "../../contract/member.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import { DAY, MINUTE, SECOND } from "../../core/duration.js"
import { type Builder, query } from "../store/query.js"
import type { PastNeedsRow } from "../store/tables/character.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import { afterIdling, NEEDS } from "./needs.js"

const RETENTION = 7 * DAY
const MAX_POINTS = 500

const upsert = query(({ db, team }, p: PastNeedsRow) =>
  db
    .insertInto("past_needs")
    .values({ team, member: p.member, at: p.at, needs: p.needs })
    .onConflict((conflict) => conflict.columns(["team", "member", "at"]).doUpdateSet({ needs: p.needs })),
)

const removeOld = query(({ deleteFrom }, p: { member: number; before: number }) =>
  deleteFrom("past_needs").where("member", "=", p.member).where("at", "<", p.before),
)

function selectPoints({ selectFrom }: Builder, member: number) {
  return selectFrom("past_needs").select(["at", "needs"]).where("member", "=", member)
}

const selectSince = query((builder, p: { member: number; since: number }) =>
  selectPoints(builder, p.member).where("at", ">", p.since).orderBy("at"),
)

const selectLatest = query((builder, p: { member: number; until: number }) =>
  selectPoints(builder, p.member).where("at", "<=", p.until).orderBy("at", "desc").limit(1),
)

/** Stores the needs just before and after a change, so that a plot shows a step there and a slope between changes. */
export async function recordNeeds(tx: Transaction, member: number, before: Needs, after: Needs): Promise<void> {
  const [was, is] = [JSON.stringify(before), JSON.stringify(after)]
  if (was !== is) await tx.run(upsert, { member, at: tx.now - 1, needs: was })
  await tx.run(upsert, { member, at: tx.now, needs: is })
  await tx.run(removeOld, { member, before: tx.now - RETENTION })
}

interface Point {
  at: number
  needs: Needs
}

/** Points from `since` until now, to be joined by straight lines. A long history is thinned out. */
export async function pastNeeds(
  tx: ReadTransaction,
  member: number,
  since: number,
  now: Needs,
  rules: CharacterSettings,
): Promise<Point[]> {
  const rows = (await tx.all(selectSince, { member, since })).filter(({ at }) => at < tx.now)
  const stride = Math.ceil(rows.length / MAX_POINTS)
  const kept = rows.filter((_, index) => (rows.length - 1 - index) % stride === 0).map(toPoint)
  const present = { at: tx.now, needs: now }
  const first = kept[0] ?? present
  const earlier = await tx.first(selectLatest, { member, until: since })
  const points = [earlier ? pointBetween(toPoint(earlier), first, since, rules) : { at: since, needs: first.needs }]
  for (const next of [...kept, present]) {
    const last = points.at(-1) as Point
    points.push(...endsOfRecovery(last, next, rules).map((at) => pointBetween(last, next, at, rules)), next)
  }
  return points
}

function toPoint({ at, needs }: Omit<PastNeedsRow, "member">): Point {
  return { at, needs: JSON.parse(needs) }
}

/** Between two points a need stays level, or recovers until it reaches its later value. */
function pointBetween(from: Point, to: Point, at: number, rules: CharacterSettings): Point {
  const most = afterIdling(from.needs, at - from.at, rules)
  return { at, needs: Object.fromEntries(NEEDS.map((need) => [need, Math.min(most[need], to.needs[need])])) as Needs }
}

function endsOfRecovery(from: Point, to: Point, rules: CharacterSettings): number[] {
  const ends = NEEDS.map((need) => ((to.needs[need] - from.needs[need]) / rules[need].recovery) * MINUTE)
    .map((time) => from.at + Math.round(time))
    .filter((at) => at > from.at && at < to.at - SECOND)
  return [...new Set(ends)].sort((a, b) => a - b)
}
