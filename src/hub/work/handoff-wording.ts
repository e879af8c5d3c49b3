import { cut } from "../../core/text.js"
import { regardFor } from "../character/relationships.js"
import { joined, quoteOf, type Wording, worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { excerpt, quoteField, sourcesOf } from "./authorship.js"
import { comesAfter } from "./dependencies.js"
import { describeBlock } from "./request-message.js"
import type { Note } from "./task-view.js"
import type { StoredTask } from "./tasks.js"
import { idOf, loadTasks } from "./tasks.js"

const LONGEST_REQUEST = 200
const LONGEST_NOTE = 200

/** The better the sender knows the recipient, the less it spells out. The less it trusts it, the more it proves. */
export async function wordHandoff(
  call: Command,
  task: StoredTask,
  notes: readonly Note[],
  to: Teammate,
  note: { text: string; evidence?: string },
): Promise<Wording> {
  const lines = [
    ...(task.block ? [describeBlock(task)] : []),
    ...(await spellOut(call, task, notes, to, note.evidence)),
  ]
  return lines.length > 0 ? joined([note.text.trimEnd(), ...lines], "\n") : worded`${note.text}`
}

async function spellOut(
  call: Command,
  task: StoredTask,
  notes: readonly Note[],
  to: Teammate,
  evidence: string | undefined,
): Promise<(Wording | string)[]> {
  const rules = call.settings.character
  if (!rules) return []
  const { familiarity, trust } = await regardFor(call.tx, call.speaker.id, to.id, rules)
  const { noteOnly, brief, evidenceBelow } = rules.handoffs
  const lines: (Wording | string)[] = []
  if (familiarity <= noteOnly && task.intent !== null)
    lines.push(worded`Intent: ${quoteField(task, "intent", task.intent)}`)
  if (familiarity <= brief) {
    const request = `${cut(task.text, LONGEST_REQUEST).trimEnd()}${task.text.length > LONGEST_REQUEST ? "…" : ""}`
    const soFar = notes.map(({ text, of }) => quoteOf(excerpt(text, LONGEST_NOTE), of))
    lines.push(
      worded`Request: ${quoteField(task, "text", request)}`,
      `Complexity: ${task.complexity}`,
      worded`Done so far: ${soFar.length > 0 ? joined(soFar, " ") : "nothing is noted on the task."}`,
    )
  }
  if (trust < evidenceBelow)
    lines.push(evidence?.trim() ? `Evidence: ${evidence}` : await findEvidence(call, task, notes))
  return lines
}

async function findEvidence({ tx }: Command, task: StoredTask, notes: readonly Note[]): Promise<Wording | string> {
  const earlier = await loadTasks(tx, [...comesAfter(task), ...(task.revises === null ? [] : [task.revises])])
  const found = [
    ...earlier.flatMap((one) =>
      one.result
        ? [
            {
              at: one.finishedAt ?? 0,
              place: `the result of ${idOf(one)}`,
              text: one.result,
              of: sourcesOf(one, "result"),
            },
          ]
        : [],
    ),
    ...notes.map((note) => ({ ...note, place: "the latest note" })),
  ]
  const latest = found.sort((a, b) => a.at - b.at).at(-1)
  if (!latest) return "Evidence: none."
  return worded`Evidence, from ${latest.place}: ${quoteOf(excerpt(latest.text, 2 * LONGEST_NOTE), latest.of)}`
}
