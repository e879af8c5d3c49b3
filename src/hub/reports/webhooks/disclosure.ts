import type { Message } from "../../../contract/message.js"
import type { Pending } from "../../../contract/operations/reports.js"
import { messagePath, needPath, taskPath } from "../../../contract/page-paths.js"
import type { Task } from "../../../contract/task.js"
import { withoutFolder } from "../../../contract/wording/ref.js"
import { isoTime } from "../../../core/clock.js"
import { linesOf } from "../../../core/text.js"
import { findMessage, loadMessages, viewMessage } from "../../mail/messages.js"
import type { Context } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { formatTaskId, loadTasks } from "../../work/tasks.js"
import { closedByAnother } from "../credit.js"
import { messageIdOf, summarizeMessage } from "../needs-you.js"
import type { News } from "./news.js"

/** All that a webhook may learn in one call. Every format is built from this alone. `path` is its place on the page. */
export type Disclosure = { timestamp: string; path: string } & (
  | { type: "needs_you"; data: Pending & { message: Message | null } }
  | {
      type: "task_done" | "task_failed"
      data: Pick<Task, "id" | "title" | "owner" | "result" | "verdict"> & { closedBy?: string }
    }
  | { type: "say"; data: { id: string; from: string; message: Message } }
)

/** Null for news that has been withdrawn or pruned since. */
export async function disclosureOf(context: Context, about: Pending | News): Promise<Disclosure | null> {
  if ("subject" in about) return about.type === "say" ? discloseSay(context, about) : discloseTask(context, about)
  return { type: "needs_you", timestamp: about.since, path: needPath(about), data: await discloseNeed(context, about) }
}

/**
 * A webhook's service is a third party, so it gets what was written to the human, and never mail between others. So
 * the summary is rebuilt without the message that a system notice is about, and the notice is cut to its first line,
 * since the rest may quote a program's output, which can repeat that message.
 */
async function discloseNeed({ tx, roster }: Context, pending: Pending) {
  const { id, kind, from, summary, since, members, command } = pending
  const need = { id, kind, from, summary, since, members, command }
  if (messageIdOf(need) === null) return { ...need, message: null }
  const stored = await findMessage(tx, id)
  if (!stored) return { ...need, summary: "", message: null }

  const whole = withoutPaths(viewMessage(roster, stored))
  const message = stored.sender === SYSTEM_MEMBER.id ? { ...whole, text: linesOf(whole.text)[0] ?? "" } : whole
  return { ...need, summary: summarizeMessage(message), message }
}

function withoutPaths({ place, ...message }: Message): Message {
  return { ...message, ref: withoutFolder(message.ref) }
}

async function discloseSay({ tx, roster }: Context, { subject, at }: News): Promise<Disclosure | null> {
  const [stored] = await loadMessages(tx, [subject])
  if (!stored || stored.withdrawn) return null
  const message = withoutPaths(viewMessage(roster, stored))
  const { id, from } = message
  return { type: "say", timestamp: isoTime(at), path: messagePath(id), data: { id, from, message } }
}

async function discloseTask({ tx, roster }: Context, { type, subject, at }: News): Promise<Disclosure | null> {
  const [task] = await loadTasks(tx, [subject])
  if (!task || type === "say") return null
  const { title, result, verdict } = task
  const [id, owner] = [formatTaskId(task), task.owner === null ? null : roster.get(task.owner).name]
  const closer = closedByAnother(task)
  const data = { id, title, owner, result, verdict, ...(closer !== undefined && { closedBy: roster.get(closer).name }) }
  return { type, timestamp: isoTime(at), path: taskPath(id), data }
}
