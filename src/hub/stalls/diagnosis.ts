import type { StallCause } from "../../contract/stall.js"
import { SECOND } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import { formatTaskId, listTasks, type StoredTask } from "../work/tasks.js"
import type { Agent } from "./agents.js"
import type { Workload } from "./workloads.js"

/** A stall waits this long before it is reported, so that those with one cause share a notice. */
export const GATHER_FOR = 2 * SECOND

/** What the evidence says of one agent now. It is worked out afresh at every check, and never stored. */
export interface Diagnosis {
  cause: StallCause
  since: number
  until?: number | null
  detail: string
  quote?: string | null
  command: string
  /** Before this time it is no stall yet. */
  startsAt?: number
  /** When to tell the decider. Null while earshot is recovering it, and for what is in front of the humans anyway. */
  reportAt: number | null
  /** Only a human can mend it. */
  needsHuman?: boolean
  /** The humans' list has an item of another kind for it. */
  isListed?: boolean
  /** Deciders that have been told in another way. */
  informed?: readonly number[]
  /** For a team that stands still: the tasks that nobody is moving. */
  idleTasks?: readonly number[]
}

/** An agent whose stall holds now. */
export interface Case {
  agent: Agent
  diagnosis: Diagnosis
}

export function isFailure({ cause }: { cause: StallCause }): boolean {
  return cause === "rate_limit" || cause === "api_error"
}

/** In one outage, a try may meet a rate limit and the next an API error. That is no reason to tell anyone again. */
export function isSameTrouble(a: { cause: StallCause }, b: { cause: StallCause }): boolean {
  return a.cause === b.cause || (isFailure(a) && isFailure(b))
}

export function peekAt({ member }: Agent): string {
  return `earshot peek ${member.name}`
}

export function showFirstOf(tasks: readonly StoredTask[]): string {
  return `earshot task show ${listTasks(tasks.slice(0, 1))}`
}

/** Such as "t3 and request k7f2qd". Work is named only by id, so that anyone may read it. */
export function listWork({ active, assigned, owed }: Workload): string {
  const items = [...[...active, ...assigned].map(formatTaskId), ...owed.map(({ id }) => `request ${id}`)]
  return listed(items, "and", 4) || "its mail"
}
