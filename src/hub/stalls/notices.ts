import { describeStall } from "../../contract/wording/stall.js"
import { linesOf, listed } from "../../core/text.js"
import { sendNoticeAfterTurn } from "../mail/chains.js"
import { loadMessages, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { joinTexts, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import { presenceOf, whyNoWake } from "../team/presence.js"
import { introduceQuote, type StoredStall, shortQuote, viewStall } from "../team/stall-state.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"

// The messages that tell a decider of stalls, and take them back.

export type Stalled = Teammate & { stall: StoredStall }

/** Shared among the stalls of one notice. */
const MAX_QUOTED = 2000
const MAX_DESCRIBED = 10

const ADVICE: Record<StoredStall["cause"], string> = {
  stopped: "Answer it, or give its work to another.",
  rate_limit: "Wait, or give its work to another.",
  api_error: "A message wakes it for another try, or give its work to another.",
  ended: "Start it again, or give its work to another.",
  dialog: "Only a human can answer it.",
  silent: "Look at what it is doing, or give its work to another.",
  deadlock: "Nothing moves until you decide.",
}

const selectUpdates = query(({ selectFrom }, p: { notice: number }) =>
  selectFrom("messages")
    .select("seq")
    .where("seq", ">", p.notice)
    .where("ref_seq", "=", p.notice)
    .where("sender", "=", SYSTEM_MEMBER.id),
)

/** One notice of all these stalls. Returns its number. */
export async function sendStallNotice(change: WriteContext, to: Teammate, stalled: Stalled[]): Promise<number> {
  const { tx } = change
  const distinct = withEachRingOnce(stalled)
  const shown = distinct.slice(0, MAX_DESCRIBED)
  const rest = distinct.slice(MAX_DESCRIBED).map(({ name }) => name)
  const roomForQuote = to.human || !(await isGuest(tx, to)) ? MAX_QUOTED / shown.length : 0
  const text = joinTexts(
    [
      ...shown.map((one) => describe(one, tx.now, roomForQuote)),
      ...(rest.length > 0 ? [`${listed(rest)} stalled too.`] : []),
      `${adviceOn(change, stalled)}What helps: ${commandFor(to, distinct)}`,
    ],
    "\n",
  )
  const parties = stalled.map(({ id }) => id)
  return sendNoticeAfterTurn(change, stalled[0] as Stalled, { to: [to], kind: "flag", priority: "high", text, parties })
}

/** Every member of a ring has the whole ring in its detail, so the first of them says it all. */
function withEachRingOnce(stalled: Stalled[]): Stalled[] {
  const rings = stalled.filter(({ stall }) => stall.cause === "deadlock" && !stall.idleTasks)
  const repeats = rings.filter(({ name }, index) =>
    rings.slice(0, index).some(({ stall }) => stall.detail.includes(` ${name} waits for `)),
  )
  return stalled.filter((one) => !repeats.includes(one))
}

/** Empty unless the same advice fits all. */
function adviceOn(context: Context, stalled: Stalled[]): string {
  const [advice, ...others] = new Set(stalled.map((one) => adviceOnOne(context, one)))
  return others.length === 0 ? `${advice} ` : ""
}

function adviceOnOne(context: Context, member: Stalled): string {
  const { cause, until } = member.stall
  // A stall with a next try can be waited out, as a rate limit can.
  if (until) return ADVICE.rate_limit
  const { session } = presenceOf(context, member)
  const needsPerson = cause !== "deadlock" && session?.state === "idle" && whyNoWake(context, member, session)
  return needsPerson ? "Have a person prompt it in its window, or give its work to another." : ADVICE[cause]
}

function commandFor(reader: Teammate, stalled: Stalled[]): string {
  if (stalled.length > 1) return "earshot status"
  const [{ name, stall }] = stalled as [Stalled]
  // Only a human may resume.
  return reader.human || !stall.command.startsWith("earshot resume") ? stall.command : `earshot peek ${name}`
}

function describe({ id, name, stall }: Stalled, now: number, room: number): QuotingText {
  const sentence = describeStall(name, viewStall(stall, { withQuote: false }), now)
  if (!stall.quote || room === 0) return quoting`${sentence}`
  const lines = linesOf(shortQuote(stall, room)).map((line) => `> ${line}`)
  return quoting`${sentence} ${introduceQuote(stall)}:\n${quoteOf(lines.join("\n"), [{ member: id }])}`
}

/**
 * Withdraws the notices whose stalls are all over. An agent that has read one, or will still read it for another
 * member's sake, gets a quiet word of those that have gone on.
 */
export async function takeBack(change: WriteContext, ended: Stalled[]): Promise<void> {
  const { tx, roster } = change
  const standing = new Set(roster.all.flatMap(({ stall }) => stall?.report?.notices ?? []))
  const seqs = [...new Set(ended.flatMap(({ stall }) => stall.report?.notices ?? []))]
  for (const notice of await loadMessages(tx, seqs)) {
    const about = ended.filter(({ stall }) => stall.report?.notices.includes(notice.seq))
    const readers = standing.has(notice.seq)
      ? (JSON.parse(notice.audience) as number[])
      : (await withdrawMessage(change, notice, SYSTEM_MEMBER)).map(({ recipient }) => recipient)
    if (readers.length === 0) await withdrawUpdates(change, notice)
    const to = readers.map((id) => roster.get(id)).filter(({ human, retired }) => !human && !retired)
    const names = about.filter(({ id }) => hasGoneOn(change, roster.get(id))).map(({ name }) => name)
    if (to.length === 0 || names.length === 0) continue
    const text = `${listed(names)} ${names.length > 1 ? "are" : "is"} no longer stalled.`
    await sendNotice(change, { to, kind: "heads_up", mode: "quiet", priority: "low", text, about: notice })
  }
}

/** Not if it has another stall, or is still offline and has only had its work taken from it. */
function hasGoneOn(change: WriteContext, member: Teammate): boolean {
  return !member.stall && presenceOf(change, member).state !== "offline"
}

/** Word that some members of a notice have gone on means nothing to a decider that never saw the notice. */
async function withdrawUpdates(change: WriteContext, notice: StoredMessage): Promise<void> {
  const seqs = (await change.tx.all(selectUpdates, { notice: notice.seq })).map(({ seq }) => seq)
  for (const update of await loadMessages(change.tx, seqs)) await withdrawMessage(change, update, SYSTEM_MEMBER)
}
