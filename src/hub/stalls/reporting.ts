import { stallReported } from "../../contract/events/stalls.js"
import type { WriteContext } from "../team/context.js"
import type { StoredStall } from "../team/stall-state.js"
import type { Teammate } from "../team/teammate.js"
import { activeExcept } from "../work/notify.js"
import type { Check } from "./context.js"
import { decidersFor } from "./deciders.js"
import { type Case, type Diagnosis, GATHER_FOR, isFailure } from "./diagnosis.js"
import { type Stalled, sendStallNotice } from "./notices.js"

// Each stall is reported once, and a decider gets one notice of all those that are reported together.

interface Report extends Case {
  deciders: Teammate[]
  notices: number[]
}

export async function reportDue(check: Check, cases: readonly Case[], coming: readonly Diagnosis[]): Promise<void> {
  const { now } = check.tx
  const reports: Report[] = []
  for (const one of dueTogether(check, cases, coming))
    reports.push({ ...one, deciders: await decidersFor(check, one), notices: [] })
  await sendNotices(check, reports)
  for (const one of reports) {
    const { deciders, notices, diagnosis } = one
    const report = { at: now, to: deciders.map(({ id }) => id), notices }
    const listedAt = deciders.some(({ human }) => human) && !diagnosis.isListed ? now : null
    await recordReport(check, one, deciders, { report, listedAt })
  }
}

/** The stalls that are due to be reported, and those that come with them. */
function dueTogether(check: Check, cases: readonly Case[], coming: readonly Diagnosis[]): Case[] {
  const unreported = cases.filter((one) => !stalledOf(check, one).stall.report)
  const due = unreported.filter(({ diagnosis: { reportAt } }) => reportAt !== null && check.schedule.hasCome(reportAt))
  // One outage can silence several agents a second apart, so the first waits a moment for the others.
  const waitsUntil = Math.min(...due.map(({ diagnosis }) => diagnosis.reportAt ?? 0)) + GATHER_FOR
  if (due.length === 0 || coming.some(({ startsAt = 0 }) => startsAt <= waitsUntil)) return []
  return unreported.filter(({ diagnosis }) => {
    const isDueSoon = diagnosis.reportAt !== null && diagnosis.reportAt <= check.tx.now + GATHER_FOR
    // One outage hits agents at different times, so those that are still being tried join the first that is given up.
    return isDueSoon || (isFailure(diagnosis) && due.some((one) => one.diagnosis.cause === diagnosis.cause))
  })
}

/** Adds each notice to the reports that it tells of. */
async function sendNotices(change: WriteContext, reports: Report[]): Promise<void> {
  for (const decider of activeExcept(reports.flatMap(({ deciders }) => deciders))) {
    const theirs = reports.filter((report) => needsNotice(decider, report))
    if (theirs.length === 0) continue
    const stalled = theirs.map((report) => stalledOf(change, report))
    const notice = await sendStallNotice(change, decider, stalled)
    for (const { notices } of theirs) notices.push(notice)
  }
}

function needsNotice({ id, human }: Teammate, { deciders, diagnosis }: Report): boolean {
  const knowsAlready = diagnosis.informed?.includes(id) || (human && diagnosis.isListed)
  return !knowsAlready && deciders.some((decider) => decider.id === id)
}

/** The case's member as it is now, with the stall that has been stored for it. */
export function stalledOf({ roster }: WriteContext, { agent }: Case): Stalled {
  return roster.get(agent.member.id) as Stalled
}

export async function recordReport(change: WriteContext, one: Case, to: Teammate[], changes: Partial<StoredStall>) {
  const member = stalledOf(change, one)
  const about = { member: member.name, memberId: member.id, cause: member.stall.cause }
  change.tx.emit(stallReported, {}, { ...about, to: to.map(({ name }) => name) })
  await change.roster.save(change.tx, { ...member, stall: { ...member.stall, ...changes } })
}
