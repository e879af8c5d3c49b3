import type { Input } from "../../../src/contract/operations.js"
import { printable } from "../../../src/core/text.js"
import type { Task } from "../../api/types.js"
import { useDraft } from "../../hooks/use-draft.js"
import type { Fields } from "./task-fields.js"

// An edit holds only the fields that the user has touched, each with what it was then. The others follow the task, so
// two people can change different fields at once, and only a field that both have changed needs a decision.

export type Field = keyof Fields

const NO_EDIT: { mine: Partial<Fields>; was: Partial<Fields> } = { mine: {}, was: {} }

/** Marks that reorder text are spelt out, as everywhere, so that a field that is edited says what the user saw. */
function shown(text: string): string {
  return printable(text.replace(/\r\n?/g, "\n"))
}

function fieldsOf({ title, text, owner, priority, complexity, intent, after }: Task): Fields {
  return {
    title: shown(title),
    text: text === title ? "" : shown(text),
    owner: owner ?? "",
    priority,
    complexity,
    intent: shown(intent ?? ""),
    after,
  }
}

/** As far as the hub would tell them apart. */
function isSame(field: Field, a: Partial<Fields>, b: Partial<Fields>): boolean {
  const comparable = ({ [field]: value = "" }: Partial<Fields>) => {
    if (Array.isArray(value)) return value.toSorted().join()
    const line = field === "text" ? value : value.trim().replace(/\s+/g, " ")
    return field === "intent" ? line.toLowerCase() : line
  }
  return comparable(a) === comparable(b)
}

function pick<Source extends object>(source: Source, fields: readonly (keyof Source)[]): Partial<Source> {
  return Object.fromEntries(fields.map((field) => [field, source[field]])) as Partial<Source>
}

export function useTaskEdit(task: Task) {
  const draft = useDraft(`edit ${task.id}`, NO_EDIT)
  const { mine, was } = draft.value
  const theirs = fieldsOf(task)
  const value = { ...theirs, ...mine }
  const touched = Object.keys(mine) as Field[]
  const changed = touched.filter((field) => !isSame(field, mine, theirs))
  const keepOnly = (fields: Field[]) => draft.set({ mine: pick(mine, fields), was: pick(was, fields) })
  return {
    draft,
    value,
    theirs,
    changed,
    conflicts: changed.filter((field) => !isSame(field, was, theirs)),
    set(changes: Partial<Fields>) {
      // A field that shows the task's own value is edited from there.
      const fresh = (Object.keys(changes) as Field[]).filter((field) => isSame(field, value, theirs))
      const next = { mine: { ...mine, ...changes }, was: { ...was, ...pick(theirs, fresh) } }
      // One that is put back as it is follows the task again.
      const kept = (Object.keys(next.mine) as Field[]).filter(
        (field) => String(next.mine[field]) !== String(theirs[field]),
      )
      draft.set({ mine: pick(next.mine, kept), was: pick(next.was, kept) })
    },
    /** What was typed while the answer was on its way stays, as an edit of the saved task. */
    markSaved(saved: Task) {
      const latest = draft.read().mine
      const typed = (Object.keys(latest) as Field[]).filter((field) => !isSame(field, latest, mine))
      draft.set({ mine: pick(latest, typed), was: pick(fieldsOf(saved), typed) })
    },
    keepMine: (field: Field) => draft.set({ was: { ...was, ...pick(theirs, [field]) } }),
    takeTheirs: (field: Field) => keepOnly(touched.filter((other) => other !== field)),
    input: (): Input<"editTask"> => ({
      id: task.id,
      ...pick({ ...value, text: value.text.trim() ? value.text : value.title }, changed),
      was: pick(task, changed),
    }),
  }
}
