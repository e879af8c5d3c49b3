import type { Quote, QuoteSource } from "../../contract/quote.js"
import { taskId } from "../../contract/task.js"
import { contentOf, type StoredMessage } from "../mail/messages.js"
import type { Roster } from "../team/roster.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import type { TaskLog } from "./task-log.js"

// Format 10 recorded no quotes. For the messages that the hub worded then, quotes are inferred from the log and from
// the hub's fixed wording. To be safe, a message that may quote someone counts as one quote in full.

/** The lines that the hub added to a handoff's note. */
const HANDOFF_DETAILS = /\n(?:Intent: |Request: |Evidence, from )/

export function inferQuotes(roster: Roster, log: TaskLog, message: StoredMessage): Quote[] {
  const { text, ref } = contentOf(message)
  const task = ref?.type === "task" ? taskId.safeParse(ref.value).data : undefined
  if (task !== undefined && log.isHandoff(task, message.seq)) return inferForHandoff(log, message, task)
  if (message.via !== "hub") return []
  const before = message.seq
  const of =
    task === undefined
      ? [...writersNamedIn(log, text, before), ...quotedMembers(roster, message, text)]
      : log.writersOf(task, { before, withNotes: false })
  return [{ of, path: [] }]
}

function inferForHandoff(log: TaskLog, message: StoredMessage, task: number): Quote[] {
  const { text } = contentOf(message)
  const of = log.writersOf(task, { before: message.seq })
  const start = text.search(HANDOFF_DETAILS) + 1
  const evidence = /\nEvidence, from the result of t(\d+): /.exec(text)?.[1]
  const inText = [...of, ...(evidence ? log.authorsOf(Number(evidence), "result") : [])]
  return [
    { of: [{ member: message.sender, task }], path: [] },
    { of, path: ["data", "task"] },
    ...(start > 0 ? [{ of: inText, start, end: text.length }] : []),
  ]
}

/** The writers of each task that a line quotes in the hub's form, `t12 "Write the API"`. */
export function writersNamedIn(log: TaskLog, line: string, before?: number): QuoteSource[] {
  return [...line.matchAll(/\bt(\d+) "/g)].flatMap(([, number]) =>
    log.writersOf(Number(number), { before, withNotes: false }),
  )
}

/** System messages quote an agent's output in a failure notice, and each agent's activity in the status answer. */
function quotedMembers(roster: Roster, { sender, kind }: StoredMessage, text: string): QuoteSource[] {
  if (sender !== SYSTEM_MEMBER.id) return []
  const [firstLine = ""] = text.split("\n")
  const isQuoted = (name: string) =>
    kind === "response"
      ? `\n${text}`.includes(`\n- ${name}: `)
      : text.includes("\n> ") &&
        (firstLine.startsWith(`${name} `) || firstLine.includes(` was set aside: ${name} failed`))
  return roster.all
    .filter(({ name, formerNames }) => [name, ...formerNames].some(isQuoted))
    .map(({ id }) => ({ member: id }))
}
