import { isDeepStrictEqual } from "node:util"
import { stallBegan, stallEnded } from "../../contract/events/stalls.js"
import type { WriteContext } from "../team/context.js"
import type { StoredStall } from "../team/stall-state.js"
import type { Teammate } from "../team/teammate.js"
import { type Case, type Diagnosis, isSameTrouble } from "./diagnosis.js"
import { type Stalled, takeBack } from "./notices.js"

/** Makes each member's stored stall agree with its diagnosis, and takes back the notices of those that are over. */
export async function storeStalls(change: WriteContext, cases: readonly Case[]): Promise<void> {
  const { tx, roster } = change
  const diagnoses = new Map(cases.map(({ agent, diagnosis }) => [agent.member.id, diagnosis]))
  const ended: Stalled[] = []
  for (const member of roster.all) {
    const diagnosis = diagnoses.get(member.id)
    const continued = member.stall && diagnosis && isSameTrouble(member.stall, diagnosis) ? member.stall : null
    const stall = diagnosis ? toStored(diagnosis, continued) : null
    if (isDeepStrictEqual(stall, member.stall)) continue
    await roster.save(tx, { ...member, stall })
    if (stall?.cause !== member.stall?.cause) logChange(change, member, stall)
    if (member.stall && !continued) ended.push(member as Stalled)
  }
  if (ended.length > 0) await takeBack(change, ended)
}

function logChange({ tx }: WriteContext, { id, name, stall: before }: Teammate, after: StoredStall | null): void {
  const about = { member: name, memberId: id }
  if (before) tx.emit(stallEnded, {}, { ...about, cause: before.cause })
  if (after) tx.emit(stallBegan, {}, { ...about, cause: after.cause, detail: after.detail, command: after.command })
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
