import type { OpenWindow } from "../../contract/session.js"
import { SECOND } from "../../core/duration.js"
import { readActivity } from "./activity/read.js"
import type { Adapter } from "./adapter.js"
import type { Observation } from "./observation.js"
import { inspect, pollDelay } from "./waking.js"

/** Two seconds, or less if a tool call counts as long sooner than that. */
export function pollInterval(longCall: number): number {
  return Math.max(SECOND / 10, Math.min(2 * SECOND, longCall))
}

/** A turn that is quiet for longer than this is worth asking its client about. */
const INSPECT_AFTER = 3 * SECOND

export interface Poll extends Observation {
  /** The agent has shown a sign of life since the poll before. */
  hasProgressed: boolean
  /** The tool call that has kept the turn quiet for long. Null if there is none, and absent if nobody has looked. */
  runningTool?: { name: string; text: string | null } | null
}

export interface PollFacts {
  now: number
  isInTurn: boolean
  /** When a hook last ran. */
  seenAt: number
  /** A tool call counts as long once it has run for this time. */
  longCall: number
  others?: OpenWindow[]
}

/**
 * Looks at one window again and again. Most polls only read the client's files. Asking the client may start a program,
 * so that is done only while a turn is quiet, and ever more rarely.
 */
export class WindowPoller {
  private progress: number | undefined
  private quiet = { since: 0, inspections: 0, inspectAt: 0, readAt: 0 }

  constructor(private readonly adapter: Adapter) {}

  async poll(window: OpenWindow & { isHeadless: boolean }, facts: PollFacts): Promise<Poll> {
    const { now, isInTurn, seenAt, longCall, others } = facts
    const observation = this.adapter.observe?.(window) ?? {}
    const hasProgressed = this.progress !== undefined && observation.progress !== this.progress
    this.progress = observation.progress

    // A time in the future means that the clock was set back.
    const since = hasProgressed || this.quiet.since > now ? now : Math.min(Math.max(seenAt, this.quiet.since), now)
    if (since !== this.quiet.since)
      this.quiet = { since, inspections: 0, inspectAt: since + INSPECT_AFTER, readAt: since + longCall }
    const { quiet } = this
    const poll: Poll = { ...observation, hasProgressed, ...(hasProgressed && { runningTool: null }) }
    if (!isInTurn) return poll

    if (now >= quiet.readAt) {
      quiet.readAt = now + longCall
      const call = (await readActivity(window))?.calls.findLast(({ state }) => state === "running")
      poll.runningTool = call ? { name: call.tool, text: call.text } : null
    }
    if (!this.adapter.inspect || now < quiet.inspectAt) return poll
    quiet.inspectAt = now + pollDelay(quiet.inspections++)
    return { ...poll, ...(await inspect(this.adapter, window, others)) }
  }
}
