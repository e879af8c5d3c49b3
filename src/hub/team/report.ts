import { memberReported } from "../../contract/events/team.js"
import type { WriteContext } from "./context.js"
import type { Report } from "./teammate.js"

/** Merges `news` into what the member last reported about itself. */
export async function recordReport({ tx, roster }: WriteContext, id: number, news: Partial<Report>): Promise<void> {
  const member = roster.get(id)
  const isNew = Object.entries(news).some(([name, value]) => member.report[name as keyof Report] !== value)
  if (!isNew) return
  await roster.save(tx, { ...member, report: { ...member.report, ...news } })
  tx.emit(memberReported, {}, { memberId: id })
}
