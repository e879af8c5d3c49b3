import { taskId } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import type { Stage } from "../mail/draft.js"
import { query } from "../store/query.js"
import type { Call, Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { dependenciesOf } from "./dependencies.js"
import { loadTasks, noSuchTask, type StoredTask, unfinishedTasks } from "./tasks.js"

// A task is as private as the mail that assigns it.

const selectReferred = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("task_readers").select("task").where("member", "=", p.member),
)

/** A guest sees the tasks that it owns or added, their dependencies, tasks that it was sent a ref to, and free ones. */
export async function guestTaskFilter({ tx }: Context, guest: Teammate): Promise<(task: StoredTask) => boolean> {
  const own = (await unfinishedTasks(tx)).filter(({ owner }) => owner === guest.id)
  const referred = (await tx.all(selectReferred, { member: guest.id })).map(({ task }) => task)
  const shown = new Set([...referred, ...own.flatMap(dependenciesOf)])
  return ({ number, owner, creator, state }) =>
    owner === guest.id || creator === guest.id || shown.has(number) || (owner === null && state === "open")
}

/** A task that the calling guest may not see gets the same error as one that doesn't exist. */
export async function requireVisibleTasks(call: Call, ...given: (number | undefined)[]): Promise<StoredTask[]> {
  const numbers = given.filter((number) => number !== undefined)
  if (numbers.length === 0) return []
  const tasks = (await loadTasks(call.tx, numbers)).filter(await guestTaskFilter(call, call.speaker))
  const missing = numbers.find((number) => !tasks.some((task) => task.number === number))
  if (missing === undefined) return tasks
  throw noSuchTask(missing)
}

/** Removes the guests who can't see a task from the hub's announcements about it, such as who owns it. */
export const hideTasksFromGuests: Stage = async (draft, context) => {
  const { via, kind, mode, content, recipients } = draft
  if (via !== "hub" || kind !== "heads_up" || mode !== "quiet" || content.ref?.type !== "task") return
  const [task] = await loadTasks(context.tx, [taskId.parse(content.ref.value)])
  for (const { member } of [...recipients.values()]) {
    if (!task || !(await isGuest(context.tx, member)) || (await guestTaskFilter(context, member))(task)) continue
    recipients.delete(member.id)
    draft.audience = draft.audience.filter((target) => target !== member.id)
  }
  if (recipients.size === 0) throw new EarshotError("forbidden", "it would reach only guests, who can't see the task.")
}
