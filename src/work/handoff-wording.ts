import { regardFor } from "../character/relationships.js"
import { cut } from "../core/text.js"
import type { Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { comesAfter } from "./dependencies.js"
import type { Task } from "./task.schema.js"
import type { StoredTask } from "./tasks.js"
import { idOf, loadTasks } from "./tasks.js"
import { excerpt } from "./telling.js"

const LONGEST_REQUEST = 200
const LONGEST_NOTE = 200

/** The better the sender knows the recipient, the less it spells out. The less it trusts it, the more it proves. */
export async function wordHandoff(
  call: Command,
  task: StoredTask,
  view: Task,
  to: Teammate,
  note: { text: string; evidence?: string },
): Promise<string> {
  const rules = call.settings.character
  if (!rules) return note.text
  const { familiarity, trust } = await regardFor(call.tx, call.speaker.id, to.id, rules)
  const { noteOnly, brief, evidenceBelow } = rules.handoffs
  const soFar = view.progress.map(({ text }) => excerpt(text, LONGEST_NOTE)).join(" ")
  const lines = [
    familiarity <= noteOnly && task.intent !== null && `Intent: ${task.intent}`,
    ...(familiarity <= brief
      ? [
          `Request: ${cut(task.text, LONGEST_REQUEST).trimEnd()}${task.text.length > LONGEST_REQUEST ? "…" : ""}`,
          `Complexity: ${task.complexity}`,
          `Done so far: ${soFar || "nothing is noted on the task."}`,
        ]
      : []),
    trust < evidenceBelow && (await describeEvidence(call, task, view, note.evidence)),
  ].filter(Boolean)
  return lines.length > 0 ? `${note.text.trimEnd()}\n${lines.join("\n")}` : note.text
}

async function describeEvidence(
  { tx }: Command,
  task: StoredTask,
  { progress }: Task,
  given: string | undefined,
): Promise<string> {
  if (given?.trim()) return `Evidence: ${given}`
  const earlier = await loadTasks(tx, [...comesAfter(task), ...(task.revises === null ? [] : [task.revises])])
  const found = [
    ...earlier.flatMap((one) =>
      one.result ? [{ at: one.finishedAt ?? 0, source: `the result of ${idOf(one)}`, text: one.result }] : [],
    ),
    ...progress.map(({ at, text }) => ({ at: Date.parse(at), source: "the latest note", text })),
  ]
  const latest = found.sort((a, b) => a.at - b.at).at(-1)
  return latest ? `Evidence, from ${latest.source}: ${excerpt(latest.text, 2 * LONGEST_NOTE)}` : "Evidence: none."
}
