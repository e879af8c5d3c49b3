import type { WriteContext } from "../team/context.js"
import type { Agent } from "./agents.js"

/** One run of `checkStalls`. */
export interface Check extends WriteContext {
  readonly agents: ReadonlyMap<number, Agent>
  readonly schedule: Schedule
}

/** Collects the times at which a check would find something else by the clock alone. The earliest becomes its timer. */
export class Schedule {
  next: number | null = null

  constructor(private readonly now: number) {}

  checkAt(time: number): void {
    if (time > this.now) this.next = Math.min(time, this.next ?? time)
  }

  /** If the time is still ahead, there will be a check then. So whatever waits for the clock this way has its timer. */
  hasCome(time: number): boolean {
    this.checkAt(time)
    return time <= this.now
  }
}

export function agentOf({ agents }: Check, id: number): Agent {
  return agents.get(id) as Agent
}
