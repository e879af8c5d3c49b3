import type { Pending } from "../../../contract/operations/reports.js"
import type { Webhook } from "../../../contract/settings/webhooks.js"
import { eventsOf } from "../../../contract/wording/webhook.js"
import { DAY } from "../../../core/duration.js"
import { HUMAN } from "../../../core/names.js"
import type { WebhookCallRow } from "../../store/tables/runners.js"
import type { WriteContext } from "../../team/context.js"
import { webhookEntry } from "../../team/guarded-entries.js"
import { isTrusted } from "../../team/trust.js"
import { unsetVariables } from "../../team/variables.js"
import { needsYou } from "../needs-you.js"
import { newCall, removeCall, selectCalls } from "./calls.js"
import { type News, parseNews } from "./news.js"

// What each webhook has yet to be told. The row of an item on the needs-you list stays after its call, with no due
// time, until the item leaves the list. An item that is dealt with before its turn is never sent.

/** News that has failed to arrive for this long is dropped, or a dead address would collect it for ever. */
const KEEP_NEWS = 3 * DAY

export interface Queued {
  row: WebhookCallRow
  about: Pending | News
}

export interface Queue {
  webhook: Webhook
  /** Oldest first. */
  waiting: Queued[]
}

/** The key has the time, since a dialog or a blocked task can recur. Trust, budget and link items have no fixed time. */
function keyOf({ kind, id, from, since, members }: Pending): string {
  // An outage stays the same one while its members recover.
  if (members?.length) return `${kind} ${since}`
  if (["trust", "budget", "link"].includes(kind)) return `${kind} ${id}`
  return `${kind} ${kind === "permission" ? from : id} ${since}`
}

/** Syncs the rows with the needs-you list and the settings. Returns the queues of the webhooks that may be called. */
export async function syncQueues(context: WriteContext): Promise<Queue[]> {
  const { tx, roster, settings } = context
  const webhooks = Object.entries(settings.webhooks)
  const wantsNeeds = (webhook: Webhook) => eventsOf(webhook).includes("needs_you")
  const isListWanted = webhooks.some(([, webhook]) => wantsNeeds(webhook))
  const pending = isListWanted ? await needsYou({ ...context, speaker: roster.require(HUMAN) }) : []
  const needs = new Map(pending.filter(({ kind }) => kind !== "webhook").map((need) => [keyOf(need), need]))
  const stored = await tx.all(selectCalls)
  for (const row of stored) if (!Object.hasOwn(settings.webhooks, row.webhook)) await tx.run(removeCall, row)

  const queues: Queue[] = []
  for (const [name, webhook] of webhooks) {
    const entry = webhookEntry(name, webhook)
    const mayCall = unsetVariables(entry.variables).length === 0 && (await isTrusted(context, entry))
    const wanted = wantsNeeds(webhook) ? needs : new Map<string, Pending>()
    const rows = new Map(stored.filter((row) => row.webhook === name).map((row) => [row.need, row]))
    const queued: Queued[] = []
    for (const row of rows.values()) {
      const news = parseNews(row.need)
      const isGivenUp = news && news.at + KEEP_NEWS <= tx.now && (!mayCall || row.fault !== null)
      if (news && !isGivenUp && eventsOf(webhook).includes(news.type)) queued.push({ row, about: news })
      else if (!wanted.has(row.need)) await tx.run(removeCall, row)
    }
    if (!mayCall) continue

    const firstDue = (about: Queued["about"]) => ("at" in about ? about.at : Date.parse(about.since) + webhook.after)
    const ofNeeds = [...wanted].map(([key, about]) => ({
      row: rows.get(key) ?? newCall(name, key, firstDue(about)),
      about,
    }))
    const fresh = ofNeeds.map(({ row }) => row).filter(({ need }) => !rows.has(need))
    await tx.insert("webhook_calls", fresh)
    const seqOf = (about: Queued["about"]) => ("seq" in about ? about.seq : 0)
    const waiting = [...ofNeeds, ...queued]
      .filter(({ row }) => row.due !== null)
      .sort((a, b) => firstDue(a.about) - firstDue(b.about) || seqOf(a.about) - seqOf(b.about))
    queues.push({ webhook, waiting })
  }
  return queues
}
