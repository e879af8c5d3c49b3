import { listed } from "../../core/text.js"
import type { Webhook, WebhookEvent } from "../settings/webhooks.js"

const CARRIED: Record<WebhookEvent, string> = {
  needs_you: "what needs you",
  task_done: "finished tasks with their results",
  task_failed: "failed tasks with their results",
  say: "what agents say to you",
}

export function eventsOf({ events }: Webhook): WebhookEvent[] {
  return [...new Set(events ?? (["needs_you"] as const))]
}

/** What the webhook is sent, for the human who decides whether to trust it. */
export function describeCarried(webhook: Webhook): string {
  const carried = listed(eventsOf(webhook).map((event) => CARRIED[event]))
  return webhook.page ? `${carried}, with links to ${new URL(webhook.page).origin},` : carried
}
