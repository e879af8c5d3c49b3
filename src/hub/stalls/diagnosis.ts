import type { StallCause } from "../../contract/stall.js"
import { SECOND } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import { formatTaskId } from "../work/tasks.js"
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
  /** The humans' list has an item for it already. */
  isListed?: boolean
  /** Deciders that have been told in another way. */
  informed?: readonly number[]
  idleTasks?: readonly number[]
}

/** Such as "t3 and request k7f2qd". Work is named only by id, so that anyone may read it. */
export function listWork({ active, assigned, owed }: Workload): string {
  const items = [...[...active, ...assigned].map(formatTaskId), ...owed.map(({ id }) => `request ${id}`)]
  return listed(items, "and", 4) || "its mail"
}
