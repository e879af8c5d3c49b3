import { type Follow, MARK, now, type Seen, type Take } from "../history.js"
import type { Random } from "../random.js"
import { rest } from "../waiting.js"
import { type Connection, seen } from "./connection.js"
import { LEAVER } from "./scenario-clients.js"

/** What becomes of a page. One that dies is dropped without a word, which is all that a hub sees of a reader's death. */
export const FATES = { confirm: 140, takeAgain: 4, giveBack: 2, fail: 2, confirmHalf: 1, die: 1 }

/** How a run tells its readers what to do. */
export interface Mood {
  /** While it is true, readers now and then fail, or drop what they hold. */
  isUnreliable: boolean
  nextFate(): keyof typeof FATES
  stop: AbortSignal
}

const AFTER_ERROR = 100

let readers = 0

/** A name is used for one page or one loop, as in the SDK. */
function newReader(): string {
  return `r${readers++}`
}

const isPoison = ({ text }: Seen) => text.startsWith("fail ")

/** The key makes it one answer, however often the request is handed over. */
async function answer(me: Connection, { id, from, text }: Seen): Promise<void> {
  // The leaver's answer would be erased, which opens the request again, and the checker lets a request end only once.
  if (!text.startsWith("answer ") || me.member === LEAVER) return
  const words = `read ${MARK} ${me.team.plan.name} ${me.member} re${id}`
  await me.send({ to: from, kind: "response", replyTo: id, text: words, key: `re ${id}` })
}

async function handle(me: Connection, { got = [], reader }: Take): Promise<void> {
  await Promise.all([
    ...got.map((message) => answer(me, message)),
    me.ack(got.filter((message) => !isPoison(message))),
    me.release(got.filter(isPoison), reader, true),
  ])
}

/** Takes one page without waiting, and deals with it. */
export async function readOnce(me: Connection, how: "read" | "pull"): Promise<Take> {
  const take = await me.take(how, newReader(), 500)
  await handle(me, take)
  return take
}

/** Takes a page at a time, with `call`. It is stopped by closing its client. */
export async function readPages(me: Connection, how: "wait" | "pull", mood: Mood, random: Random): Promise<void> {
  while (!mood.stop.aborted) {
    const [reader, limit] = [newReader(), random.pick([5, 50, 200, 200])]
    const take = await me.take(how, reader, limit, reader)
    const { got = [] } = take
    const fate = mood.isUnreliable && got.length > 0 ? mood.nextFate() : "confirm"
    if (fate === "takeAgain") await me.take(how, reader, limit, reader)

    if (fate === "giveBack" || fate === "fail") await me.release(got, reader, fate === "fail")
    else if (fate === "confirmHalf") await handle(me, { ...take, got: got.slice(0, got.length / 2) })
    else if (fate !== "die") await handle(me, take)

    if (how === "pull" && got.length < limit) await rest(500, mood.stop)
    else if (take.error) await rest(AFTER_ERROR, mood.stop)
  }
}

/** Reads with `for await`, as most programs do. A message is confirmed by asking for the next. */
export async function readInLoop(me: Connection, mood: Mood, random: Random): Promise<void> {
  const { lease } = me.team.plan
  while (!mood.stop.aborted) {
    const reader = newReader()
    const loop = me.client.inbox({ signal: mood.stop })[Symbol.asyncIterator]()
    for (;;) {
      const { got = [] } = await me.record<Take>({ op: "take", how: "wait", reader }, async () => {
        const { done, value } = await loop.next()
        if (done) mood.stop.throwIfAborted()
        return { got: [seen(value)] }
      })
      const [message] = got
      if (!message) break
      const ids = [message.id]
      if (isPoison(message) || (mood.isUnreliable && random.oneIn(15))) {
        await me.record({ op: "release", ids }, () => loop.return().then(() => ({})))
        break
      }
      await answer(me, message)
      me.team.calls.push({ op: "ack", ids, member: me.member, client: me.number, began: now(), ended: now() })
    }
    // A loop is slow and holds back its rivals, so they get time to catch up.
    await rest(mood.isUnreliable ? random.between(lease / 3, 2 * lease) : AFTER_ERROR, mood.stop)
  }
}

/** Follows the audit log for a stretch at a time. What it has seen is a head that was saved elsewhere. */
export async function followLog(me: Connection, { stop }: Mood): Promise<void> {
  while (!stop.aborted) {
    const events: Follow["events"] = []
    await me.record<Follow>({ op: "follow", events }, async () => {
      for await (const { seq, hash } of me.client.events({ signal: stop }))
        if (events.push({ seq, hash }) === 400) break
      return {}
    })
    await rest(1000, stop)
  }
}
