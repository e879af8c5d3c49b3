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

// Each webhook is told once of each thing on the needs-you list, one at a time and oldest first. What is dealt with
// before its turn is never sent. The rows name a need, and its words are read anew for each try.

export const WEBHOOK_TIMER = { kind: "webhook", subject: 0 }
const LEASE = MINUTE

export interface WebhookCall extends Disclosure {
  row: WebhookCallRow
  webhook: Webhook
  team: string
}

export interface CallFault {
  why: string
  retryAt?: number
}

const selectAll = query(({ db, team }) =>
  db
    .selectFrom("webhook_calls")
    .select(["webhook", "need", "id", "due", "tries", "holder", "fault"])
    .where("team", "=", team),
)
const update = query(({ db, team }, p: WebhookCallRow) =>
  db
    .updateTable("webhook_calls")
    .set({ due: p.due, tries: p.tries, holder: p.holder, fault: p.fault })
    .where("team", "=", team)
    .where("webhook", "=", p.webhook)
    .where("need", "=", p.need),
)
const remove = query(({ db, team }, p: WebhookCallRow) =>
  db.deleteFrom("webhook_calls").where("team", "=", team).where("webhook", "=", p.webhook).where("need", "=", p.need),
)

/** The same dialog or blocked task may come up again later. What waits for trust or a budget has no time of its own. */
function keyOf({ kind, id, since }: Pending): string {
  return kind === "trust" || kind === "budget" ? `${kind} ${id}` : `${kind} ${id} ${since}`
}

/** Brings the rows in line with the list, and claims what is due. */
export async function claimCalls(change: WriteContext): Promise<WebhookCall[]> {
  const { tx, roster, settings, root } = change
  const webhooks = Object.entries(settings.webhooks)
  const pending = webhooks.length > 0 ? await needsYou({ ...change, speaker: roster.require(HUMAN) }) : []
  const oldestFirst = pending.filter(({ kind }) => kind !== "webhook").sort((a, b) => a.since.localeCompare(b.since))
  const needs = new Map(oldestFirst.map((need) => [keyOf(need), need]))
  const stored = await tx.all(selectAll)
  for (const row of stored)
    if (!needs.has(row.need) || !Object.hasOwn(settings.webhooks, row.webhook)) await tx.run(remove, row)

  const calls: WebhookCall[] = []
  const dueTimes: number[] = []
  for (const [name, webhook] of webhooks) {
    const entry = webhookEntry(name, webhook)
    if (unsetVariables(entry.variables).length > 0 || !(await isTrusted(change, entry))) continue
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
    // The others wait behind one that is under way or has failed, but not behind one that keeps failing.
    const next = waiting.find(({ holder }) => holder !== null) ?? firstInLine(waiting)
    if (!next || next.due === null) continue
    dueTimes.push(next.due > tx.now ? next.due : tx.now + LEASE)
    if (next.due > tx.now) continue
    const row = { ...next, holder: uniqueKey(), due: tx.now + LEASE, tries: next.tries + 1 }
    await tx.run(update, row)
    const team = settings.name ?? basename(root ?? "")
    calls.push({ row, webhook, team, ...(await disclosureOf(change, needs.get(row.need) as Pending)) })
  }
  await (dueTimes.length > 0 ? setTimer(tx, WEBHOOK_TIMER, Math.min(...dueTimes)) : cancelTimer(tx, WEBHOOK_TIMER))
  return calls
}

const TRIES_IN_FRONT = 3

function firstInLine(waiting: readonly WebhookCallRow[]): WebhookCallRow | undefined {
  const [young] = waiting.filter(({ tries }) => tries < TRIES_IN_FRONT)
  const old = waiting.filter(({ tries }) => tries >= TRIES_IN_FRONT)
  return [...(young ? [young] : []), ...old].sort((a, b) => (a.due ?? 0) - (b.due ?? 0))[0]
}

/** With no fault, it has arrived. */
export async function settleCall({ tx }: WriteContext, { row }: WebhookCall, fault: CallFault | null): Promise<void> {
  const rows = (await tx.all(selectAll)).filter(({ webhook }) => webhook === row.webhook)
  // A server that has named a time means it for all.
  for (const other of rows)
    if (other.due !== null && other.holder === null && other.due < (fault?.retryAt ?? 0))
      await tx.run(update, { ...other, due: fault?.retryAt ?? null })
  if (!rows.some(({ holder }) => holder === row.holder)) return
  const due = fault && Math.max(fault.retryAt ?? 0, tx.now + retryDelay(row.tries))
  await tx.run(update, { ...row, holder: null, due, fault: fault?.why ?? null })
}

/** For a hub that stops in the middle of a try. */
export async function releaseCall({ tx }: WriteContext, { row }: WebhookCall): Promise<void> {
  const isHeld = (await tx.all(selectAll)).some(({ holder }) => holder === row.holder)
  if (isHeld) await tx.run(update, { ...row, holder: null, due: tx.now, tries: row.tries - 1 })
}

/** The address may have been mended. */
export async function retryWebhooksNow({ tx }: WriteContext): Promise<void> {
  for (const row of await tx.all(selectAll))
    if (row.fault !== null && row.holder === null) await tx.run(update, { ...row, due: tx.now })
  notifyWorkers(tx)
}
