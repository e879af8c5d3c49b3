import type { Mode } from "../../contract/kinds.js"
import type { Explanation, RoutingOutcome } from "../../contract/routing.js"
import { type Builder, query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { RoutingRow } from "../store/tables/routing.js"
import { cancelTimer, type TimerId } from "../store/timers.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Assignment, Standing } from "./router/types.js"

// A routing is the state machine of one post: who is to answer, and what the hub waits for. It is one JSON row with
// one timer, so any hub can carry on after a restart. A clear choice skips the two undecided phases.
//
//   phase        waits for                  then, or when the timer fires          in
//   consulting   the model's choice         assign the responders                  model-router.ts
//   negotiating  the contenders' bids       assign the responders                  negotiation.ts
//   drafting     a synthesis's first reply  bring in the second responder          assign.ts
//   answering    a reply or a claim         over, or on silence assign the next    replies.ts, failover.ts
//   over         nothing
//
// Assigning leads to `drafting` for a synthesis, to `answering` for an open request whose responders the router chose,
// and otherwise to `over`. A claim, a deferral or an override can assign again, also when the routing is over.

export interface Choice extends Assignment {
  confidence: number
  reason: string
}

export interface StoredRouting extends Readonly<Choice> {
  readonly message: number
  readonly author: number
  readonly phase: "consulting" | "negotiating" | "drafting" | "answering" | "over"
  /** Every candidate, the best first. */
  readonly standings: readonly Standing[]
  readonly contenders: readonly number[]
  /** The mode in which responders are sent the post. */
  readonly delivery: Mode
  /** The responders were chosen by name, so the post is not passed on if they stay silent. */
  readonly isByName: boolean
  /** The agents that may bid, and whether each has fetched its offer. */
  readonly invited: readonly { id: number; hasOffer: boolean }[]
  readonly claims: readonly Claim[]
  /** Every agent that has been sent the post. */
  readonly tried: readonly number[]
  readonly answered: readonly number[]
  /** The history that `route explain` shows. */
  readonly steps: readonly { at: number; text: string }[]
}

export interface Claim extends Pick<Explanation["claims"][number], "action" | "confidence" | "scope"> {
  from: number
  to: number | null
  at: number
}

export const ROUTING_TIMER = "routing"
const MAX_STEPS = 50

export const timerOf = ({ message }: StoredRouting): TimerId => ({ kind: ROUTING_TIMER, subject: message })

export const isUndecided = ({ phase }: StoredRouting): boolean => phase === "consulting" || phase === "negotiating"

/** Undefined for a member that was no candidate. */
export function standingOf({ standings }: StoredRouting, member: number | undefined): Standing | undefined {
  return standings.find(({ id }) => id === member)
}

export const scoreOf = (routing: StoredRouting, member?: number): number => standingOf(routing, member)?.score ?? 0

/** Only the member's latest claim counts. */
export function hasDeferred({ claims }: StoredRouting, member: number): boolean {
  return claims.findLast(({ from }) => from === member)?.action === "defer"
}

export function deferrersOf(routing: StoredRouting): number[] {
  return routing.standings.map(({ id }) => id).filter((id) => hasDeferred(routing, id))
}

export function withStep(routing: StoredRouting, at: number, text: string): StoredRouting {
  return { ...routing, steps: [...routing.steps, { at, text }].slice(-MAX_STEPS) }
}

export function outcomeOf(routing: StoredRouting): RoutingOutcome {
  const { mode, responders, confidence, reason, standings } = routing
  const deferred = standings.map(({ id }) => id).filter((id) => !responders.includes(id))
  return {
    mode,
    responders,
    deferred: deferred.sort((a, b) => a - b),
    confidence,
    reason,
    final: !isUndecided(routing),
  }
}

const select = ({ selectFrom }: Builder) => selectFrom("routings").select("details")
const selectOngoing = query((builder) => select(builder).where("ongoing", "=", 1).orderBy("message"))
const selectOne = query((builder, p: { message: number }) => select(builder).where("message", "=", p.message))

const upsert = query(({ db, team }, p: RoutingRow) => {
  const values = { ongoing: p.ongoing, outcome: p.outcome, details: p.details }
  return db
    .insertInto("routings")
    .values({ team, message: p.message, ...values })
    .onConflict((conflict) => conflict.columns(["team", "message"]).doUpdateSet(values))
})

/** The routings that are not over, by message. They are cached, since every message is checked against them. */
async function loadOngoing(tx: ReadTransaction): Promise<Map<number | null, StoredRouting>> {
  const routings: StoredRouting[] = (await tx.all(selectOngoing)).map(({ details }) => JSON.parse(details))
  return new Map(routings.map((routing) => [routing.message, routing]))
}

export async function listOngoing(tx: ReadTransaction): Promise<StoredRouting[]> {
  return [...(await tx.cached(loadOngoing)).values()]
}

export async function findOngoing(tx: ReadTransaction, message: number | null): Promise<StoredRouting | undefined> {
  return (await tx.cached(loadOngoing)).get(message)
}

export async function findRouting(tx: ReadTransaction, message: number): Promise<StoredRouting | undefined> {
  const row = await tx.first(selectOne, { message })
  return row && JSON.parse(row.details)
}

/** Adds `step` to the routing's history, if given. A routing that is over loses its timer. */
export async function saveRouting(tx: Transaction, changed: StoredRouting, step?: string): Promise<StoredRouting> {
  const routing = step ? withStep(changed, tx.now, step) : changed
  const { message, phase } = routing
  const ongoing = await tx.cached(loadOngoing)
  const [outcome, details] = [JSON.stringify(outcomeOf(routing)), JSON.stringify(routing)]
  await tx.run(upsert, { message, ongoing: asColumn(phase !== "over"), outcome, details })
  if (phase !== "over") ongoing.set(message, routing)
  else if (ongoing.delete(message)) await cancelTimer(tx, timerOf(routing))
  return routing
}
