import type { TaskCard } from "../../../contract/task-card.js"
import { isoTime } from "../../../core/clock.js"
import { oneLine } from "../../../core/text.js"
import type { Context } from "../../team/context.js"
import { viewCheck } from "../checking/stored-check.js"
import { waitingForEach } from "../dependencies.js"
import { latestNotes } from "../task-view.js"
import { formatTaskId, type StoredTask } from "../tasks.js"

const EXCERPT_LENGTH = 240

export async function viewCards(context: Context, tasks: readonly StoredTask[]): Promise<TaskCard[]> {
  const { tx, roster } = context
  const waits = await waitingForEach(tx, tasks)
  const cards: TaskCard[] = []
  for (const task of tasks) {
    const { title, state, priority, verdict } = task
    const check = viewCheck(task.check, { isChecking: state === "checking", isInList: true, isForGuest: false })
    const trouble = task.block?.why ?? (check?.obstacle && `Can't be checked, since ${check.obstacle}.`)
    const news = task.result ?? (await latestNotes(tx, task, 1))[0]?.text
    cards.push({
      id: formatTaskId(task),
      title,
      state,
      owner: task.owner === null ? null : roster.get(task.owner).name,
      priority,
      verdict,
      waitingFor: waits.get(task.number)?.map(formatTaskId) ?? [],
      finishedAt: isoTime(task.finishedAt),
      trouble: trouble ? oneLine(trouble, EXCERPT_LENGTH) : null,
      news: news ? oneLine(news, EXCERPT_LENGTH) : null,
    })
  }
  return cards
}
