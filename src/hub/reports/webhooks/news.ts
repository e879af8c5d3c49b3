import type { MessageSent } from "../../../contract/events/mail.js"
import type { WebhookEvent } from "../../../contract/settings/webhooks.js"
import { eventsOf } from "../../../contract/wording/webhook.js"
import type { WriteContext } from "../../team/context.js"
import { newCall } from "./calls.js"

// A finished task or a `say` is over as soon as it has happened, so the transaction that records it also queues its
// calls. The key holds only numbers. The words are read at the call, so what has been erased by then is not sent.

export interface News {
  type: Exclude<WebhookEvent, "needs_you">
  /** The number of the task or the message. */
  subject: number
  at: number
  /** Orders the news of one millisecond. */
  seq: number
}

const PREFIX = "news:"

export function parseNews(key: string): News | null {
  return key.startsWith(PREFIX) ? JSON.parse(key.slice(PREFIX.length)) : null
}

async function queueNews({ tx, settings }: WriteContext, type: News["type"], subject: number): Promise<void> {
  const key = PREFIX + JSON.stringify({ type, subject, at: tx.now, seq: tx.head.seq } satisfies News)
  const wanting = Object.entries(settings.webhooks).filter(([, webhook]) => eventsOf(webhook).includes(type))
  const rows = wanting.map(([name]) => newCall(name, key, tx.now))
  if (rows.length > 0) await tx.insert("webhook_calls", rows)
}

export function queueFinishedTask(change: WriteContext, { task, state }: { task: string; state: "done" | "failed" }) {
  return queueNews(change, `task_${state}`, Number(task.slice(1)))
}

/** A `say` that went only to agents is mail between others, which no webhook gets. */
export async function queueSay(change: WriteContext, { kind, deliveries }: MessageSent, message: number | null) {
  if (kind === "say" && message !== null && deliveries.some(({ to }) => change.roster.find(to)?.human))
    await queueNews(change, "say", message)
}
