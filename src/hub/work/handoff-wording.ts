import { truncate } from "../../core/text.js"
import { getRelationship } from "../character/relationships.js"
import { joinTexts, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { excerpt, quoteField, sourcesOf } from "./authorship.js"
import { dependenciesOf } from "./dependencies.js"
import { describeBlock } from "./request-message.js"
import type { Note } from "./task-view.js"
import { formatTaskId, loadTasks, type StoredTask } from "./tasks.js"

const LONGEST_REQUEST = 200
const LONGEST_NOTE = 200

/** The better the sender knows the recipient, the less it spells out. The less it trusts it, the more it proves. */
export async function formatHandoff(
  call: WriteCall,
  task: StoredTask,
  notes: readonly Note[],
  to: Teammate,
  note: { text: string; evidence?: string },
): Promise<QuotingText> {
  const lines = [
    ...(task.block ? [describeBlock(task)] : []),
    ...(await spellOut(call, task, notes, to, note.evidence)),
  ]
  return lines.length > 0 ? joinTexts([note.text.trimEnd(), ...lines], "\n") : quoting`${note.text}`
}

async function spellOut(
  call: WriteCall,
  task: StoredTask,
  notes: readonly Note[],
  to: Teammate,
  evidence: string | undefined,
): Promise<(QuotingText | string)[]> {
  const rules = call.settings.character
  if (!rules) return []
  const { familiarity, trust } = await getRelationship(call.tx, call.speaker.id, to.id, rules)
  const { noteOnly, brief, evidenceBelow } = rules.handoffs
  const lines: (QuotingText | string)[] = []
  if (familiarity <= noteOnly && task.intent !== null)
    lines.push(quoting`Intent: ${quoteField(task, "intent", task.intent)}`)
  if (familiarity <= brief) {
    const request = `${truncate(task.text, LONGEST_REQUEST).trimEnd()}${task.text.length > LONGEST_REQUEST ? "…" : ""}`
    const soFar = notes.map(({ text, of }) => quoteOf(excerpt(text, LONGEST_NOTE), of))
    lines.push(
      quoting`Request: ${quoteField(task, "text", request)}`,
      `Complexity: ${task.complexity}`,
      quoting`Done so far: ${soFar.length > 0 ? joinTexts(soFar, " ") : "nothing is noted on the task."}`,
    )
  }
  if (trust < evidenceBelow)
    lines.push(evidence?.trim() ? `Evidence: ${evidence}` : await findEvidence(call, task, notes))
  return lines
}

async function findEvidence(
  { tx }: WriteCall,
  task: StoredTask,
  notes: readonly Note[],
): Promise<QuotingText | string> {
  const earlier = await loadTasks(tx, [...dependenciesOf(task), ...(task.revises === null ? [] : [task.revises])])
  const found = [
    ...earlier.flatMap((one) =>
      one.result
        ? [
            {
              at: one.finishedAt ?? 0,
              place: `the result of ${formatTaskId(one)}`,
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
  return quoting`Evidence, from ${latest.place}: ${quoteOf(excerpt(latest.text, 2 * LONGEST_NOTE), latest.of)}`
}
