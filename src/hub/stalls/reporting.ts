import { stallReported } from "../../contract/events/stalls.js"
import type { WriteContext } from "../team/context.js"
import type { StoredStall } from "../team/stall-state.js"
import type { Teammate } from "../team/teammate.js"
import { type Agent, isMoving, isReachable } from "./agents.js"
import { decidersFor } from "./deciders.js"
import { type Diagnosis, GATHER_FOR } from "./diagnosis.js"
import { type Stalled, sendStallNotice } from "./notices.js"

// Each stall is reported once. If the agents that were told let it stand, it goes onto the humans' list, which costs
// nobody a turn.

export interface Case {
  agent: Agent
  diagnosis: Diagnosis
}

const stalledOf = ({ roster }: WriteContext, { agent }: Case) => roster.get(agent.member.id) as Stalled

async function updateStall(change: WriteContext, one: Case, changes: Partial<StoredStall>, to: Teammate[]) {
  const member = stalledOf(change, one)
  const about = { member: member.name, memberId: member.id, cause: member.stall.cause }
  change.tx.emit(stallReported, {}, { ...about, to: to.map(({ name }) => name) })
  await change.roster.save(change.tx, { ...member, stall: { ...member.stall, ...changes } })
}

/** Reports the stalls that are due, and those that come with them. Returns when the others are due. */
export async function reportDue(change: WriteContext, agents: Map<number, Agent>, cases: Case[]): Promise<number[]> {
  const { tx, roster } = change
  const unreported = cases.filter((one) => !stalledOf(change, one).stall.report)
  const due = unreported.filter(({ diagnosis: { reportAt } }) => reportAt !== null && reportAt <= tx.now)
  const joins = ({ diagnosis: { reportAt, cause } }: Case) =>
    (reportAt !== null && reportAt <= tx.now + GATHER_FOR) ||
    // One outage hits agents at different times, so those that are still being tried join the first that is given up.
    (["api_error", "rate_limit"].includes(cause) && due.some(({ diagnosis }) => diagnosis.cause === cause))
  const reported = due.length > 0 ? unreported.filter(joins) : []

  const decidersOf = new Map<Case, Teammate[]>()
  for (const one of reported) decidersOf.set(one, await decidersFor(change, agents, one.agent, one.diagnosis))
  const noticesOf = new Map<Case, number[]>()
  for (const decider of new Set([...decidersOf.values()].flat().map(({ id }) => id))) {
    const { human } = roster.get(decider)
    const theirs = reported.filter((one) => {
      const { informed = [], isListed } = one.diagnosis
      return (
        decidersOf.get(one)?.some(({ id }) => id === decider) && !informed.includes(decider) && !(human && isListed)
      )
    })
    if (theirs.length === 0) continue
    const stalled = theirs.map((one) => stalledOf(change, one))
    const notice = await sendStallNotice(change, [roster.get(decider)], stalled)
    for (const one of theirs) noticesOf.set(one, [...(noticesOf.get(one) ?? []), notice])
  }
  for (const [one, deciders] of decidersOf) {
    const report = { at: tx.now, to: deciders.map(({ id }) => id), notices: noticesOf.get(one) ?? [] }
    const listedAt = deciders.some(({ human }) => human) && !one.diagnosis.isListed ? tx.now : null
    await updateStall(change, one, { report, listedAt }, deciders)
  }
  return unreported.filter((one) => !decidersOf.has(one)).flatMap(({ diagnosis }) => diagnosis.reportAt ?? [])
}

/** Puts the stalls that agents have let stand onto the humans' list. Returns when to look again. */
export async function listIgnored(change: WriteContext, agents: Map<number, Agent>, cases: Case[]): Promise<number[]> {
  const { tx, roster } = change
  const times: number[] = []
  for (const one of cases) {
    const { report, listedAt } = stalledOf(change, one).stall
    const { isListed, reportAt, until, needsHuman } = one.diagnosis
    // A stall with a next try is waiting for the clock, which needs no decision.
    if (!report || listedAt !== null || isListed || reportAt === null || until) continue
    const deciders = report.to.flatMap((id) => agents.get(id) ?? [])
    const at = needsHuman ? tx.now : await ignoredAt(change, deciders, report.at)
    if (at === null) continue
    if (at <= tx.now) await updateStall(change, one, { listedAt: tx.now }, roster.humans)
    else times.push(at)
  }
  return times
}

/** When these deciders count as having let a stall stand. Null while an event will show that. */
async function ignoredAt(change: WriteContext, deciders: Agent[], toldAt: number): Promise<number | null> {
  const { tx, roster, settings } = change
  const able = deciders.filter((agent) => isReachable(agent) && !roster.get(agent.member.id).stall)
  let latest = able.length > 0 ? toldAt + settings.timing.nudge : tx.now
  for (const agent of able) {
    if (agent.work.asked.some(({ recipient }) => roster.get(recipient).human)) return null
    const isBusy = await isMoving(change, agent)
    if (isBusy && agent.runner !== "caller") return null
    latest = Math.max(latest, (isBusy ? tx.now : (agent.presence.idleSince ?? 0)) + settings.timing.nudge)
  }
  return latest
}
