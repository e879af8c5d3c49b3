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
import { countWake, leaveChain, recordCauses } from "./chains.js"
import { deliveriesOf } from "./deliveries.js"
import { leaseMessages, MAX_FAILURES } from "./leases.js"
import { loadMessage, loadMessages, viewMessage } from "./messages.js"
import {
  type Barred,
  countFree,
  findPending,
  type Lane,
  listLeased,
  type PendingDelivery,
  selectAnyWake,
  selectNext,
} from "./queue.js"

/** The holder of what is taken by a caller that doesn't name itself. */
export const UNNAMED_READER = ""

// A message that keeps failing gets its last tries alone, so that it can't take its neighbours down with it.
const ALONE_AFTER = MAX_FAILURES - 2

export interface TakeOptions {
  limit: number
  reader: string
  passive?: boolean
  /** Take only what fits into this much of a model's context. */
  textLimit?: TextLimit
  /** The model gets the messages as JSON. */
  asJson?: boolean
  /** Leave low-priority quiet mail, unless something that must not overtake it is taken. */
  skipLowPriority?: boolean
}

/** Whether the member has wake mail that this reader could take now. */
export async function hasWakeMail(context: Context, member: Teammate, reader = UNNAMED_READER): Promise<boolean> {
  const lane: Lane = { recipient: member.id, passive: 0 }
  return !member.paused && (await context.tx.first(selectAnyWake, await freeFor(context, lane, reader))) !== undefined
}

export async function takeMail(
  call: WriteCall,
  { limit, reader, passive = false, textLimit, asJson, skipLowPriority }: TakeOptions,
): Promise<Page> {
  const { tx, speaker, place } = call
  const where = await freeFor(call, { recipient: speaker.id, passive: asColumn(passive) }, reader)
  const waiting = await tx.all(selectNext, { ...where, limit: limit + 1 })
  const next = skipLowPriority
    ? waiting.slice(0, waiting.findLastIndex(({ wakes, rank }) => wakes || rank < priorityRank("low")) + 1)
    : waiting

  const candidates = oneHandful(next.slice(0, limit))
  const viewed = await viewPending(
    call,
    candidates.map((row) => ({ ...row, attempts: row.attempts + 1 })),
  )
  const messages = textLimit
    ? messagesThatFit(viewed, { budget: textLimit.characters, limit: textLimit, now: tx.now, place }, asJson)
    : viewed
  const taken = await leaseMessages(call, candidates.slice(0, messages.length), reader)
  await recordCausesAmong(call, taken)
  const last = taken.at(-1)
  if (!last || messages.length === next.length) return { messages, next: null }
  return { messages, next: cursorAt(last), more: (await tx.first(countFree, where))?.count }
}

export const takeHandler: Handler<typeof mailOperations.take> = {
  async run(call, { limit, wait, passive, forModel, asJson, reader = UNNAMED_READER }) {
    const { speaker, settings } = call
    const { lease } = settings.timing
    if (call.isSubagent) throw new EarshotError("forbidden", NOT_FOR_SUBAGENTS)
    if (wait && passive)
      throw new EarshotError(
        "invalid_input",
        "nothing wakes for passive mail, so there is no waiting for it.",
        "Leave out wait.",
      )
    if (call.wait.isDismissed) return { messages: [], next: null, lease }
    if (wait) {
      await leaveChain(call, speaker.id)
      if (!(await hasWakeMail(call, speaker, reader)))
        return call.wait.isOver ? { messages: [], next: null, lease } : goIdle(call, reader)
      await countWake(call, speaker.id)
      call.tx.emit(activityChanged, {}, { memberId: speaker.id })
    }
    const textLimit = forModel ? textLimitFor(call, speaker) : undefined
    const page = await takeMail(call, { limit, reader, passive, textLimit, asJson })
    if (page.messages.length > 0) call.lastSeen.markBusy(speaker.id)
    return { ...page, lease }
  },

  repeat: {
    keep: (page) => (page.messages.length > 0 ? page.messages.map(({ id, attempt }) => [id, attempt]) : undefined),
    // What has been confirmed, withdrawn or given to someone else since is no longer this call's to have.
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

export function goIdle({ tx, speaker, lastSeen, wait }: WriteCall, reader: string): typeof PARKED {
  lastSeen.markIdle(speaker.id, tx.now)
  if (!wait.reason) {
    tx.emit(memberIdle, {}, {})
    tx.emit(activityChanged, {}, { memberId: speaker.id })
  }
  return wait.park(speaker.id, { for: "mail", reader })
}

/** Quiet mail causes nothing, unless it is quiet only because its chain was stopped. */
export async function recordCausesAmong(
  call: WriteContext & Pick<WriteCall, "speaker">,
  taken: readonly PendingDelivery[],
): Promise<void> {
  const { tx, speaker } = call
  const causes: number[] = []
  for (const { message, wakes } of speaker.human ? [] : taken) {
    const isInStoppedChain = async () =>
      (await deliveriesOf(tx, message)).some((one) => one.recipient === speaker.id && one.isInStoppedChain)
    if (wakes || (await isInStoppedChain())) causes.push(message)
  }
  await recordCauses(call, speaker.id, await loadMessages(tx, causes))
}

async function freeFor({ tx, waits }: Context, lane: Lane, reader: string): Promise<Lane & Barred> {
  // Should another reader fail, what it holds comes again, and must not find its sender's next message gone ahead.
  const held = await listLeased(tx, lane.recipient)
  const senders = held
    .filter((row) => row.holder !== reader && row.passive === lane.passive)
    .map(({ sender }) => sender)
  // An answer belongs to the `ask` that is waiting for it.
  const messages: number[] = []
  for (const reason of waits.reasonsOf(lane.recipient)) {
    const answer = reason.for === "answer" ? (await loadMessage(tx, reason.request)).answer : null
    if (answer !== null) messages.push(answer)
  }
  return { ...lane, senders, messages }
}

function oneHandful(rows: readonly PendingDelivery[]): PendingDelivery[] {
  const suspect = rows.findIndex(({ failures }) => failures >= ALONE_AFTER)
  return withinPageBytes(suspect < 0 ? rows : rows.slice(0, Math.max(1, suspect)))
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

/** With the number of the attempt, for messages that are being handed over. */
export async function viewPending({ tx, roster }: Context, rows: readonly PendingDelivery[]): Promise<Message[]> {
  const stored = await loadMessages(
    tx,
    rows.map(({ message }) => message),
  )
  const queued = new Map(rows.map((row) => [row.message, row]))
  return stored.map((row) => ({
    ...viewMessage(roster, row),
    attempt: queued.get(row.seq)?.attempts,
    ...noteOn(queued.get(row.seq)),
  }))
}

export function noteOn(row: PendingDelivery | undefined): Pick<Message, "note"> {
  return row?.note ? { note: JSON.parse(row.note) } : {}
}
