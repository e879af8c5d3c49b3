import { describeStall } from "../../contract/wording/stall.js"
import { linesOf, listed } from "../../core/text.js"
import { sendNoticeAfterTurn } from "../mail/chains.js"
import { loadMessages } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { joinTexts, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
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

/** One notice of all these stalls. Returns its number. */
export async function sendStallNotice(change: WriteContext, to: Teammate[], stalled: Stalled[]): Promise<number> {
  const { tx } = change
  const [first] = stalled as [Stalled]
  let withQuotes = true
  for (const reader of to) withQuotes &&= reader.human || !(await isGuest(tx, reader))

  // Every member of a ring has the whole ring in its detail, so one of them says it all.
  const isRing = ({ stall }: Stalled) => stall.cause === "deadlock" && !stall.idleTasks
  const distinct = stalled.filter(
    (one, index) =>
      !isRing(one) || !stalled.slice(0, index).some((other) => isRing(other) && isNamedIn(other, one.name)),
  )
  const shown = distinct.slice(0, MAX_DESCRIBED)
  const rest = distinct.slice(MAX_DESCRIBED).map(({ name }) => name)
  const advice = [...new Set(stalled.map(({ stall }) => ADVICE[stall.until ? "rate_limit" : stall.cause]))]
  // Only a human may resume.
  const mayRun = to.some(({ human }) => human) || !first.stall.command.startsWith("earshot resume")
  const command = stalled.length > 1 ? "earshot status" : mayRun ? first.stall.command : `earshot peek ${first.name}`
  const text = joinTexts(
    [
      ...shown.map((one) => describe(one, tx.now, withQuotes ? MAX_QUOTED / shown.length : 0)),
      ...(rest.length > 0 ? [`${listed(rest)} stalled too.`] : []),
      `${advice.length === 1 ? `${advice[0]} ` : ""}What helps: ${command}`,
    ],
    "\n",
  )
  const parties = stalled.map(({ id }) => id)
  return sendNoticeAfterTurn(change, first, { to, kind: "flag", priority: "high", text, parties })
}

function isNamedIn({ stall }: Stalled, name: string): boolean {
  return stall.detail.includes(` ${name} waits for `)
}

function describe({ id, name, stall }: Stalled, now: number, room: number): QuotingText {
  const sentence = describeStall(name, viewStall(stall, { withQuote: false }), now)
  if (!stall.quote || room === 0) return quoting`${sentence}`
  const lines = linesOf(shortQuote(stall, room)).map((line) => `> ${line}`)
  return quoting`${sentence} ${introduceQuote(stall)}:\n${quoteOf(lines.join("\n"), [{ member: id }])}`
}

/**
 * Withdraws the notices whose stalls are all over. An agent that has read one, or will still read it for another
 * member's sake, gets a quiet word, unless it is the one that ended the stall.
 */
export async function takeBack(change: WriteContext, ended: Stalled[], goneOn: (member: number) => boolean) {
  const { tx, roster } = change
  const standing = new Set(roster.all.flatMap(({ stall }) => stall?.report?.notices ?? []))
  const seqs = [...new Set(ended.flatMap(({ stall }) => stall.report?.notices ?? []))]
  for (const notice of await loadMessages(tx, seqs)) {
    const about = ended.filter(({ stall }) => stall.report?.notices.includes(notice.seq))
    const readers = standing.has(notice.seq)
      ? (JSON.parse(notice.audience) as number[])
      : (await withdrawMessage(change, notice, SYSTEM_MEMBER)).map(({ recipient }) => recipient)
    const to = readers.map((id) => roster.get(id)).filter(({ human, retired }) => !human && !retired)
    const names = about.filter(({ id }) => goneOn(id)).map(({ name }) => name)
    if (to.length === 0 || names.length === 0) continue
    const text = `${listed(names)} ${names.length > 1 ? "are" : "is"} no longer stalled.`
    await sendNotice(change, { to, kind: "heads_up", mode: "quiet", priority: "low", text, about: notice })
  }
}
