import type { TaskAsRead } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import type { Context } from "../team/context.js"
import type { Editable } from "./board.js"
import { formatTaskId, type StoredTask } from "./tasks.js"

type Field = keyof TaskAsRead

const NAMES: Record<Field, string> = {
  title: "title",
  text: "request",
  owner: "owner",
  after: "dependencies",
  priority: "priority",
  complexity: "complexity",
  intent: "intent",
}

/** Refuses an edit of a field that has been changed to something else since the editor read it. Other fields may differ. */
export function requireUnchanged(
  { roster }: Context,
  task: StoredTask,
  edits: Editable & { owner?: string },
  was: TaskAsRead,
): void {
  const comparable = (field: Field, value: TaskAsRead[Field] | StoredTask[Field]) => {
    if (field === "owner" && typeof value === "string" && value) return String(roster.findByAnyName(value)?.id)
    return String(Array.isArray(value) ? [...new Set(value)].sort() : (value ?? ""))
  }
  const changed = (Object.keys(NAMES) as Field[]).filter((field) => {
    if (edits[field] === undefined || was[field] === undefined) return false
    return [was[field], edits[field]].every((value) => comparable(field, value) !== comparable(field, task[field]))
  })
  if (changed.length === 0) return
  throw new EarshotError(
    "conflict",
    `the ${listed(changed.map((field) => NAMES[field]))} of ${formatTaskId(task)} changed after you read it, so nothing was edited.`,
    "Read it again, and edit what it says now.",
  )
}
