import { activityChanged, memberIdle } from "../../contract/events/team.js"
import { priorityRank } from "../../contract/kinds.js"
import type { Message, Page } from "../../contract/message.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { messagesThatFit } from "../../contract/wording/frame.js"
import { NOT_FOR_SUBAGENTS } from "../../contract/wording/subagents.js"
import { EarshotError } from "../../core/errors.js"
import { MAX_PAGE_BYTES } from "../../core/limits.js"
import type { TextLimit } from "../../core/text-limit.js"
import { asColumn } from "../store/tables/flag.js"
import type { Context, Handler, WriteCall, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { textLimitFor } from "../team/text-limits.js"
import type { PARKED } from "../team/waits.js"
import { leaveChain, recordCauses } from "./chains.js"
import { leaseMessages, MAX_FAILURES } from "./leases.js"
import { loadMessage, loadMessages, type StoredMessage, viewMessage } from "./messages.js"
import {
  countAvailable,
  findFirstWake,
  findPending,
  listAvailable,
  type PendingDelivery,
  type ReaderLane,
} from "./queue.js"

/** The lease holder for a caller that gives no `reader`. */
export const UNNAMED_READER = ""

export interface TakeOptions {
  limit: number
  reader: string
  passive?: boolean
  /** Take only what fits into this much of a model's context. */
  textLimit?: TextLimit
  /** The model gets the messages as JSON. */
  asJson?: boolean
  /** Leave low-priority quiet mail, unless a later message that must not overtake it is taken. */
  skipLowPriority?: boolean
  /** Take nothing unless there is wake mail, and count the take as a wake. */
  needsWake?: boolean
}

/** Whether the member has wake mail that this reader could take now. */
export async function hasWakeMail(context: Context, member: Teammate, reader = UNNAMED_READER): Promise<boolean> {
  return !member.paused && (await findFirstWake(context.tx, await laneOf(context, member, reader))) !== undefined
}

/**
 * Leases the speaker's next page of mail. It reads the queue and the messages, and then writes the leases, the lease
 * timer and the speaker's place in its chain. With `needsWake`, the page is empty unless there is wake mail.
 */
export async function takeMail(call: WriteCall, options: TakeOptions): Promise<Page> {
  const { tx, speaker, place } = call
  const { limit, reader, textLimit, needsWake } = options
  const lane = await laneOf(call, speaker, reader, options.passive)
  // One more than the limit shows whether another page follows.
  const available = await listAvailable(tx, lane, limit + 1)
  if (
    needsWake &&
    !available.some(({ wakes }) => wakes) &&
    (available.length <= limit || !(await findFirstWake(tx, lane)))
  )
    return { messages: [], next: null }

  const wanted = options.skipLowPriority
    ? available.slice(0, available.findLastIndex(({ wakes, rank }) => wakes || rank < priorityRank("low")) + 1)
    : available
  const rows = withinPageBytes(isolateFailing(wanted.slice(0, limit)))
  const stored = await loadMessagesOf(call, rows)
  const nextAttempts = rows.map((row) => ({ ...row, attempts: row.attempts + 1 }))
  const viewed = viewStored(call, stored, nextAttempts)
  const messages = textLimit
    ? messagesThatFit(viewed, { budget: textLimit.characters, limit: textLimit, now: tx.now, place }, options.asJson)
    : viewed

  const taken = await leaseMessages(call, rows.slice(0, messages.length), reader)
  const causeSeqs = new Set(taken.filter(extendsChain).map(({ message }) => message))
  const causes = stored.filter(({ seq }) => causeSeqs.has(seq))
  await recordCauses(call, speaker.id, causes, { countsWake: needsWake })
  const last = taken.at(-1)
  if (!last || taken.length === wanted.length) return { messages, next: null }
  return { messages, next: cursorAt(last), more: await countAvailable(tx, lane) }
}

export const takeHandler: Handler<typeof mailOperations.take> = {
  async run(call, { limit, wait, passive, forModel, asJson, reader = UNNAMED_READER }) {
    const { tx, speaker, settings } = call
    const { lease } = settings.timing
    if (call.isSubagent) throw new EarshotError("forbidden", NOT_FOR_SUBAGENTS)
    if (wait && passive)
      throw new EarshotError(
        "invalid_input",
        "nothing wakes for passive mail, so there is no waiting for it.",
        "Leave out wait.",
      )
    const nothing = { messages: [], next: null, lease }
    if (call.wait.isDismissed) return nothing

    if (wait) await leaveChain(call, speaker.id)
    const textLimit = forModel ? textLimitFor(call, speaker) : undefined
    const options = { limit, reader, passive, textLimit, asJson, needsWake: Boolean(wait) }
    const page = wait && speaker.paused ? nothing : await takeMail(call, options)
    if (page.messages.length === 0) return wait && !call.wait.isOver ? goIdle(call, reader) : nothing
    if (wait) tx.emit(activityChanged, {}, { memberId: speaker.id })
    call.lastSeen.markBusy(speaker.id)
    return { ...page, lease }
  },
  refusesBeforeWriting: true,

  repeat: {
    keep: (page) => (page.messages.length > 0 ? page.messages.map(({ id, attempt }) => [id, attempt]) : undefined),
    // A repeat gets only the messages that are still under the first call's lease.
    async restore(call, kept) {
      const rows: PendingDelivery[] = []
      for (const [id, attempt] of kept as [string, number][]) {
        const row = await findPending(call.tx, call.speaker.id, id)
        if (row?.lease_until && row.attempts === attempt) rows.push(row)
      }
      return { messages: await viewPending(call, rows), next: null, lease: call.settings.timing.lease }
    },
  },
}

/** Parks the call until mail comes for this reader. */
export function goIdle({ tx, speaker, lastSeen, wait }: WriteCall, reader: string): typeof PARKED {
  lastSeen.markIdle(speaker.id, tx.now)
  if (!wait.hasSlept) {
    tx.emit(memberIdle, {}, {})
    tx.emit(activityChanged, {}, { memberId: speaker.id })
  }
  return wait.park(speaker.id, { for: "mail", reader })
}

/** Only wake mail, or mail muted by the chain limit, extends a chain. */
function extendsChain({ wakes, held_by }: PendingDelivery): boolean {
  return wakes === 1 || held_by !== null
}

/** Records which of the messages just taken caused the speaker's turn. */
export async function recordCausesAmong(
  call: WriteContext & Pick<WriteCall, "speaker">,
  taken: readonly PendingDelivery[],
): Promise<void> {
  await recordCauses(call, call.speaker.id, await loadMessagesOf(call, taken.filter(extendsChain)))
}

export async function laneOf(
  { tx, waits }: Context,
  member: Teammate,
  reader: string,
  passive = false,
): Promise<ReaderLane> {
  // An answer belongs to the `ask` that is waiting for it.
  const except: number[] = []
  for (const reason of waits.reasonsOf(member.id)) {
    const answer = reason.for === "answer" ? (await loadMessage(tx, reason.request)).answer : null
    if (answer !== null) except.push(answer)
  }
  return { recipient: member.id, passive: asColumn(passive), reader, except, exceptSenders: [] }
}

/** A message that keeps failing gets its last tries alone, so that its neighbours aren't set aside with it. */
export function isolateFailing(rows: PendingDelivery[]): PendingDelivery[] {
  const failing = rows.findIndex(keepsFailing)
  return failing < 0 ? rows : rows.slice(0, Math.max(1, failing))
}

export function keepsFailing({ failures }: PendingDelivery): boolean {
  return failures >= MAX_FAILURES - 2
}

export function withinPageBytes<Row extends { size: number }>(rows: readonly Row[]): Row[] {
  let bytes = 0
  return rows.filter(({ size }, index) => {
    bytes += size
    return index === 0 || bytes <= MAX_PAGE_BYTES
  })
}

export function cursorAt({ passive, rank, message }: PendingDelivery): string {
  return `${passive}.${rank}.${message}`
}

export function loadMessagesOf({ tx }: Context, rows: readonly PendingDelivery[]): Promise<StoredMessage[]> {
  return loadMessages(
    tx,
    rows.map(({ message }) => message),
  )
}

/** Leased messages as their reader sees them, each with the number of its attempt. */
export async function viewPending(context: Context, rows: readonly PendingDelivery[]): Promise<Message[]> {
  return viewStored(context, await loadMessagesOf(context, rows), rows)
}

function viewStored({ roster }: Context, stored: StoredMessage[], rows: readonly PendingDelivery[]): Message[] {
  const bySeq = new Map(rows.map((row) => [row.message, row]))
  return stored.map((message) => {
    const row = bySeq.get(message.seq)
    return Object.assign(viewMessage(roster, message), { attempt: row?.attempts }, noteOn(row))
  })
}

export function noteOn(row: PendingDelivery | undefined): Pick<Message, "note"> {
  return row?.note ? { note: JSON.parse(row.note) } : {}
}
