import type { Member } from "../../contract/member.js"
import { isoTime } from "../../core/clock.js"
import { query } from "../store/query.js"
import type { Context } from "./context.js"
import { viewHosted } from "./hosting.js"
import { isDown } from "./launch-state.js"
import { currentReport, type Presence, presenceOf, whyNoWake } from "./presence.js"
import { viewStall } from "./stall-state.js"
import type { Teammate } from "./teammate.js"

const selectUnread = query(({ selectFrom, each }, p: { members: number[] }) =>
  selectFrom("deliveries", "pending_in_order")
    .select((eb) => ["recipient", eb.fn.countAll<number>().as("count"), eb.fn.min("sent_at").as("oldest")])
    .where("recipient", "in", each(p.members))
    .where((eb) => eb("pending", "=", eb.lit(1)))
    .groupBy("recipient"),
)

export function shownState({ rest }: Teammate, { state }: Presence): Member["state"] {
  return rest && state !== "waiting" && state !== "retired" ? "resting" : state
}

/** `withQuote` is only for reads: the result of a write is kept for its repeats, and must hold no agent's words. */
export async function viewMembers(
  context: Context,
  members: readonly Teammate[],
  { withQuote = false } = {},
): Promise<Member[]> {
  const rows = await context.tx.all(selectUnread, { members: members.map(({ id }) => id) })
  const unread = new Map(rows.map((row) => [row.recipient, row]))
  const characterOf = await context.characters(context)
  return members.map((member) => {
    const presence = presenceOf(context, member)
    const { lastSeen, session } = presence
    const report = currentReport(context, member)
    return {
      name: member.name,
      role: member.role,
      profile: member.profile,
      skills: [...member.expertise.skills],
      subjects: [...member.expertise.subjects],
      passesTo: [...member.expertise.passesTo],
      groups: [...member.groups],
      human: member.human,
      state: shownState(member, presence),
      stall: member.stall && viewStall(member.stall, { withQuote }),
      paused: member.paused,
      down: isDown(member),
      lastSeen: isoTime(lastSeen),
      unread: unread.get(member.id)?.count ?? 0,
      oldestUnread: isoTime(unread.get(member.id)?.oldest ?? null),
      wakes: member.wakes,
      client: session?.client ?? null,
      whyNoWake: session ? whyNoWake(context, member, session) : null,
      hosted: viewHosted(member, context.tx.now),
      context: report.context,
      headroom: report.headroom,
      activity: report.activity,
      ...characterOf(member),
    }
  })
}

export async function viewMember(
  context: Context,
  member: Teammate,
  options?: { withQuote: boolean },
): Promise<Member> {
  return (await viewMembers(context, [member], options))[0] as Member
}
