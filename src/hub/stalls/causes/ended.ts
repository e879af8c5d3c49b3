import { SECOND } from "../../../core/duration.js"
import type { Context } from "../../team/context.js"
import { isAlive } from "../../team/sessions.js"
import type { Teammate } from "../../team/teammate.js"
import type { Exit } from "../../team/turn-state.js"
import { listTasks } from "../../work/tasks.js"
import type { Agent } from "../agents.js"
import { type Diagnosis, GATHER_FOR, listWork, showFirstOf } from "../diagnosis.js"
import { hasWork } from "../workloads.js"

/** A program that hangs up may only be between two connections. */
const RECONNECT_WITHIN = 5 * SECOND
/** The monitor closes a dead session much sooner than this. */
const CLOSED_WITHIN = 10 * SECOND

/** The agent has work, and its process or its connection has gone. */
export function ended(context: Context, agent: Agent): Diagnosis | null {
  if (agent.presence.state !== "offline" || agent.runner === "engine") return null
  const exit = exitOf(context, agent.member)
  return exit && hasWork(agent.work) ? exited(agent, exit) : hungUp(context, agent)
}

/** Null if something has called in the member's name since. */
function exitOf({ tx, sessions, lastSeen }: Context, member: Teammate): Exit | null {
  const session = sessions.of(member.id)
  // A window that was killed has no exit on record until its session is closed. A remote one may yet reconnect.
  if (session && !session.remote && !isAlive(session, tx.now)) {
    const at = member.stall?.cause === "ended" ? member.stall.since : tx.now
    // Only the closing shows whether it is started again, so nobody is told before that.
    return { at, wasQuit: false, expectedBy: at + CLOSED_WITHIN }
  }
  const { exit } = member.turns
  return exit && (lastSeen.of(member)?.at ?? 0) <= exit.at ? exit : null
}

function exited({ member, work, workSince }: Agent, { at, wasQuit, note, expectedBy = 0 }: Exit): Diagnosis {
  const since = Math.max(at, workSince)
  return {
    cause: "ended",
    since,
    detail: `${wasQuit ? "was quit" : "has ended"} with ${listWork(work)} unfinished${note ? `, and ${note}` : ""}`,
    command: `earshot restart ${member.name}`,
    reportAt: Math.max(since + GATHER_FOR, expectedBy),
  }
}

function hungUp({ lastSeen }: Context, { member, work: { active } }: Agent): Diagnosis | null {
  const seen = lastSeen.of(member)
  if (!seen?.hungUp || active.length === 0) return null
  const startsAt = seen.at + RECONNECT_WITHIN
  const detail = `has hung up with ${listTasks(active, 4)} unfinished`
  return { cause: "ended", since: seen.at, startsAt, detail, command: showFirstOf(active), reportAt: startsAt }
}
