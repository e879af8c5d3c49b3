import { uniqueKey } from "../../../core/ids.js"
import { query } from "../../store/query.js"
import type { WebhookCallRow } from "../../store/tables/runners.js"

// The rows of the outbox. `need` is the key of what a row is about: an item of the needs-you list, or a piece of news.

export const selectCalls = query(({ selectFrom }) =>
  selectFrom("webhook_calls").select(["webhook", "need", "id", "due", "tries", "holder", "fault"]),
)

export const updateCall = query(({ updateTable }, p: WebhookCallRow) =>
  updateTable("webhook_calls")
    .set({ due: p.due, tries: p.tries, holder: p.holder, fault: p.fault })
    .where("webhook", "=", p.webhook)
    .where("need", "=", p.need),
)

export const removeCall = query(({ deleteFrom }, p: WebhookCallRow) =>
  deleteFrom("webhook_calls").where("webhook", "=", p.webhook).where("need", "=", p.need),
)

export function newCall(webhook: string, key: string, due: number): WebhookCallRow {
  return { webhook, need: key, id: uniqueKey(), due, tries: 0, holder: null, fault: null }
}
