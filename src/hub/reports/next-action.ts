import { openRequests, pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { byPriority, canClaim } from "../work/board.js"
import { dependenciesOf } from "../work/dependencies.js"
import { guestTaskFilter } from "../work/guest-visibility.js"
import { decidersOf, taskLabel } from "../work/notify.js"
import { type StoredTask, unfinishedTasks } from "../work/tasks.js"

/**
 * Returns a function that suggests an agent's next action, to complete "I should …". In order: answer a request,
 * unblock a colleague, go on with its own task, help with a blocker, claim a free task. Messages are named only by id,
 * so any member may read the suggestion.
 */
export async function nextActionFinder(
  context: Context,
  guest?: Teammate,
): Promise<(member: Teammate) => Promise<string | null>> {
  const { tx, roster } = context
  const isVisible = guest ? await guestTaskFilter(context, guest) : () => true
  const tasks = (await unfinishedTasks(tx)).filter(isVisible).sort(byPriority)
  const unanswered = new Map<number, { message: number; asker: number }>()
  for (const request of await openRequests(tx)) {
    for (const { id } of pendingResponders(context, await deliveriesOf(tx, request.message)))
      if (!unanswered.has(id)) unanswered.set(id, request)
  }
  // A free task is suggested to one agent only.
  const suggested = new Set<StoredTask>()

  return async (member) => {
    const own = tasks.filter(
      ({ owner, state, readySince }) =>
        owner === member.id && (state === "active" || (state === "open" && readySince !== null)),
    )
    const request = unanswered.get(member.id)
    if (request) {
      const { id, kind } = await loadMessage(tx, request.message)
      return `answer ${roster.get(request.asker).name}'s ${kind.replace("_", " ")} ${id}`
    }
    const verb = ({ state }: StoredTask) => (state === "active" ? "finish" : "claim")
    for (const task of own) {
      const waiting = tasks.find(
        (later) => later.owner !== null && later.owner !== member.id && dependenciesOf(later).includes(task.number),
      )
      if (waiting?.owner) return `${verb(task)} ${taskLabel(task)}, which unblocks ${roster.get(waiting.owner).name}`
    }
    const [first] = [...own.filter(({ state }) => state === "active"), ...own]
    if (first) return `${verb(first)} ${taskLabel(first)}`
    const blocked = tasks.find(
      (task) =>
        task.block &&
        task.owner !== null &&
        task.owner !== member.id &&
        decidersOf(context, task, roster.get(task.owner)).includes(member),
    )
    if (blocked?.owner) return `help ${roster.get(blocked.owner).name} unblock ${taskLabel(blocked)}`
    for (const task of member.rest ? [] : tasks) {
      if (suggested.has(task) || !(await canClaim(context, member, task))) continue
      suggested.add(task)
      return `claim ${taskLabel(task)}`
    }
    return null
  }
}
