import type { PendingItem, pageOperations } from "../../../contract/operations/page.js"
import type { Pending } from "../../../contract/operations/reports.js"
import type { StalledAgent, TaskBrief } from "../../../contract/page-team.js"
import { whyNotRepeatable } from "../../launches/repeat-start.js"
import type { Call, Handler } from "../../team/context.js"
import { blockedReason } from "../../team/hosting.js"
import { presenceOf, whyNoWake } from "../../team/presence.js"
import { introduceQuote, type StoredStall, shortQuote, viewStall } from "../../team/stall-state.js"
import type { Teammate } from "../../team/teammate.js"
import { type StoredTask, unfinishedTasks } from "../../work/tasks.js"
import { dueUnattended } from "../stall-items.js"
import { loadOwnedTasks, viewTaskBrief } from "./member-briefs.js"

const MAX_TASKS = 3
const MAX_QUOTE = 500

export const stalledAgentHandler: Handler<typeof pageOperations.stalledAgent> = {
  run: async (call, { name }) => ({ agent: (await viewStalled(call, [name]))[0] ?? null }),
}

export async function viewStallItem(call: Call, { members = [] }: Pending): Promise<Partial<PendingItem>> {
  if (members.length > 0) return { stalled: await viewStalled(call, members) }
  const tasks = (await dueUnattended(call)).map(({ task }) => task)
  return { stalled: [], unattended: { tasks: viewFirstTasks(call, tasks), count: tasks.length } }
}

async function viewStalled(call: Call, names: readonly string[]): Promise<StalledAgent[]> {
  const tasksOf = await loadOwnedTasks(call)
  const unfinished = await unfinishedTasks(call.tx)
  const agents: StalledAgent[] = []
  for (const member of names.map((name) => call.roster.require(name))) {
    const { id, name, stall } = member
    if (!stall) continue
    const { idleTasks } = stall
    const tasks = idleTasks ? unfinished.filter(({ number }) => idleTasks.includes(number)) : tasksOf(id)
    const told = (stall.report?.to ?? []).map((to) => call.roster.get(to)).filter(({ human }) => !human)
    agents.push({
      name,
      stall: viewStall(stall, { withQuote: false }),
      quote: quoteOf(stall),
      told: told.map((one) => one.name),
      tasks: viewFirstTasks(call, tasks),
      taskCount: tasks.length,
      remedies: await remediesFor(call, member, stall),
    })
  }
  return agents
}

function quoteOf(stall: StoredStall): StalledAgent["quote"] {
  const text = shortQuote(stall, MAX_QUOTE)
  return text ? { title: stall.cause === "dialog" ? "What it asks" : introduceQuote(stall), text } : null
}

function viewFirstTasks(call: Call, tasks: readonly StoredTask[]): TaskBrief[] {
  return tasks.slice(0, MAX_TASKS).map((task) => viewTaskBrief(call, task))
}

async function remediesFor(call: Call, member: Teammate, stall: StoredStall): Promise<StalledAgent["remedies"]> {
  const { cause, command } = stall
  const remedies: StalledAgent["remedies"] = []
  if ((cause === "stopped" || cause === "deadlock") && isWokenByMail(call, member)) remedies.push("reply")
  if (command === `earshot resume ${member.name}`) remedies.push("retry")
  // A new process meets the same limit, waits in the same ring, and asks the same question.
  const mayHelp = cause !== "rate_limit" && cause !== "deadlock" && cause !== "dialog"
  if (mayHelp && !(await whyNotRepeatable(call, member))) remedies.push("restart")
  return remedies
}

function isWokenByMail(call: Call, member: Teammate): boolean {
  const { state, session } = presenceOf(call, member)
  if (state !== "idle" || blockedReason(member, call.tx.now)) return false
  return !session || !(whyNoWake(call, member, session) || session.wake?.report)
}
