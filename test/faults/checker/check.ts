import { type Call, isFromFault } from "../history.js"
import { accountable } from "./accountable.js"
import { atLeastOnce } from "./at-least-once.js"
import { durable } from "./durable.js"
import { erasing } from "./erasing.js"
import { Case, type Evidence } from "./evidence.js"
import { neverSilent } from "./never-silent.js"
import { noDoubles } from "./no-doubles.js"
import { ordered } from "./ordered.js"
import { passive } from "./passive.js"
import { privacy } from "./private.js"
import { rules } from "./rules.js"
import { taskOrder } from "./task-order.js"

/** A check for each promise that docs/proof.md lists, and one that the hub didn't keep them by refusing to work. */
export const CHECKS = {
  Durable: durable,
  "At least once": atLeastOnce,
  "No doubles": noDoubles,
  Ordered: ordered,
  "Never silent": neverSilent,
  Passive: passive,
  Accountable: accountable,
  Private: privacy,
  "Tasks in order": taskOrder,
  Rules: rules,
  Erasing: erasing,
  "Keeps working": keepsWorking,
}

export interface Violation {
  promise: keyof typeof CHECKS
  team?: string
  what: string
}

export function check(evidence: Evidence): Violation[] {
  const run = new Case(evidence)
  return Object.entries(CHECKS).flatMap(([promise, find]) =>
    Array.from(find(run), (what) => ({ promise: promise as Violation["promise"], team: run.plan.name, what })),
  )
}

/** Every call ends, and fails only for a fault or because the workload asked for a refusal. */
function* keepsWorking(run: Case): Iterable<string> {
  for (const call of run.calls) {
    const { member, op, ended, error } = call
    if (ended === undefined) yield `${member}'s ${op} never ended`
    else if (error && !isFromFault(call) && !refusalsFor(run, call).includes(error.code))
      yield `${member}'s ${op} failed with ${error.code}: ${error.message}`
  }
}

function refusalsFor({ plan }: Case, call: Call): string[] {
  if (call.op === "peek") return ["not_found"]
  if (call.op === "ask") return ["timed_out", "deadlock"]
  // An agent with a token no longer sees a free task that another has won.
  if (call.op === "task") return { claim: ["conflict", "not_found"], unblock: ["conflict"] }[call.verb] ?? []
  if (call.op !== "send") return []
  const isOutsider = plan.rooms?.[call.to]?.includes(call.member) === false
  // Whether a denial is right is for the check of the rules to say.
  return [call.key && "key_reused", (call.from || isOutsider) && "forbidden", "denied"]
}
