import type { Usage, UsageReport } from "../../contract/usage.js"
import { allTokens } from "../../contract/wording/usage.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import type { Teammate } from "../team/teammate.js"
import { formatTaskId } from "../work/tasks.js"
import { GAP, MEMBER_TOTAL, NO_TOKENS, TOTALS, type Totals } from "./rows.js"

const selectByMember = query(({ selectFrom }, p: { since: number }) =>
  selectFrom("usage", "usage_by_task")
    .select(["member", ...TOTALS])
    .where("task", "=", MEMBER_TOTAL)
    .where("at", ">=", p.since)
    .groupBy("member")
    .$castTo<Totals & { member: number }>(),
)

const selectByTask = query(({ selectFrom }, p: { since: number }) =>
  selectFrom("usage", "usage_by_task")
    .select(["task", ...TOTALS])
    .where("task", ">", MEMBER_TOTAL)
    .where("at", ">=", p.since)
    .groupBy("task")
    .orderBy("task")
    .$castTo<Totals & { task: number }>(),
)

const selectOfTask = query(({ selectFrom }, p: { task: number }) =>
  selectFrom("usage", "usage_by_task")
    .select(["member", ...TOTALS])
    .where("task", "=", p.task)
    .where("task", ">", MEMBER_TOTAL)
    .groupBy("member")
    .$castTo<Totals & { member: number }>(),
)

/** Each member's share of one task. */
export async function usageOnTask({ tx, roster }: Context, task: number): Promise<Usage[]> {
  const rows = await tx.all(selectOfTask, { task })
  return biggestFirst(rows.map((totals) => toUsage(roster.get(totals.member).name, totals)))
}

/** What has been counted from the time `since` on. A `guest` sees only its own, and no tasks. */
export async function viewUsage(context: Context, since: number, guest?: Teammate): Promise<UsageReport> {
  const tasks = guest ? [] : await context.tx.all(selectByTask, { since })
  return {
    members: await usageOfMembers(context, since, guest),
    tasks: biggestFirst(tasks.map((totals) => toUsage(formatTaskId(totals.task), totals))),
  }
}

export async function usageOfMembers(context: Context, since: number, guest?: Teammate): Promise<Usage[]> {
  const counted = new Map((await context.tx.all(selectByMember, { since })).map((totals) => [totals.member, totals]))
  const members: Usage[] = []
  for (const member of guest ? [guest] : context.roster.all) {
    const totals = counted.get(member.id) ?? ((await isActiveBot(context, member, since)) && UNKNOWN)
    if (totals) members.push(toUsage(member.name, totals))
  }
  return biggestFirst(members)
}

const UNKNOWN: Totals = { ...NO_TOKENS, turns: 0, gap: GAP.unreported }

/** An agent that only makes calls may well have a model behind it, of which the hub sees nothing. */
async function isActiveBot({ tx, sessions, lastSeen }: Context, member: Teammate, since: number): Promise<boolean> {
  const seen = lastSeen.of(member)
  if (member.human || member.id <= 0 || isHosted(member) || !seen || seen.at < since) return false
  return !sessions.of(member.id) && (await sessions.everOf(tx, member.id)).length === 0
}

function toUsage(name: string, { turns, input, cached, output, gap }: Totals): Usage {
  if (gap === GAP.none) return { name, turns, input, cached, output }
  return input + cached + output > 0
    ? { name, turns, input, cached, output, isPartial: true }
    : { name, turns: turns || null, input: null, cached: null, output: null }
}

function biggestFirst(all: Usage[]): Usage[] {
  return all.sort((a, b) => (allTokens(b) ?? -1) - (allTokens(a) ?? -1) || (b.turns ?? 0) - (a.turns ?? 0))
}
