import { openRequests, pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { byPriority, canClaim } from "../work/board.js"
import { dependenciesOf } from "../work/dependencies.js"
import { guestTaskFilter } from "../work/guest-visibility.js"
import { decidersOf, taskLabel } from "../work/notify.js"
import type { StoredTask } from "../work/tasks.js"
import { unfinishedTasks } from "../work/tasks.js"

/**
 * The most useful next thing that the hub can see for each agent, as the end of "I should …". Nobody is woken for it.
 * Ids of messages say nothing of what is in them, so any member may read this.
 */
export async function initiatives(
  context: Context,
  guest?: Teammate,
): Promise<(member: Teammate) => Promise<string | null>> {
  const { tx, roster } = context
  const isOpen = guest ? await guestTaskFilter(context, guest) : () => true
  const tasks = (await unfinishedTasks(tx)).filter(isOpen).sort(byPriority)
  const owed = new Map<number, { message: number; asker: number }>()
  for (const request of await openRequests(tx)) {
    for (const { id } of pendingResponders(context, await deliveriesOf(tx, request.message)))
      if (!owed.has(id)) owed.set(id, request)
  }
  // A free task is suggested to one agent only.
  const suggested = new Set<StoredTask>()

  return async (member) => {
    const own = tasks.filter(
      ({ owner, state, readySince }) =>
        owner === member.id && (state === "active" || (state === "open" && readySince !== null)),
    )
    const request = owed.get(member.id)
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
    const stuck = tasks.find(
      (task) =>
        task.block &&
        task.owner !== null &&
        task.owner !== member.id &&
        decidersOf(context, task, roster.get(task.owner)).includes(member),
    )
    if (stuck?.owner) return `help ${roster.get(stuck.owner).name} unblock ${taskLabel(stuck)}`
    for (const task of member.rest ? [] : tasks) {
      if (suggested.has(task) || !(await canClaim(context, member, task))) continue
      suggested.add(task)
      return `claim ${taskLabel(task)}`
    }
    return null
  }
}
