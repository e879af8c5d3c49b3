import type { MemberBrief, TaskBrief, TaskCounts } from "../../../contract/page-team.js"
import type { Context } from "../../team/context.js"
import { isDown } from "../../team/launch-state.js"
import { shownState } from "../../team/member-view.js"
import { presenceOf } from "../../team/presence.js"
import { viewStall } from "../../team/stall-state.js"
import { formatTaskId, type StoredTask, unfinishedTasks } from "../../work/tasks.js"

const canStart = ({ state, readySince }: StoredTask) => state === "open" && readySince !== null
const urgency = (task: StoredTask) => ["active", "checking", "blocked", "ready", "open"].indexOf(stageOf(task))
const stageOf = (task: StoredTask) => (canStart(task) ? "ready" : task.state)

/** Gives a member's unfinished tasks, those that are under way first. */
export async function loadOwnedTasks({ tx }: Context): Promise<(member: number) => StoredTask[]> {
  const byOwner = new Map<number | null, StoredTask[]>()
  for (const task of await unfinishedTasks(tx)) {
    if (!byOwner.has(task.owner)) byOwner.set(task.owner, [])
    byOwner.get(task.owner)?.push(task)
  }
  return (member) => byOwner.get(member)?.sort((a, b) => urgency(a) - urgency(b)) ?? []
}

/** Every member. This is read every few seconds, so it uses only what the hub has cached. */
export async function viewBriefs(context: Context): Promise<MemberBrief[]> {
  const characterOf = await context.characters(context)
  const tasksOf = await loadOwnedTasks(context)
  return context.roster.all.map((member) => {
    const { name, role, human, paused, stall } = member
    const { rest, buffer } = characterOf(member)
    const tasks = tasksOf(member.id)
    return {
      name,
      formerNames: [...member.formerNames],
      role,
      groups: [...member.groups],
      human,
      state: shownState(member, presenceOf(context, member)),
      stall: stall && viewStall(stall, { withQuote: false }),
      paused,
      down: isDown(member),
      rest,
      buffer,
      active: tasks.filter(({ state }) => state === "active").length,
      assigned: tasks.filter(canStart).length,
    }
  })
}

export function viewTaskBrief({ roster }: Context, task: StoredTask): TaskBrief {
  const { title, state, owner } = task
  return { id: formatTaskId(task), title, state, owner: owner === null ? null : roster.get(owner).name }
}

export async function countTasks({ tx }: Context): Promise<TaskCounts> {
  const tasks = await unfinishedTasks(tx)
  return {
    unowned: tasks.filter((task) => task.owner === null && canStart(task)).length,
    checking: tasks.filter(({ state }) => state === "checking").length,
    blocked: tasks.filter(({ state }) => state === "blocked").length,
    unfinished: tasks.length,
  }
}
