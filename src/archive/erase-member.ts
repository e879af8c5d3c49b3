import { changeCondition, conditionOf } from "../character/condition.js"
import { forgetInDigest } from "../routing/learning.js"
import { query } from "../store/query.js"
import type { Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { changeTask, loadTasks, type StoredTask } from "../work/tasks.js"
import { ERASED } from "./erase-messages.js"
import { memberErased } from "./events.schema.js"

const selectTasks = query(({ db, team }) =>
  db.selectFrom("tasks").select("number").where("team", "=", team).orderBy("number"),
)

const eraseNotes = query(({ db, team }, p: { author: number }) =>
  db
    .updateTable("task_notes")
    .set({ text: JSON.stringify(ERASED) })
    .where("team", "=", team)
    .where("author", "=", p.author)
    .returning("task"),
)

/** All that a member wrote but its messages. Returns the tasks that had words of its. */
export async function eraseOtherWords(call: Command, { id }: Teammate): Promise<Set<number>> {
  const { tx, roster, speaker } = call
  const member = roster.get(id)
  tx.emit(memberErased, { actor: speaker }, { member: member.name, memberId: id })
  const expertise = { ...member.expertise, skills: [], subjects: [] }
  await roster.save(tx, { ...member, profile: null, expertise, report: { ...member.report, activity: null } })
  await forgetInDigest(call, [], id)

  const touched = new Set((await tx.runNow(eraseNotes, { author: id })).map(({ task }) => task))
  const numbers = (await tx.all(selectTasks)).map(({ number }) => number)
  for (const task of await loadTasks(tx, numbers)) {
    // A review or a revision repeats the task that it is about.
    const isDerived = [task.reviews, task.revises].some((source) => source !== null && touched.has(source))
    const changes = { ...((task.creator === id || isDerived) && request()), ...(task.owner === id && outcomeOf(task)) }
    if (Object.keys(changes).length === 0) continue
    await changeTask(tx, task, changes)
    touched.add(task.number)
  }

  // The hub's own lines for an agent name tasks by their titles.
  for (const other of roster.all) {
    const { lastLine, lastInitiative } = await conditionOf(tx, other.id)
    if ([lastLine, lastInitiative].some((line) => line && (other.id === id || mentionsAny(line.text, touched))))
      await changeCondition(tx, other.id, { lastLine: null, lastInitiative: null })
  }
  return touched
}

function request(): Partial<StoredTask> {
  return { title: ERASED, text: ERASED, intent: null }
}

function outcomeOf({ result, block }: StoredTask): Partial<StoredTask> {
  return { ...(result !== null && { result: ERASED, data: null }), ...(block && { block: { ...block, why: ERASED } }) }
}

export function mentionsAny(text: string, tasks: ReadonlySet<number>): boolean {
  return [...text.matchAll(/(?:\b|\\n)t(\d+)\b/g)].some(([, number]) => tasks.has(Number(number)))
}
