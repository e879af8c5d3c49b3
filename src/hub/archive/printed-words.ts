import { messageWithdrawn } from "../../contract/events/mail.js"
import { sessionClosed } from "../../contract/events/sessions.js"
import { DAY } from "../../core/duration.js"
import { contentOf, loadMessages, type StoredMessage } from "../mail/messages.js"
import { memberWithoutWords, sessionWithoutWords } from "../store/printed-words.js"
import { setTimer } from "../store/timers.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { hookedCalls, removeCallLog } from "../team/hooked-calls.js"
import type { Session } from "../team/sessions.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { eraseQuotes } from "./erase-messages.js"

// What an agent has printed or run is of use while its window is open or its stall stands, and for a look back soon
// after. Then it is erased, whatever the retention of mail.

const KEEP_FOR = DAY
const SESSION_TIMER = "forget_session_words"
const NOTICE_TIMER = "forget_notice_words"

export async function erasePrintedWords(change: WriteContext, id: number): Promise<void> {
  const { tx, roster, sessions } = change
  const member = memberWithoutWords(roster.get(id))
  await roster.save(tx, { ...member, turns: { ...member.turns, erasedAt: tx.now } })
  for (const session of await sessions.everOf(tx, id)) await forgetSession(change, session)
}

async function forgetSession(change: WriteContext, session: Session): Promise<void> {
  removeCallLog(change, session)
  await change.sessions.rewrite(change.tx, sessionWithoutWords(session))
}

/** A stall's notice is a flag of the hub's. Its other flags quote only tasks. */
function printedQuotesIn(message: StoredMessage) {
  const isHubsFlag = message.sender === SYSTEM_MEMBER.id && message.kind === "flag"
  return (isHubsFlag ? (contentOf(message).quotes ?? []) : []).filter(({ of }) => of.every(({ task }) => !task))
}

function forgetLater({ tx, settings }: WriteContext, kind: string, subject: number): Promise<void> {
  return setTimer(tx, { kind, subject }, tx.now + Math.min(KEEP_FOR, settings.retention ?? KEEP_FOR), { canWait: true })
}

export const printedWordsReactions: Reaction[] = [
  reaction(sessionClosed, async (change, _data, _message, member) => {
    const closed =
      member === null ? undefined : (await change.sessions.everOf(change.tx, member)).findLast((one) => one.closed)
    if (closed && (closed.lastText || hookedCalls(change, closed).length > 0))
      await forgetLater(change, SESSION_TIMER, closed.id)
  }),
  // The notice is withdrawn when its stalls are over.
  reaction(messageWithdrawn, async (change, _, seq) => {
    for (const message of await loadMessages(change.tx, seq === null ? [] : [seq]))
      if (printedQuotesIn(message).length > 0) await forgetLater(change, NOTICE_TIMER, message.seq)
  }),
]

export const printedWordsTimers: TimerHandlers = {
  async [SESSION_TIMER](change, id) {
    const session = await change.sessions.withId(change.tx, id)
    if (session) await forgetSession(change, session)
  },
  async [NOTICE_TIMER](change, seq) {
    for (const message of await loadMessages(change.tx, [seq])) {
      const quotes = printedQuotesIn(message)
      if (quotes.length > 0) await eraseQuotes({ ...change, speaker: SYSTEM_MEMBER }, message, quotes)
    }
  },
}
