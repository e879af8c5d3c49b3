import type { Pending } from "../../contract/operations/reports.js"
import { isoTime } from "../../core/clock.js"
import { HUB } from "../../core/names.js"
import { type LeftTask, unattendedTasks } from "../stalls/left-tasks.js"
import type { Context } from "../team/context.js"
import { listTasks } from "../work/tasks.js"
import { outagesOf } from "./outages.js"

/** For an item that has stalls of several causes. */
const MAX_COMMANDS = 3

/**
 * The stalls on the needs-you list. Those that went onto it together are one item. Its id is its first member's name,
 * and its `since` stays the same while members recover.
 */
export async function listedStalls(context: Context, options: { withQuotes: boolean }): Promise<Pending[]> {
  const { agents } = context.roster
  const times = [...new Set(agents.flatMap(({ stall }) => stall?.listedAt ?? []))].sort((a, b) => a - b)
  const items = times.map((at): Pending => {
    const together = agents.filter(({ stall }) => stall?.listedAt === at)
    const outages = outagesOf(context, together, options)
    const members = outages.flatMap((outage) => outage.members)
    const name = members[0] as string
    const command = [...new Set(outages.map((outage) => outage.command))].slice(0, MAX_COMMANDS).join("; ")
    const summary = outages.map(({ text }) => text).join(" ")
    return { id: name, kind: "stall", from: name, summary, since: isoTime(at), members, command }
  })
  return [...items, ...(await tasksWithNoAgent(context))]
}

/** The tasks of the item that has no members. */
export async function dueUnattended(context: Context): Promise<LeftTask[]> {
  return (await unattendedTasks(context)).filter(({ leftAt }) => leftAt <= context.tx.now)
}

async function tasksWithNoAgent(context: Context): Promise<Pending[]> {
  const due = await dueUnattended(context)
  if (!due[0]) return []
  const tasks = due.map(({ task }) => task)
  const id = listTasks([due[0].task])
  const summary = `No agent is running to take ${listTasks(tasks, 4)}.`
  const command = `earshot task show ${id}`
  return [{ id, kind: "stall", from: HUB, summary, since: isoTime(due[0].leftAt), members: [], command }]
}
