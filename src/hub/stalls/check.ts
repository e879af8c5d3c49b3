import { isDeepStrictEqual } from "node:util"
import { stallBegan, stallEnded } from "../../contract/events/stalls.js"
import { SECOND } from "../../core/duration.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import type { StoredStall } from "../team/stall-state.js"
import { unfinishedTasks } from "../work/tasks.js"
import { type Agent, loadAgents } from "./agents.js"
import { diagnose } from "./diagnose.js"
import type { Diagnosis } from "./diagnosis.js"
import { type Stalled, takeBack } from "./notices.js"
import { recover } from "./recovery.js"
import { listIgnored, reportDue } from "./reporting.js"
import { findRings } from "./rings.js"
import { findStandstill, unattendedTasks } from "./standstill.js"
import { hasWork } from "./workloads.js"

// Work never stops unnoticed. One function keeps that promise, by comparing what the evidence says now with the stalls
// that are stored. It doesn't matter which change called for the check, so a missed or repeated one costs only time.
//
//   recover ──▶ diagnose ──▶ store what began, take back what ended ──▶ report ──▶ set the timer for the next step
//
// Hooks, the session monitor and the turn engine only record evidence. A check asks no client and no model, and with no
// work on the board it sets no timer.

export const STALL_TIMER = { kind: "stall", subject: 0 }

/** How often to look at a ring that closes as soon as a program in it blocks. */
const POLL_RING = 3 * SECOND

export async function checkStalls(change: WriteContext): Promise<void> {
  const { tx } = change
  let agents = await loadAgents(change)
  let hasRecovered = false
  for (const agent of agents.values()) if (await recover(change, agent)) hasRecovered = true
  if (hasRecovered) agents = await loadAgents(change)

  const { diagnoses, times } = await diagnoseAll(change, agents)
  const current = new Map([...diagnoses].filter(([, { startsAt = 0 }]) => startsAt <= tx.now))
  await storeStalls(change, current)

  const cases = [...current].map(([id, diagnosis]) => ({ agent: agents.get(id) as Agent, diagnosis }))
  times.push(...(await reportDue(change, agents, cases)), ...(await listIgnored(change, agents, cases)))
  const next = Math.min(...times.filter((time) => time > tx.now))
  await (Number.isFinite(next) ? setTimer(tx, STALL_TIMER, next) : cancelTimer(tx, STALL_TIMER))
}

/** `times` are those at which a diagnosis may change by the clock alone. */
async function diagnoseAll(change: WriteContext, agents: Map<number, Agent>) {
  const { tx, settings } = change
  const diagnoses = new Map<number, Diagnosis>()
  const times: number[] = []
  const hasTasks = (await unfinishedTasks(tx)).length > 0
  for (const [id, agent] of agents) {
    const { presence, runner, work } = agent
    const diagnosis = await diagnose(change, agent)
    if (diagnosis) diagnoses.set(id, diagnosis)
    if (diagnosis) times.push(diagnosis.until ?? 0)
    // No event says that a caller has gone offline, or that a blocked call has ended.
    if (hasTasks && runner === "caller" && presence.state === "working")
      times.push((presence.lastSeen ?? 0) + settings.timing.offline)
    if (agent.blockedOn.length > 0 && hasWork(work)) times.push(tx.now + settings.timing.silent)
  }

  const { rings, mayClose } = await findRings(change, agents)
  for (const [id, ring] of rings) {
    const own = diagnoses.get(id)
    if (own) times.push(own.startsAt ?? 0)
    if (!own || own.cause === "stopped" || (own.startsAt ?? 0) > tx.now) diagnoses.set(id, ring)
  }
  if (mayClose) times.push(tx.now + POLL_RING)

  const starts = [...diagnoses.values()].map(({ startsAt = 0 }) => startsAt)
  for (const [id, standstill] of await findStandstill(change, agents, diagnoses)) {
    diagnoses.set(id, standstill)
    starts.push(standstill.startsAt ?? 0)
  }
  return { diagnoses, times: [...times, ...starts, (await unattendedTasks(change)).nextAt ?? 0] }
}

async function storeStalls(change: WriteContext, current: Map<number, Diagnosis>): Promise<void> {
  const { tx, roster } = change
  const ended: Stalled[] = []
  for (const member of roster.all) {
    const diagnosis = current.get(member.id)
    const kept = member.stall?.cause === diagnosis?.cause ? member.stall : null
    const stall = diagnosis ? toStored(diagnosis, kept) : null
    if (isDeepStrictEqual(stall, member.stall)) continue
    await roster.save(tx, { ...member, stall })
    const about = { member: member.name, memberId: member.id }
    if (member.stall && !kept) {
      ended.push(member as Stalled)
      tx.emit(stallEnded, {}, { ...about, cause: member.stall.cause })
    }
    if (stall && !kept)
      tx.emit(stallBegan, {}, { ...about, cause: stall.cause, detail: stall.detail, command: stall.command })
  }
  if (ended.length > 0) await takeBack(change, ended, (member) => !current.has(member))
}

function toStored(diagnosis: Diagnosis, earlier: StoredStall | null): StoredStall {
  const { cause, since, until, detail, quote, command, idleTasks } = diagnosis
  return {
    cause,
    since: earlier?.since ?? since,
    until: until ?? null,
    detail,
    quote: quote || null,
    command,
    ...(idleTasks && { idleTasks }),
    report: earlier?.report ?? null,
    listedAt: earlier?.listedAt ?? null,
  }
}
