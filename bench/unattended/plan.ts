import { Random } from "../../test/faults/random.js"
import { WORKERS } from "./cast.js"
import { FAULTS, type Fault } from "./faults.js"

export interface Strike {
  fault: Fault
  /** How many steps the worker has taken before it, not counting claims. */
  step: number
}

export interface Plan {
  /** Shell commands in each task. */
  parts: number
  tasks: Record<string, number>
  strikes: Record<string, Strike[]>
}

export interface PlanOptions {
  seed: number
  tasks: number
  stalls: number
  only: string
}

export function faultsMatching(only: string): Fault[] {
  return FAULTS.filter(({ kind, name }) => new RegExp(only).test(`${kind} ${name}`))
}

/** Each worker is dealt from a deck of its own, so with 100 stalls every client gets the same 25. */
export function makePlan({ seed, tasks, stalls, only }: PlanOptions): Plan {
  const share = (total: number, index: number) => Math.ceil((total - index) / WORKERS.length)
  const parts = Math.max(3, Math.ceil(share(stalls, 0) / Math.floor(tasks / WORKERS.length)))
  const plan: Plan = { parts, tasks: {}, strikes: {} }
  const faults = faultsMatching(only)
  for (const [index, name] of WORKERS.entries()) {
    const random = new Random(seed, name)
    const deal = random.deck(Object.fromEntries(faults.map(({ count }, card) => [card, count])))
    plan.tasks[name] = share(tasks, index)
    const steps = Array.from({ length: plan.tasks[name] * (parts + 1) }, (_, step) => step)
    while (steps.length > share(stalls, index)) steps.splice(random.between(0, steps.length - 1), 1)
    plan.strikes[name] = steps.map((step) => ({ step, fault: faults[Number(deal())] }))
  }
  return plan
}
