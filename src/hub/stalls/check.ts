import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { unfinishedTasks } from "../work/tasks.js"
import { loadAgents } from "./agents.js"
import { type Check, Schedule } from "./context.js"
import { diagnoseTeam } from "./diagnose.js"
import { unattendedTasks } from "./left-tasks.js"
import { listIgnored } from "./listing.js"
import { recover } from "./recovery.js"
import { reportDue } from "./reporting.js"
import { storeStalls } from "./storing.js"
import { hasWork } from "./workloads.js"

// Work never stops unnoticed. One function keeps that promise, by comparing what the evidence says now with the stalls
// that are stored. It doesn't matter which change called for the check, so a missed or repeated one costs only time.
//
//   recover ──▶ diagnose ──▶ store what began, take back what ended ──▶ report ──▶ set the timer for the next step
//
// Hooks, the session monitor and the turn engine only record evidence. A check asks no client and no model, and with no
// work on the board it sets no timer.

export const STALL_TIMER = { kind: "stall", subject: 0 }

export async function checkStalls(change: WriteContext): Promise<void> {
  const { tx } = change
  const first = await beginCheck(change)
  // Recovering sends mail, after which the agents are no longer as they were.
  const check = (await recover(first)) ? await beginCheck(change) : first

  const { cases, coming } = await diagnoseTeam(check)
  await storeStalls(check, cases)
  await reportDue(check, cases, coming)
  await listIgnored(check, cases)

  await expectUnannouncedChanges(check)
  const { next } = check.schedule
  await (next === null ? cancelTimer(tx, STALL_TIMER) : setTimer(tx, STALL_TIMER, next))
}

async function beginCheck(change: WriteContext): Promise<Check> {
  return { agents: await loadAgents(change), schedule: new Schedule(change.tx.now), ...change }
}

/** No event says that a caller has gone offline, that a blocked call has ended, or that a task has found no agent. */
async function expectUnannouncedChanges(check: Check): Promise<void> {
  const { tx, settings, agents, schedule } = check
  const hasTasks = (await unfinishedTasks(tx)).length > 0
  for (const { presence, runner, work, blockedOn } of agents.values()) {
    if (hasTasks && runner === "caller" && presence.state === "working")
      schedule.checkAt((presence.lastSeen ?? 0) + settings.timing.offline)
    if (blockedOn.length > 0 && hasWork(work)) schedule.checkAt(tx.now + settings.timing.silent)
  }
  for (const { leftAt } of await unattendedTasks(check)) schedule.checkAt(leftAt)
}
