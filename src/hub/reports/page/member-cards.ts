import type { pageOperations } from "../../../contract/operations/page.js"
import type { MemberBrief, MemberCard } from "../../../contract/page-team.js"
import { query } from "../../store/query.js"
import type { Call, Handler } from "../../team/context.js"
import { viewMembers } from "../../team/member-view.js"
import type { Teammate } from "../../team/teammate.js"
import { lastWorkplaceOf } from "../../team/workplaces.js"
import { GAP, MEMBER_TOTAL, TOTALS, type Totals } from "../../usage/rows.js"
import { loadOwnedTasks, viewTaskBrief } from "./member-briefs.js"

const MAX_FEATURED = 6
/** A list that is only slightly too long is shown whole. */
const MAX_WHOLE = 8
const STATES_BY_INTEREST: MemberBrief["state"][] = ["waiting", "working", "resting", "idle", "offline"]

export const memberCardsHandler: Handler<typeof pageOperations.memberCards> = {
  prepare: ({ pollClients }) => pollClients(),
  run: async (call) => ({ cards: await viewCards(call, call.roster.all) }),
}

export function mostInNeedOfALook(members: readonly MemberBrief[]): MemberBrief[] {
  const agents = members.filter(({ human, state }) => !human && state !== "retired")
  const rank = ({ state, stall, paused, active, assigned }: MemberBrief) => {
    if (stall) return -2
    const holdsUpWork = active + assigned > 0 && (paused || state === "offline" || state === "resting")
    return holdsUpWork ? -1 : STATES_BY_INTEREST.indexOf(state)
  }
  return agents.length > MAX_WHOLE ? agents.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_FEATURED) : agents
}

const selectSpent = query(({ selectFrom, each }, p: { members: number[] }) =>
  selectFrom("usage")
    .select(["member", ...TOTALS])
    .where("member", "in", each(p.members))
    .where("task", "=", MEMBER_TOTAL)
    .groupBy("member")
    .$castTo<Totals & { member: number }>(),
)

/** The tokens are those counted so far. Unlike `usage`, this reads no client's records. */
export async function viewCards(call: Call, members: readonly Teammate[]): Promise<MemberCard[]> {
  const rows = await call.tx.all(selectSpent, { members: members.map(({ id }) => id) })
  const spent = new Map(rows.map((row) => [row.member, row]))
  const tasksOf = await loadOwnedTasks(call)
  const cards: MemberCard[] = []
  for (const view of await viewMembers(call, members, { withQuote: true })) {
    const { id } = call.roster.require(view.name)
    const tasks = tasksOf(id)
    const [first] = tasks
    cards.push({
      ...view,
      task: first ? viewTaskBrief(call, first) : null,
      taskCount: tasks.length,
      branch: (await lastWorkplaceOf(call, id))?.branch ?? null,
      tokens: viewTokens(spent.get(id)),
    })
  }
  return cards
}

function viewTokens(totals: Totals | undefined): MemberCard["tokens"] {
  const count = totals ? totals.input + totals.cached + totals.output : 0
  return totals && count > 0 ? { count, isPartial: totals.gap !== GAP.none } : null
}
