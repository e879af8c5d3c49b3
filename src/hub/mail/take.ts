import { memberIdle, memberStirred } from "../../contract/events/team.js"
import { rankOf } from "../../contract/kinds.js"
import type { Message, Page } from "../../contract/message.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { fitForModel } from "../../contract/wording/frame.js"
import { NOT_FOR_SUBAGENTS } from "../../contract/wording/subagents.js"
import { EarshotError } from "../../core/errors.js"
import { PAGE_BYTES } from "../../core/limits.js"
import type { TextLimit } from "../../core/text-limit.js"
import { asColumn } from "../store/tables/flag.js"
import type { Change, Command, Context, Handler } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { textLimitFor } from "../team/text-limits.js"
import type { PARKED } from "../team/waits.js"
import { countWake, endTurn, noteCauses } from "./chains.js"
import { deliveriesOf } from "./deliveries.js"
import { handOver, MOST_FAILURES } from "./leases.js"
import { loadMessage, loadMessages, viewMessage } from "./messages.js"
import {
  type Barred,
  countFree,
  findQueued,
  heldFor,
  type Lane,
  type Queued,
  selectAnyWake,
  selectNext,
} from "./queue.js"

/** The holder of what is taken by a caller that doesn't name itself. */
export const UNNAMED_READER = ""

// A message that keeps failing gets its last tries alone, so that it can't take its neighbours down with it.
const ALONE_AFTER = MOST_FAILURES - 2

export interface Taking {
  limit: number
  reader: string
  passive?: boolean
  /** Take only what fits into this much of a model's context. */
  textLimit?: TextLimit
  /** The model gets the messages as JSON. */
  asJson?: boolean
  /** Leave low-priority quiet mail, unless something that must not overtake it is taken. */
  sparingly?: boolean
}

/** Whether the member has wake mail that this reader could take now. */
export async function hasWakeMail(context: Context, member: Teammate, reader = UNNAMED_READER): Promise<boolean> {
  const lane: Lane = { recipient: member.id, passive: 0 }
  return !member.paused && (await context.tx.first(selectAnyWake, await freeFor(context, lane, reader))) !== undefined
}

export async function takeMail(
  call: Command,
  { limit, reader, passive = false, textLimit, asJson, sparingly }: Taking,
): Promise<Page> {
  const { tx, speaker, place } = call
  const where = await freeFor(call, { recipient: speaker.id, passive: asColumn(passive) }, reader)
  const waiting = await tx.all(selectNext, { ...where, limit: limit + 1 })
  const next = sparingly
    ? waiting.slice(0, waiting.findLastIndex(({ wakes, rank }) => wakes || rank < rankOf("low")) + 1)
    : waiting

  const candidates = oneHandful(next.slice(0, limit))
  const viewed = await viewQueued(
    call,
    candidates.map((row) => ({ ...row, attempts: row.attempts + 1 })),
  )
  const messages = textLimit
    ? fitForModel(viewed, { budget: textLimit.characters, limit: textLimit, now: tx.now, place }, asJson)
    : viewed
  const taken = await handOver(call, candidates.slice(0, messages.length), reader)
  await noteCausesAmong(call, taken)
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
      await endTurn(call, speaker.id)
      if (!(await hasWakeMail(call, speaker, reader)))
        return call.wait.isOver ? { messages: [], next: null, lease } : goIdle(call, reader)
      await countWake(call, speaker.id)
      call.tx.emit(memberStirred, {}, { memberId: speaker.id })
    }
    const textLimit = forModel ? textLimitFor(call, speaker) : undefined
    const page = await takeMail(call, { limit, reader, passive, textLimit, asJson })
    if (page.messages.length > 0) call.sightings.noteBusy(speaker.id)
    return { ...page, lease }
  },

  repeat: {
    keep: (page) => (page.messages.length > 0 ? page.messages.map(({ id, attempt }) => [id, attempt]) : undefined),
    // What has been confirmed, withdrawn or given to someone else since is no longer this call's to have.
    async restore(call, kept) {
      const rows: Queued[] = []
      for (const [id, attempt] of kept as [string, number][]) {
        const row = await findQueued(call.tx, call.speaker.id, id)
        if (row?.lease_until && row.attempts === attempt) rows.push(row)
      }
      return { messages: await viewQueued(call, rows), next: null, lease: call.settings.timing.lease }
    },
  },
}

function goIdle({ tx, speaker, sightings, wait }: Command, reader: string): typeof PARKED {
  sightings.noteIdle(speaker.id, tx.now)
  if (!wait.reason) {
    tx.emit(memberIdle, {}, {})
    tx.emit(memberStirred, {}, { memberId: speaker.id })
  }
  return wait.park(speaker.id, { for: "mail", reader })
}

/** Quiet mail causes nothing, unless it is quiet only because its chain was stopped. */
export async function noteCausesAmong(
  call: Change & Pick<Command, "speaker">,
  taken: readonly Queued[],
): Promise<void> {
  const { tx, speaker } = call
  const causes: number[] = []
  for (const { message, wakes } of speaker.human ? [] : taken) {
    const isInStoppedChain = async () =>
      (await deliveriesOf(tx, message)).some((one) => one.recipient === speaker.id && one.isInStoppedChain)
    if (wakes || (await isInStoppedChain())) causes.push(message)
  }
  await noteCauses(call, speaker.id, await loadMessages(tx, causes))
}

async function freeFor({ tx, waits }: Context, lane: Lane, reader: string): Promise<Lane & Barred> {
  // Should another reader fail, what it holds comes again, and must not find its sender's next message gone ahead.
  const held = await heldFor(tx, lane.recipient)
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

function oneHandful(rows: readonly Queued[]): Queued[] {
  const suspect = rows.findIndex(({ failures }) => failures >= ALONE_AFTER)
  return withinPageBytes(suspect < 0 ? rows : rows.slice(0, Math.max(1, suspect)))
}

export function withinPageBytes<Row extends { size: number }>(rows: readonly Row[]): Row[] {
  let bytes = 0
  return rows.filter(({ size }, index) => {
    bytes += size
    return index === 0 || bytes <= PAGE_BYTES
  })
}

export function cursorAt({ passive, rank, message }: Queued): string {
  return `${passive}.${rank}.${message}`
}

/** With the number of the attempt, for messages that are being handed over. */
export async function viewQueued({ tx, roster }: Context, rows: readonly Queued[]): Promise<Message[]> {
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

export function noteOn(row: Queued | undefined): Pick<Message, "note"> {
  return row?.note ? { note: JSON.parse(row.note) } : {}
}
