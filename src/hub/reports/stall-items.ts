import type { Pending } from "../../contract/operations/reports.js"
import { describeStall } from "../../contract/wording/stall.js"
import { isoTime } from "../../core/clock.js"
import { HUB } from "../../core/names.js"
import type { Stalled } from "../stalls/notices.js"
import { unattendedTasks } from "../stalls/standstill.js"
import type { Context } from "../team/context.js"
import { viewStall } from "../team/stall-state.js"
import { listTasks } from "../work/tasks.js"

/** The stalls on the needs-you list. Those that went onto it together are one item, with the first one's name as id. */
export async function listedStalls(context: Context): Promise<Pending[]> {
  const { tx, roster } = context
  const groups = new Map<number, Stalled[]>()
  for (const member of roster.agents) {
    const at = member.stall?.listedAt
    if (at) groups.set(at, [...(groups.get(at) ?? []), member as Stalled])
  }
  const items = [...groups].map(([at, members]) => {
    const [{ name }] = members as [Stalled]
    const sentences = members.map((one) => describeStall(one.name, viewStall(one.stall, { withQuote: false }), tx.now))
    return { id: name, kind: "stall", from: name, summary: sentences.join(" "), since: isoTime(at) }
  })

  const { due } = await unattendedTasks(context)
  if (!due[0]) return items
  const tasks = due.map(({ task }) => task)
  const summary = `No agent is running to take ${listTasks(tasks, 4)}.`
  return [...items, { id: listTasks([due[0].task]), kind: "stall", from: HUB, summary, since: isoTime(due[0].since) }]
}
