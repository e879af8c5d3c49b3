import { basename } from "node:path"
import type { Webhook } from "../../../contract/settings/webhooks.js"
import { retryDelay } from "../../../core/back-off.js"
import { MINUTE } from "../../../core/duration.js"
import { uniqueKey } from "../../../core/ids.js"
import type { WebhookCallRow } from "../../store/tables/runners.js"
import { cancelTimer, setTimer } from "../../store/timers.js"
import type { WriteContext } from "../../team/context.js"
import { notifyWorkers } from "../../team/team-services.js"
import { removeCall, selectCalls, updateCall } from "./calls.js"
import { type Disclosure, disclosureOf } from "./disclosure.js"
import { parseNews } from "./news.js"
import { type Queued, syncQueues } from "./queues.js"

// A webhook gets one call at a time, oldest first, under a lease so that another hub can take over.

export const WEBHOOK_TIMER = { kind: "webhook", subject: 0 }
const LEASE = MINUTE
/** Later calls wait behind a failing one for this many tries, to keep the order. After that they may overtake it. */
const TRIES_IN_ORDER = 3

export interface WebhookCall {
  row: WebhookCallRow
  webhook: Webhook
  team: string
  disclosure: Disclosure
}

export interface CallError {
  why: string
  retryAt?: number
  /** The service will refuse the call until somebody mends the cause. */
  isPermanent?: boolean
}

/** Leases each webhook's next call, if that is due. */
export async function claimCalls(context: WriteContext): Promise<WebhookCall[]> {
  const { tx, settings, root } = context
  const team = settings.name ?? basename(root ?? "")
  const calls: WebhookCall[] = []
  const dueTimes: number[] = []
  for (const { webhook, waiting } of await syncQueues(context)) {
    const next = waiting.find(({ row }) => row.holder !== null) ?? pickNext(waiting)
    if (!next || next.row.due === null) continue
    dueTimes.push(next.row.due > tx.now ? next.row.due : tx.now + LEASE)
    if (next.row.due > tx.now) continue
    const disclosure = await disclosureOf(context, next.about)
    if (!disclosure) {
      await tx.run(removeCall, next.row)
      notifyWorkers(tx)
      continue
    }
    const row = { ...next.row, holder: uniqueKey(), due: tx.now + LEASE, tries: next.row.tries + 1 }
    await tx.run(updateCall, row)
    calls.push({ row, webhook, team, disclosure })
  }
  await (dueTimes.length > 0 ? setTimer(tx, WEBHOOK_TIMER, Math.min(...dueTimes)) : cancelTimer(tx, WEBHOOK_TIMER))
  return calls
}

function pickNext(waiting: readonly Queued[]): Queued | undefined {
  const inOrder = waiting.filter(({ row }) => row.tries < TRIES_IN_ORDER).slice(0, 1)
  const failing = waiting.filter(({ row }) => row.tries >= TRIES_IN_ORDER)
  return [...inOrder, ...failing].sort((a, b) => (a.row.due ?? 0) - (b.row.due ?? 0))[0]
}

/** Records a call's outcome, unless its lease has been lost. A call that failed is tried again after a back-off. */
export async function settleCall({ tx }: WriteContext, { row }: WebhookCall, error: CallError | null): Promise<void> {
  const rows = (await tx.all(selectCalls)).filter(({ webhook }) => webhook === row.webhook)
  for (const other of rows) {
    if (other.due === null || other.holder !== null) continue
    // A Retry-After header applies to all of this webhook's calls. A success shows that what was permanent is mended.
    const soonest = other.fault === null ? other.due : tx.now + retryDelay(other.tries)
    const due = error ? Math.max(other.due, error.retryAt ?? 0) : Math.min(other.due, soonest)
    if (due !== other.due) await tx.run(updateCall, { ...other, due })
  }
  if (!rows.some(({ holder }) => holder === row.holder)) return
  if (!error && parseNews(row.need)) return void (await tx.run(removeCall, row))
  const due = error && Math.max(error.retryAt ?? 0, tx.now + retryDelay(row.tries, error))
  // Counted as out of its usual tries, so that status shows it at once, and it holds up no later call.
  const tries = error?.isPermanent ? Math.max(row.tries, TRIES_IN_ORDER) : row.tries
  await tx.run(updateCall, { ...row, holder: null, due, tries, fault: error?.why ?? null })
}

/** Gives up the lease without counting the try, for a hub that stops in the middle of a call. */
export async function releaseCall({ tx }: WriteContext, { row }: WebhookCall): Promise<void> {
  const isHeld = (await tx.all(selectCalls)).some(({ holder }) => holder === row.holder)
  if (isHeld) await tx.run(updateCall, { ...row, holder: null, due: tx.now, tries: row.tries - 1 })
}

/** Failed calls are retried as soon as settings or trust change, since that may have fixed the address. */
export async function retryWebhooksNow({ tx }: WriteContext): Promise<void> {
  for (const row of await tx.all(selectCalls))
    if (row.fault !== null && row.holder === null) await tx.run(updateCall, { ...row, due: tx.now })
  notifyWorkers(tx)
}
