import { memberCameBack, restBegan, restEnded } from "../../contract/events/character.js"
import type { CharacterSettings } from "../../contract/settings/character.js"
import { formatDuration, MINUTE } from "../../core/duration.js"
import type { WriteContext } from "../team/context.js"
import { currentReport } from "../team/presence.js"
import type { Rest, Teammate } from "../team/teammate.js"
import { bufferOf, whyUnavailable } from "./buffers.js"
import { conditionOf } from "./condition.js"
import { idleTimeUntil, isRateLimited } from "./needs.js"
import { describeCap, sendStatusLine } from "./status-lines.js"

//   awake ── energy falls too low, or `rest` ──▶ resting ── rested, the limit resets, or `rest --end` ──▶ awake
//
// Callers update the agent's needs first, since time counts differently during a rest.

/** When the rest will end. Null if that isn't known. */
async function expectedReturn(
  context: WriteContext,
  member: Teammate,
  { since, cause }: Pick<Rest, "since" | "cause">,
  rules: CharacterSettings,
): Promise<number | null> {
  const { tx } = context
  const report = currentReport(context, member)
  const limitEnds = isRateLimited(report, rules) ? report.headroomUntil : tx.now
  if (cause === "limit" || limitEnds === null) return limitEnds
  // A full context window doesn't empty by waiting, so the energy cap doesn't count here.
  const { needs } = await conditionOf(tx, member.id)
  const recovery = idleTimeUntil(needs, rules, ({ energy }) => energy >= rules.rest.until)
  return recovery === null ? null : Math.max(since + rules.rest.atLeast, tx.now + recovery, limitEnds)
}

export async function beginRest(
  context: WriteContext,
  member: Teammate,
  buffer: Teammate,
  cause: Rest["cause"],
  rules: CharacterSettings,
  actor?: Teammate,
): Promise<void> {
  const { tx, roster } = context
  const until = await expectedReturn(context, member, { since: tx.now, cause }, rules)
  const rest = { since: tx.now, until, cause, tasks: [], requests: 0, askers: [] }
  const resting = await roster.save(tx, { ...member, rest })
  tx.emit(restBegan, { actor }, { member: member.name, buffer: buffer.name, cause })

  const report = currentReport(context, member)
  const unknown = isRateLimited(report, rules) ? "when my rate limit resets" : "when you end my rest"
  const when = until === null ? unknown : `in about ${formatDuration(Math.max(MINUTE, until - tx.now))}`
  const gap = whyUnavailable(context, buffer)
  const more = [cause === "limit" && describeCap(report, 1, rules), gap && `For now ${gap}, so work still comes to me.`]
  await sendStatusLine(context, resting, "rest", { return: when, buffer: buffer.name }, more.filter(Boolean).join(" "))
}

/** Ends the member's rest if it is over, and otherwise updates its expected end. */
export async function updateRest(context: WriteContext, member: Teammate, rules: CharacterSettings): Promise<void> {
  const { tx, roster } = context
  const { rest } = member
  if (!rest) return
  const until = await expectedReturn(context, member, rest, rules)
  if ((until !== null && until <= tx.now) || !bufferOf(context, member)) await endRest(context, member)
  else if (until !== rest.until) await roster.save(tx, { ...member, rest: { ...rest, until } })
}

export async function endRest({ tx, roster }: WriteContext, member: Teammate, actor?: Teammate): Promise<void> {
  if (!member.rest) return
  const { since, tasks, requests, askers } = member.rest
  await roster.save(tx, { ...member, rest: null })
  tx.emit(restEnded, { actor }, { member: member.name })
  tx.emit(memberCameBack, {}, { memberId: member.id, restedSince: since, tasks, requests, askers })
}
