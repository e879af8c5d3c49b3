import { basename } from "node:path"
import type { Pending } from "../../../contract/operations/reports.js"
import type { Webhook } from "../../../contract/settings/webhooks.js"
import { retryDelay } from "../../../core/back-off.js"
import { MINUTE } from "../../../core/duration.js"
import { uniqueKey } from "../../../core/ids.js"
import { HUMAN } from "../../../core/names.js"
import { query } from "../../store/query.js"
import type { WebhookCallRow } from "../../store/tables/runners.js"
import { cancelTimer, setTimer } from "../../store/timers.js"
import type { WriteContext } from "../../team/context.js"
import { webhookEntry } from "../../team/guarded-entries.js"
import { notifyWorkers } from "../../team/team-services.js"
import { isTrusted } from "../../team/trust.js"
import { unsetVariables } from "../../team/variables.js"
import { needsYou } from "../needs-you.js"
import { type Disclosure, disclosureOf } from "./disclosure.js"

// The outbox has a row for each webhook and each item on the needs-you list. A webhook gets one call at a time, oldest
// item first, under a lease so that another hub can take over. A row stays after its call succeeds, with no due time,
// until the item leaves the list. An item that is dealt with before its turn is never sent.

export const WEBHOOK_TIMER = { kind: "webhook", subject: 0 }
const LEASE = MINUTE
/** Later calls wait behind a failing one for this many tries, to keep the order. After that they may overtake it. */
const TRIES_IN_ORDER = 3

export interface WebhookCall extends Disclosure {
  row: WebhookCallRow
  webhook: Webhook
  team: string
}

export interface CallError {
  why: string
  retryAt?: number
}

const selectAll = query(({ selectFrom }) =>
  selectFrom("webhook_calls").select(["webhook", "need", "id", "due", "tries", "holder", "fault"]),
)
const update = query(({ updateTable }, p: WebhookCallRow) =>
  updateTable("webhook_calls")
    .set({ due: p.due, tries: p.tries, holder: p.holder, fault: p.fault })
    .where("webhook", "=", p.webhook)
    .where("need", "=", p.need),
)
const remove = query(({ deleteFrom }, p: WebhookCallRow) =>
  deleteFrom("webhook_calls").where("webhook", "=", p.webhook).where("need", "=", p.need),
)

/** The key has the time, since a dialog or a blocked task can recur. Trust and budget items have no fixed time. */
function keyOf({ kind, id, since, members }: Pending): string {
  if (members?.length) return `${kind} ${since}`
  return kind === "trust" || kind === "budget" ? `${kind} ${id}` : `${kind} ${id} ${since}`
}

/** Syncs the rows with the needs-you list, and leases each webhook's next call if that is due. */
export async function claimCalls(context: WriteContext): Promise<WebhookCall[]> {
  const { tx, roster, settings, root } = context
  const webhooks = Object.entries(settings.webhooks)
  const pending = webhooks.length > 0 ? await needsYou({ ...context, speaker: roster.require(HUMAN) }) : []
  const oldestFirst = pending.filter(({ kind }) => kind !== "webhook").sort((a, b) => a.since.localeCompare(b.since))
  const needs = new Map(oldestFirst.map((need) => [keyOf(need), need]))
  const stored = await tx.all(selectAll)
  for (const row of stored)
    if (!needs.has(row.need) || !Object.hasOwn(settings.webhooks, row.webhook)) await tx.run(remove, row)

  const calls: WebhookCall[] = []
  const dueTimes: number[] = []
  for (const [name, webhook] of webhooks) {
    const entry = webhookEntry(name, webhook)
    if (unsetVariables(entry.variables).length > 0 || !(await isTrusted(context, entry))) continue
    const known = new Map(stored.filter((row) => row.webhook === name).map((row) => [row.need, row]))
    const fresh = [...needs]
      .filter(([key]) => !known.has(key))
      .map(([key, { since }]) => {
        const due = Date.parse(since) + webhook.after
        return { webhook: name, need: key, id: uniqueKey(), due, tries: 0, holder: null, fault: null }
      })
    await tx.insert("webhook_calls", fresh)
    for (const row of fresh) known.set(row.need, row)

    const waiting = [...needs.keys()].flatMap((key) => known.get(key) ?? []).filter(({ due }) => due !== null)
    const next = waiting.find(({ holder }) => holder !== null) ?? pickNext(waiting)
    if (!next || next.due === null) continue
    dueTimes.push(next.due > tx.now ? next.due : tx.now + LEASE)
    if (next.due > tx.now) continue
    const row = { ...next, holder: uniqueKey(), due: tx.now + LEASE, tries: next.tries + 1 }
    await tx.run(update, row)
    const team = settings.name ?? basename(root ?? "")
    calls.push({ row, webhook, team, ...(await disclosureOf(context, needs.get(row.need) as Pending)) })
  }
  await (dueTimes.length > 0 ? setTimer(tx, WEBHOOK_TIMER, Math.min(...dueTimes)) : cancelTimer(tx, WEBHOOK_TIMER))
  return calls
}

function pickNext(waiting: readonly WebhookCallRow[]): WebhookCallRow | undefined {
  const inOrder = waiting.filter(({ tries }) => tries < TRIES_IN_ORDER).slice(0, 1)
  const failing = waiting.filter(({ tries }) => tries >= TRIES_IN_ORDER)
  return [...inOrder, ...failing].sort((a, b) => (a.due ?? 0) - (b.due ?? 0))[0]
}

/** Records a call's outcome, unless its lease has been lost. A call that failed is tried again after a back-off. */
export async function settleCall({ tx }: WriteContext, { row }: WebhookCall, error: CallError | null): Promise<void> {
  const rows = (await tx.all(selectAll)).filter(({ webhook }) => webhook === row.webhook)
  // A Retry-After header applies to all of this webhook's calls.
  for (const other of rows)
    if (other.due !== null && other.holder === null && other.due < (error?.retryAt ?? 0))
      await tx.run(update, { ...other, due: error?.retryAt ?? null })
  if (!rows.some(({ holder }) => holder === row.holder)) return
  const due = error && Math.max(error.retryAt ?? 0, tx.now + retryDelay(row.tries))
  await tx.run(update, { ...row, holder: null, due, fault: error?.why ?? null })
}

/** Gives up the lease without counting the try, for a hub that stops in the middle of a call. */
export async function releaseCall({ tx }: WriteContext, { row }: WebhookCall): Promise<void> {
  const isHeld = (await tx.all(selectAll)).some(({ holder }) => holder === row.holder)
  if (isHeld) await tx.run(update, { ...row, holder: null, due: tx.now, tries: row.tries - 1 })
}

/** Failed calls are retried as soon as settings or trust change, since that may have fixed the address. */
export async function retryWebhooksNow({ tx }: WriteContext): Promise<void> {
  for (const row of await tx.all(selectAll))
    if (row.fault !== null && row.holder === null) await tx.run(update, { ...row, due: tx.now })
  notifyWorkers(tx)
}
