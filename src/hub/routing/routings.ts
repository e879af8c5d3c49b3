import type { Mode } from "../../contract/kinds.js"
import type { Explanation, Routing, RoutingOutcome } from "../../contract/routing.js"
import { isoTime } from "../../core/clock.js"
import type { StoredMessage } from "../mail/messages.js"
import { viewOutcome } from "../mail/messages.js"
import type { Builder } from "../store/query.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { RoutingRow } from "../store/tables/routing.js"
import type { TimerId } from "../store/timers.js"
import { cancelTimer } from "../store/timers.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context } from "../team/context.js"
import type { Standing } from "./router/types.js"

// The phases of a post's routing:
//
//   consulting ── the model answers, or doesn't in time ──┐
//   negotiating ── all have bid, or the window closes ────┼──▶ drafting ── draft, or none in time ──┐
//   a clear choice ───────────────────────────────────────┴──▶ answering ◀──────────────────────────┘
//                                                                 │  ▲ silence or a deferral passes it on
//                                                                 ▼
//                                                                over    (a counter or an override opens it again)

export interface StoredRouting {
  readonly message: number
  readonly author: number
  readonly phase: "consulting" | "negotiating" | "drafting" | "answering" | "over"
  readonly mode: Routing["mode"]
  readonly responders: readonly number[]
  readonly confidence: number
  readonly reason: string
  /** Every agent that could have had it, the best first. */
  readonly standings: readonly Standing[]
  readonly contenders: readonly number[]
  /** How a responder gets it. */
  readonly delivery: Mode
  /** Somebody chose its responders by name, so their silence doesn't hand it to others. */
  readonly isByName: boolean
  /** Those that may bid, and whether each has taken its offer. */
  readonly invited: readonly { id: number; hasOffer: boolean }[]
  readonly claims: readonly Claim[]
  /** Those that have been sent it, and those that have answered. */
  readonly tried: readonly number[]
  readonly answered: readonly number[]
  readonly steps: readonly { at: number; text: string }[]
}

export interface Claim {
  from: number
  action: Explanation["claims"][number]["action"]
  confidence: number | null
  scope: string | null
  to: number | null
  at: number
}

const MOST_STEPS = 50

export function timerOf({ message }: Pick<StoredRouting, "message">): TimerId {
  return { kind: ROUTING_TIMER, subject: message }
}

export const ROUTING_TIMER = "routing"

export function isUndecided({ phase }: StoredRouting): boolean {
  return phase === "consulting" || phase === "negotiating"
}

/** Its latest word counts. */
export function hasDeferred({ claims }: StoredRouting, member: number): boolean {
  return claims.findLast(({ from }) => from === member)?.action === "defer"
}

export function withStep(routing: StoredRouting, at: number, text: string): StoredRouting {
  return { ...routing, steps: [...routing.steps, { at, text }].slice(-MOST_STEPS) }
}

function selectRoutings({ db, team }: Builder) {
  return db.selectFrom("routings").select("details").where("team", "=", team)
}

const selectOngoing = query((builder) => selectRoutings(builder).where("ongoing", "=", 1).orderBy("message"))
const selectOne = query((builder, p: { message: number }) => selectRoutings(builder).where("message", "=", p.message))

const upsert = query(({ db, team }, p: RoutingRow) => {
  const values = { ongoing: p.ongoing, outcome: p.outcome, details: p.details }
  return db
    .insertInto("routings")
    .values({ team, message: p.message, ...values })
    .onConflict((conflict) => conflict.columns(["team", "message"]).doUpdateSet(values))
})

async function loadOngoing(tx: ReadTransaction): Promise<Map<number, StoredRouting>> {
  const routings: StoredRouting[] = (await tx.all(selectOngoing)).map(({ details }) => JSON.parse(details))
  return new Map(routings.map((routing) => [routing.message, routing]))
}

/** By message. The writer keeps them in memory, since every message is checked against them. */
export function ongoingRoutings(tx: ReadTransaction): Promise<ReadonlyMap<number, StoredRouting>> {
  return tx.cached(loadOngoing)
}

export async function findRouting(tx: ReadTransaction, message: number): Promise<StoredRouting | undefined> {
  const row = await tx.first(selectOne, { message })
  return row && JSON.parse(row.details)
}

export async function saveRouting(tx: Transaction, routing: StoredRouting): Promise<StoredRouting> {
  const { message, phase } = routing
  const ongoing = await tx.cached(loadOngoing)
  await tx.run(upsert, {
    message,
    ongoing: asColumn(phase !== "over"),
    outcome: JSON.stringify(outcomeOf(routing)),
    details: JSON.stringify(routing),
  })
  if (phase !== "over") ongoing.set(message, routing)
  else if (ongoing.delete(message)) await cancelTimer(tx, timerOf(routing))
  return routing
}

export function outcomeOf(routing: StoredRouting): RoutingOutcome {
  const { mode, responders, confidence, reason, standings } = routing
  const deferred = standings
    .map(({ id }) => id)
    .filter((id) => !responders.includes(id))
    .sort((a, b) => a - b)
  return { mode, responders, deferred, confidence, reason, final: !isUndecided(routing) }
}

export function explain({ roster }: Context, post: StoredMessage, routing: StoredRouting): Explanation {
  const nameOf = (id: number) => roster.get(id).name
  return {
    ...viewOutcome(roster, outcomeOf(routing)),
    id: post.id,
    room: roster.roomWithId(post.room)?.name ?? "",
    scores: routing.standings.map(({ id, score, evidence }) => ({ name: nameOf(id), score, evidence })),
    claims: routing.claims.map(({ from, to, at, ...claim }) => ({
      ...claim,
      from: nameOf(from),
      to: to === null ? null : nameOf(to),
      at: isoTime(at),
    })),
    steps: routing.steps.map(({ at, text }) => ({ at: isoTime(at), text })),
  }
}
