import { isDeepStrictEqual } from "node:util"
import { stallCheckDue } from "../../contract/events/stalls.js"
import type { Settings } from "../../contract/settings.js"
import { SECOND } from "../../core/duration.js"
import { isCredible } from "../../shared/clients/observation.js"
import type { Poll } from "../../shared/clients/window-poller.js"
import type { WriteContext } from "../team/context.js"
import type { LastSeen } from "../team/last-seen.js"
import type { Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { isNews, recordObservation } from "./observations.js"

// What a poll of a local or remote window adds to its session.

const LONG_CALL = 30 * SECOND

/** How long a tool call runs before it is recorded, which must be well before its silence is a stall. */
export function longCallOf({ timing }: Settings): number {
  return Math.min(LONG_CALL, timing.silent / 4)
}

/** Notes a sign of life, which is kept in memory. Returns whether the poll also needs `recordPoll`. */
export function notePoll(lastSeen: LastSeen, member: Teammate, session: Session, poll: Poll, now: number): boolean {
  // The session may have closed since it was read.
  if (poll.hasProgressed && !lastSeen.of(member)?.hungUp) lastSeen.record(member.id, now)
  const endsSilence = poll.hasProgressed && member.stall?.cause === "silent"
  return endsSilence || isNewTool(session, poll) || (isCredible(session.state, poll) && isNews(session, poll, now))
}

export async function recordPoll(change: WriteContext, before: Session, poll: Poll, now: number): Promise<Session> {
  const { tx, sessions } = change
  const session = isCredible(before.state, poll) ? await recordObservation(change, before, poll, now) : before
  tx.emit(stallCheckDue, {}, {})
  return isNewTool(session, poll) ? sessions.update(tx, session, { runningTool: poll.runningTool }) : session
}

function isNewTool(session: Session, { runningTool }: Poll): boolean {
  const isKnown = session.state === "working" && runningTool !== undefined
  return isKnown && !isDeepStrictEqual(runningTool, session.runningTool ?? null)
}
