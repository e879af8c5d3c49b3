import { SECOND } from "../../core/duration.js"
import { oneLine } from "../../core/text.js"
import type { Context } from "../team/context.js"
import { blockedReason } from "../team/hosting.js"
import { isAlive, type Session } from "../team/sessions.js"
import type { Exit } from "../team/turn-state.js"
import { listTasks } from "../work/tasks.js"
import { type Agent, isAttended, isMoving } from "./agents.js"
import { type Diagnosis, GATHER_FOR, listWork } from "./diagnosis.js"
import { diagnoseClientFailure, diagnoseEngineFailure } from "./failures.js"
import { hasWork, isWaiting, workSince } from "./workloads.js"

// The stalls that one agent's own evidence shows. deadlocks.ts has those that take several agents.

/** A program that hangs up may only be between two connections. */
const RECONNECT_WITHIN = 5 * SECOND

/** The first cause that applies. One that is only due later gives way to one that holds now. */
export async function diagnose(context: Context, agent: Agent): Promise<Diagnosis | null> {
  const { member, isExcused } = agent
  if (member.paused) return dialog(agent)
  const found = [
    dialog(agent),
    isExcused ? null : ended(context, agent),
    isExcused ? null : silent(context, agent),
    (await diagnoseClientFailure(context, agent)) ?? diagnoseEngineFailure(context, agent),
    isExcused ? null : (notRun(context, agent) ?? (await stopped(context, agent))),
  ].filter((one) => one !== null)
  const startOf = ({ startsAt = 0 }: Diagnosis) => Math.max(context.tx.now, startsAt)
  return found.toSorted((a, b) => startOf(a) - startOf(b))[0] ?? null
}

function dialog({ member, presence: { session } }: Agent): Diagnosis | null {
  const common = { cause: "dialog", command: `earshot peek ${member.name}`, reportAt: null, isListed: true } as const
  if (member.turns.open?.asking.length)
    return { ...common, since: member.stall?.since ?? member.turns.latest?.beganAt ?? 0, detail: "asks for permission" }
  if (session?.state !== "waiting") return null
  const { kind, tool, text } = session.dialog ?? {}
  const detail =
    kind === "question"
      ? "has a question for the human"
      : `asks for permission${tool ? ` to use ${oneLine(tool, 60)}` : ""}`
  return { ...common, since: session.since, detail, quote: text }
}

function ended(context: Context, { member, presence, work, runner }: Agent): Diagnosis | null {
  const { tx, sessions, lastSeen } = context
  if (presence.state !== "offline" || runner === "engine") return null
  const seen = lastSeen.of(member)
  const holder = sessions.of(member.id)
  // A window that was killed has no exit on record until its session is closed. A remote one may yet reconnect.
  const killed = holder &&
    !holder.remote &&
    !isAlive(holder, tx.now) && { at: member.stall?.since ?? tx.now, wasQuit: false }
  const { exit: recorded } = member.turns
  const exit: Exit | null = killed || (recorded && (seen?.at ?? 0) <= recorded.at ? recorded : null)
  if (exit && hasWork(work)) {
    const since = Math.max(exit.at, workSince(work))
    const { expectedBy = 0, note } = exit
    return {
      cause: "ended",
      since,
      detail: `${exit.wasQuit ? "was quit" : "has ended"} with ${listWork(work)} unfinished${note ? `, and ${note}` : ""}`,
      command: `earshot restart ${member.name}`,
      reportAt: Math.max(since + GATHER_FOR, expectedBy),
    }
  }
  if (!seen?.hungUp || work.active.length === 0) return null
  const startsAt = seen.at + RECONNECT_WITHIN
  const detail = `has hung up with ${listTasks(work.active, 4)} unfinished`
  const command = `earshot task show ${listTasks(work.active.slice(0, 1))}`
  return { cause: "ended", since: seen.at, startsAt, detail, command, reportAt: startsAt }
}

function silent(context: Context, agent: Agent): Diagnosis | null {
  const { member, presence, work, runner, blockedOn } = agent
  const { session, state } = presence
  const detail = session ? describeSilence(agent, session) : describeCallersSilence(agent)
  // The engine limits the length of a turn itself.
  if (!detail || runner === "engine" || state === "waiting" || blockedOn.length > 0) return null
  const since = Math.max(presence.lastSeen ?? 0, workSince(work))
  const isKnown = member.stall?.cause === "silent" && since <= member.stall.since
  // Time in which no hub was listening proves nothing.
  const startsAt = isKnown ? 0 : Math.max(since, context.awakeSince) + context.settings.timing.silent
  const quote = session?.state === "working" ? session.runningTool?.text : null
  const command = `earshot peek ${member.name}`
  return { cause: "silent", since, startsAt, detail, quote, command, reportAt: startsAt }
}

function describeSilence({ member, work }: Agent, { state, runningTool }: Session): string | null {
  const { latest } = member.turns
  if (state === "idle") {
    const awaitsJob = latest?.ending?.hasBackgroundJob && hasWork(work) && !isWaiting(work)
    return awaitsJob ? `is still waiting for a background job, with ${listWork(work)} unfinished` : null
  }
  if (!hasWork(work) && latest?.trigger !== "mail") return null
  return runningTool
    ? `is in a long call of ${oneLine(runningTool.name, 60)}, while it works on ${listWork(work)}`
    : `has shown no sign of life while it works on ${listWork(work)}`
}

/** A caller's requests are left to their deadlines, since it has no turn that could be seen to stop. */
function describeCallersSilence({ presence, work }: Agent): string | null {
  const tasks = [...work.active, ...work.assigned]
  if (tasks.length === 0 || presence.state === "idle" || isWaiting(work)) return null
  return `has ${presence.lastSeen === null ? "never been seen" : "shown no sign of life"}, with ${listTasks(tasks, 4)} unfinished`
}

/** A hosted agent that no hub will run. What waits for trust or for its budget is on the humans' list already. */
function notRun({ tx, settings }: Context, { member, work, runner }: Agent): Diagnosis | null {
  const blocked = runner === "engine" && hasWork(work) ? blockedReason(member, tx.now) : null
  if (blocked?.code !== "no_hub" && blocked?.code !== "wake_off") return null
  const since = workSince(work)
  const startsAt = since + settings.timing.nudge
  const detail = `has ${listWork(work)} to do, but is ${blocked.why}`
  return { cause: "stopped", since, startsAt, detail, command: "earshot status", reportAt: startsAt }
}

async function stopped(context: Context, agent: Agent): Promise<Diagnosis | null> {
  const { member, presence, work, runner, whyNoWake } = agent
  const { session, idleSince } = presence
  const { latest, failure } = member.turns
  if (agent.blockedOn.length > 0) return null
  if (idleSince === undefined || failure || !hasWork(work) || (await isMoving(context, agent))) return null

  const since = Math.max(idleSince, session?.openedAt ?? 0, workSince(work))
  const later = since + context.settings.timing.nudge
  const common = { cause: "stopped", since, command: `earshot peek ${member.name}` } as const
  if (whyNoWake && (work.assigned.length > 0 || work.owed.some(({ isRead }) => !isRead))) {
    const detail = `is idle with ${listWork(work)} waiting, and can't be woken, since ${whyNoWake}`
    return { ...common, startsAt: later, detail, reportAt: later, isListed: Boolean(session?.wake?.report) }
  }

  const unanswered = session ? work.owed.filter(({ isRead }) => isRead) : []
  if (work.active.length + unanswered.length === 0 || isWaiting(work) || latest?.ending?.hasBackgroundJob) return null
  // A program may well wait for mail while it works, so it gets as long as a person does.
  const startsAt = runner === "caller" || isAttended(agent) ? later : since
  const what = listWork({ ...work, assigned: [], owed: unanswered })
  const informed = unanswered.filter(({ id }) => session?.reminders[id] === 2).map(({ asker }) => asker)
  return {
    ...common,
    startsAt,
    detail: `${runner === "caller" ? "waits for mail" : "has stopped"} with ${what} unfinished`,
    quote: session?.lastText,
    reportAt: Math.max(startsAt, since + GATHER_FOR),
    informed: work.active.length > 0 ? [] : informed,
  }
}
