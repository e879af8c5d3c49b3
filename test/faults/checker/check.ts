import { type Call, failedByFault } from "../history.js"
import { accountable } from "./accountable.js"
import { atLeastOnce } from "./at-least-once.js"
import { durable } from "./durable.js"
import { erasing } from "./erasing.js"
import { type Evidence, IndexedRun } from "./evidence.js"
import { neverSilent } from "./never-silent.js"
import { neverStalled } from "./never-stalled.js"
import { noDoubles } from "./no-doubles.js"
import { ordered } from "./ordered.js"
import { passive } from "./passive.js"
import { privacy } from "./private.js"
import { rules } from "./rules.js"
import { taskOrder } from "./task-order.js"

// The checker is the oracle of a fault run. It has two sources: the history, which is what clients asked and were told,
// and the records, which are the hub's tables. Each invariant is a generator that compares the two, or replays the
// event log through a small model, and yields a sentence for each violation.
//
// The checker imports nothing from the hub, so that a bug cannot hide by being on both sides. It allows either result
// for a call that is in doubt. Two things show that it can fail: checker.test.ts corrupts the evidence of a real run,
// and `npm run bench:mutants` runs hubs that are broken on purpose.

/**
 * An invariant for each promise in docs/proof.md. The last one rules out a hub that keeps the others by doing nothing.
 */
export const INVARIANTS = {
  Durable: durable,
  "At least once": atLeastOnce,
  "No doubles": noDoubles,
  Ordered: ordered,
  "Never silent": neverSilent,
  "Never stalled": neverStalled,
  Passive: passive,
  Accountable: accountable,
  Private: privacy,
  "Tasks in order": taskOrder,
  Rules: rules,
  Erasing: erasing,
  "Keeps working": keepsWorking,
}

export interface Violation {
  promise: keyof typeof INVARIANTS
  team?: string
  what: string
}

export function check(evidence: Evidence): Violation[] {
  const run = new IndexedRun(evidence)
  return Object.entries(INVARIANTS).flatMap(([promise, find]) =>
    Array.from(find(run), (what) => ({ promise: promise as Violation["promise"], team: run.plan.name, what })),
  )
}

/** Every call ends, and fails only because of a fault or because the workload provoked a refusal. */
function* keepsWorking(run: IndexedRun): Iterable<string> {
  for (const call of run.calls) {
    const { member, op, ended, error } = call
    if (ended === undefined) yield `${member}'s ${op} never ended`
    else if (error && !failedByFault(call) && !expectedRefusals(run, call).includes(error.code))
      yield `${member}'s ${op} failed with ${error.code}: ${error.message}`
  }
}

function expectedRefusals({ plan }: IndexedRun, call: Call): string[] {
  if (call.op === "peek") return ["not_found"]
  if (call.op === "ask") return ["timed_out", "deadlock"]
  // An agent with a token no longer sees a free task that another has won.
  if (call.op === "task") return { claim: ["conflict", "not_found"], unblock: ["conflict"] }[call.verb] ?? []
  if (call.op !== "send") return []
  const isOutsider = plan.rooms?.[call.to]?.includes(call.member) === false
  // rules.ts checks whether a denial was correct.
  return [call.key && "key_reused", (call.from || isOutsider) && "forbidden", "denied"]
}
