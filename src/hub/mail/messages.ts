import type { ExpressionBuilder } from "kysely"
import type { Priority } from "../../contract/kinds.js"
import type { Content, Message, Request } from "../../contract/message.js"
import type { Via } from "../../contract/operation.js"
import type { Routing, RoutingOutcome } from "../../contract/routing.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { HUMAN } from "../../core/names.js"
import { quoted } from "../../core/text.js"
import { type Builder, query } from "../store/query.js"
import type { MessageRow } from "../store/tables/mail.js"
import type { Tables } from "../store/tables.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Call } from "../team/context.js"
import { COMMON_ROOMS } from "../team/rooms.js"
import type { Roster } from "../team/roster.js"
import { type ChainLink, SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"

// Loads stored messages, and decides who may see them.

export const DEADLINE_TIMER = "deadline"

/** A message's row, with its request if it is one. */
export interface StoredMessage extends MessageRow {
  request_state: string | null
  deadline: number | null
  given_deadline: number | null
  answer: number | null
  escalation: number | null
  routing: string | null
}

/** Member ids, and the names of groups and rooms. */
export type Audience = (number | string)[]

function selectMessages({ selectFrom, team }: Builder) {
  return selectFrom("messages")
    .leftJoin("requests", (on) => on.on("requests.team", "=", team).onRef("requests.message", "=", "messages.seq"))
    .leftJoin("timers", (on) =>
      on
        .on("timers.team", "=", team)
        .on("timers.kind", "=", DEADLINE_TIMER)
        .onRef("timers.subject", "=", "messages.seq"),
    )
    .leftJoin("routings", (on) => on.on("routings.team", "=", team).onRef("routings.message", "=", "messages.seq"))
    .select(["seq", "id", "sender", "audience", "messages.kind", "priority", "via", "sent_at", "thread", "reply_to"])
    .select(["replaces", "ref_seq", "tags", "retain", "withdrawn", "chain", "room", "salt", "content"])
    .select((eb) => [
      "requests.state as request_state",
      eb.fn.coalesce("timers.due", "requests.deadline").as("deadline"),
      "requests.given_deadline",
      "requests.answer",
      "requests.escalation",
      "routings.outcome as routing",
    ])
}

const SEES_ALL = -1

/** Humans see all mail. */
export function viewerOf(member: Teammate): number {
  return member.human ? SEES_ALL : member.id
}

/**
 * An agent sees what it sent, what was delivered to it, its rooms, and what was passed to it by `ref`. What is
 * withdrawn stays only with its sender and those who had been handed it.
 */
export function isVisibleTo(builder: Builder, eb: ExpressionBuilder<Tables, "messages">, viewer: number) {
  const { db, team } = builder
  // Private mail from before a name was taken again is its former holder's.
  const returnedAt = db
    .selectFrom("members as viewer")
    .select((member) => member.fn.coalesce("viewer.returned_seq", member.lit(0)).$castTo<number>().as("seq"))
    .where("viewer.team", "=", team)
    .where("viewer.id", "=", viewer)
  const received = db
    .selectFrom("deliveries as mine")
    .select("mine.message")
    .where("mine.team", "=", team)
    .where("mine.recipient", "=", viewer)
    // Without the + 0, SQLite takes this for a range of an index, and walks all messages to find one that passes it on.
    .where((mine) => mine(mine("mine.message", "+", mine.lit(0)), ">", returnedAt))
    .where((mine) => mine.or([mine("mine.outcome", "is distinct from", "withdrawn"), mine("mine.attempts", ">", 0)]))
  // From the ref to the delivery: the other way round would walk all of the viewer's mail for each message.
  const passedOn = db
    .selectFrom("messages as passing")
    .select("passing.seq")
    .where("passing.team", "=", team)
    .where("passing.ref_seq", "=", eb.ref("messages.seq"))
    .where((passing) => passing.exists(received.where("mine.message", "=", passing.ref("passing.seq"))))
  return eb.or([
    eb(eb.val(viewer), "=", eb.lit(SEES_ALL)),
    eb.and([eb("messages.sender", "=", viewer), eb("messages.seq", ">", returnedAt)]),
    eb.and([eb("messages.withdrawn", "=", eb.lit(0)), isInRoomOf(builder, eb, viewer)]),
    eb.exists(received.where("mine.message", "=", eb.ref("messages.seq"))),
    eb.and([eb("messages.withdrawn", "=", eb.lit(0)), eb.exists(passedOn)]),
  ])
}

export function isInRoomOf({ selectFrom }: Builder, eb: ExpressionBuilder<Tables, "messages">, viewer: number) {
  const ownRooms = selectFrom("room_members").select("room_members.room").where("room_members.member", "=", viewer)
  return eb.or([eb("messages.room", "<=", COMMON_ROOMS.length), eb("messages.room", "in", ownRooms)])
}

const selectById = query((builder, p: { id: string; viewer: number }) =>
  selectMessages(builder)
    .where("messages.id", "=", p.id)
    .where((eb) => isVisibleTo(builder, eb as never, p.viewer)),
)

const selectBySeq = query((builder, p: { seqs: readonly number[] }) =>
  selectMessages(builder).where("messages.seq", "in", builder.each(p.seqs)),
)

export function findMessage(tx: ReadTransaction, id: string): Promise<StoredMessage | undefined> {
  return tx.first(selectById, { id, viewer: SEES_ALL })
}

/** A message that the speaker may not see is reported just as one that doesn't exist. */
export async function requireMessage(
  { tx, speaker }: Pick<Call, "tx" | "speaker">,
  id: string,
): Promise<StoredMessage> {
  const message = await tx.first(selectById, { id, viewer: viewerOf(speaker) })
  if (message) return message
  const whose = speaker.human ? "there is no message" : `${speaker.name} has no message`
  throw new EarshotError(
    "not_found",
    `${whose} with the id ${quoted(id)}.`,
    "The history lists messages with their ids.",
  )
}

/** In the order of `seqs`. */
export async function loadMessages(tx: ReadTransaction, seqs: readonly number[]): Promise<StoredMessage[]> {
  if (seqs.length === 0) return []
  const found = new Map((await tx.all(selectBySeq, { seqs })).map((row) => [row.seq, row]))
  return seqs.flatMap((seq) => found.get(seq) ?? [])
}

export async function loadMessage(tx: ReadTransaction, seq: number): Promise<StoredMessage> {
  const [message] = await loadMessages(tx, [seq])
  if (!message && seq <= tx.team.pruned_seq) return prunedMessage(seq)
  if (!message)
    throw new EarshotError("audit_damaged", `message number ${seq} is missing.`, "Run earshot audit verify.")
  return message
}

/** A placeholder for a pruned message that a task, a chain or a request still points to. */
function prunedMessage(seq: number): StoredMessage {
  const content: Content = { subject: null, text: "(pruned)", data: null, ref: null, erased: true }
  const row = { id: "(pruned)", thread: "", sender: SYSTEM_MEMBER.id, audience: "[]", tags: "[]", salt: "", sent_at: 0 }
  const kind = { kind: "message", priority: "normal", via: "hub", retain: 0, withdrawn: 1 } as const
  const links = { reply_to: null, replaces: null, ref_seq: null, chain: null, room: null, routing: null }
  const request = { request_state: null, deadline: null, given_deadline: null, answer: null, escalation: null }
  return { seq, content: JSON.stringify(content), ...row, ...kind, ...links, ...request }
}

const selectReplies = query((builder, p: { thread: string; id: string }) =>
  selectMessages(builder)
    .where("messages.thread", "=", p.thread)
    .where("messages.reply_to", "=", p.id)
    .orderBy("messages.seq"),
)

export function repliesTo(tx: ReadTransaction, { thread, id }: StoredMessage): Promise<StoredMessage[]> {
  return tx.all(selectReplies, { thread, id })
}

/** The deadline that its sender gave, if that is still ahead. */
export function givenDeadlineOf({ given_deadline }: StoredMessage, now: number): number | null {
  return given_deadline !== null && given_deadline > now ? given_deadline : null
}

/** A message's place in its chain. An agent's message that starts a chain is that chain's first wake. */
export function linkOf({ chain, seq }: Pick<MessageRow, "chain" | "seq">): ChainLink {
  return chain === null ? { chain: seq, depth: 1, message: 0 } : JSON.parse(chain)
}

export function contentOf(message: Pick<MessageRow, "content">): Content {
  return JSON.parse(message.content)
}

export function requestOf({ request_state, deadline }: StoredMessage): Request | null {
  return request_state === null ? null : { state: request_state as Request["state"], deadline: isoTime(deadline) }
}

export function viewMessage(roster: Roster, row: StoredMessage): Message {
  const { parties, quotes, ...content } = contentOf(row)
  const audience: Audience = JSON.parse(row.audience)
  const from = roster.get(row.sender).name
  return {
    id: row.id,
    from,
    to: audience.map((target) => (typeof target === "number" ? roster.get(target).name : target)),
    kind: row.kind,
    priority: row.priority as Priority,
    ...content,
    // Format 10 didn't store this, but the member `human` has always been one.
    ...(from === HUMAN && { fromHuman: true as const }),
    tags: JSON.parse(row.tags),
    thread: row.thread,
    replyTo: row.reply_to,
    requiresResponse: row.request_state !== null,
    request: requestOf(row),
    sentAt: isoTime(row.sent_at),
    via: row.via as Via,
    ...(row.room !== null && { room: roster.roomWithId(row.room)?.name }),
    ...(row.routing !== null && { routing: viewOutcome(roster, JSON.parse(row.routing)) }),
    ...(row.replaces !== null && { replaces: row.replaces }),
    ...(row.withdrawn === 1 && { withdrawn: true as const }),
    ...(row.retain === 1 && { retained: true as const }),
  }
}

export function viewOutcome(
  roster: Roster,
  { mode, responders, deferred, confidence, reason, final }: RoutingOutcome,
): Routing {
  const namesOf = (ids: readonly number[]) => ids.map((id) => roster.get(id).name)
  return { mode, responders: namesOf(responders), deferred: namesOf(deferred), confidence, reason, final }
}
