import { truncate } from "../../core/text.js"
import { getRelationship } from "../character/relationships.js"
import { joinTexts, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import type { Context, WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { describeBlock, excerpt, quoteField, sourcesOf } from "./authorship.js"
import { codeBriefing } from "./code/telling.js"
import { dependenciesOf } from "./dependencies.js"
import type { Note } from "./task-view.js"
import { formatTaskId, loadTasks, type StoredTask } from "./tasks.js"

const MAX_REQUEST_LENGTH = 200
const MAX_NOTE_LENGTH = 200

/** The text of a handoff. Low familiarity with the recipient adds details, and low trust adds evidence. */
export async function formatHandoff(
  call: WriteCall,
  task: StoredTask,
  notes: readonly Note[],
  to: Teammate,
  { text, evidence }: { text: string; evidence?: string },
): Promise<QuotingText> {
  const lines: (QuotingText | string)[] = task.block ? [describeBlock(task)] : []
  const rules = call.settings.character
  if (rules) {
    const { familiarity, trust } = await getRelationship(call.tx, call.speaker.id, to.id, rules)
    const { noteOnly, brief, evidenceBelow } = rules.handoffs
    if (familiarity <= noteOnly && task.intent !== null)
      lines.push(quoting`Intent: ${quoteField(task, "intent", task.intent)}`)
    if (familiarity <= brief) lines.push(...describeProgress(task, notes))
    if (trust < evidenceBelow)
      lines.push(evidence?.trim() ? `Evidence: ${evidence}` : await findEvidence(call, task, notes))
  }
  const code = await codeBriefing(call, task, to)
  if (code) lines.push(code)
  return joinTexts([lines.length > 0 ? text.trimEnd() : text, ...lines], "\n")
}

function describeProgress(task: StoredTask, notes: readonly Note[]): QuotingText[] {
  const request = `${truncate(task.text, MAX_REQUEST_LENGTH).trimEnd()}${task.text.length > MAX_REQUEST_LENGTH ? "…" : ""}`
  const soFar = notes.map(({ text, of }) => quoteOf(excerpt(text, MAX_NOTE_LENGTH), of))
  return [
    quoting`Request: ${quoteField(task, "text", request)}`,
    quoting`Complexity: ${task.complexity}`,
    quoting`Done so far: ${soFar.length > 0 ? joinTexts(soFar, " ") : "nothing is noted on the task."}`,
  ]
}

/** The latest of the task's notes and the results of the tasks that it builds on. */
async function findEvidence({ tx }: Context, task: StoredTask, notes: readonly Note[]): Promise<QuotingText | string> {
  const earlier = await loadTasks(tx, [...dependenciesOf(task), ...(task.revises === null ? [] : [task.revises])])
  const results = earlier.flatMap((one) => {
    const place = `the result of ${formatTaskId(one)}`
    return one.result ? { at: one.finishedAt ?? 0, place, text: one.result, of: sourcesOf(one, "result") } : []
  })
  const found = [...results, ...notes.map((note) => ({ ...note, place: "the latest note" }))]
  const latest = found.sort((a, b) => a.at - b.at).at(-1)
  if (!latest) return "Evidence: none."
  return quoting`Evidence, from ${latest.place}: ${quoteOf(excerpt(latest.text, 2 * MAX_NOTE_LENGTH), latest.of)}`
}
