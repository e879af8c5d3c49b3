import { CANARY, type Follow, now, type SeenMessage, type Take } from "../history.js"
import type { Random } from "../random.js"
import { sleep } from "../waiting.js"
import { type RecordingClient, toSeenMessage } from "./recording-client.js"
import { LEAVER } from "./scenario-clients.js"

/**
 * What a reader does with a page, by weight. `die` drops the page silently, which is all that a hub sees of a crash.
 */
export const READER_BEHAVIOURS = { confirm: 140, takeAgain: 4, giveBack: 2, fail: 2, confirmHalf: 1, die: 1 }

/** How a run steers its readers. */
export interface ReaderControl {
  /** While true, readers sometimes fail or drop the messages that they hold. */
  isUnreliable: boolean
  nextBehaviour(): keyof typeof READER_BEHAVIOURS
  stop: AbortSignal
}

const RETRY_DELAY = 100

let readers = 0

/** As in the SDK, a reader name is used for one page or one loop. */
function newReader(): string {
  return `r${readers++}`
}

const isPoison = ({ text }: SeenMessage) => text.startsWith("fail ")

/** Answers a request. The key ensures one answer, however often the request is delivered. */
async function answer(me: RecordingClient, { id, from, text }: SeenMessage): Promise<void> {
  // The leaver's answer would be erased, which opens the request again, and the checker lets a request end only once.
  if (!text.startsWith("answer ") || me.member === LEAVER) return
  const words = `read ${CANARY} ${me.team.plan.name} ${me.member} re${id}`
  await me.send({ to: from, kind: "response", replyTo: id, text: words, key: `re ${id}` })
}

async function handle(me: RecordingClient, { got = [], reader }: Take): Promise<void> {
  await Promise.all([
    ...got.map((message) => answer(me, message)),
    me.ack(got.filter((message) => !isPoison(message))),
    me.release(got.filter(isPoison), reader, true),
  ])
}

/** Takes one page without waiting, and handles it. */
export async function readOnce(me: RecordingClient, how: "read" | "pull"): Promise<Take> {
  const take = await me.take(how, newReader(), 500)
  await handle(me, take)
  return take
}

/** Reads page by page with `take`. Closing the client ends a blocked call. */
export async function readPages(
  me: RecordingClient,
  how: "wait" | "pull",
  control: ReaderControl,
  random: Random,
): Promise<void> {
  while (!control.stop.aborted) {
    const [reader, limit] = [newReader(), random.pick([5, 50, 200, 200])]
    const take = await me.take(how, reader, limit, reader)
    const { got = [] } = take
    const behaviour = control.isUnreliable && got.length > 0 ? control.nextBehaviour() : "confirm"
    if (behaviour === "takeAgain") await me.take(how, reader, limit, reader)

    if (behaviour === "giveBack" || behaviour === "fail") await me.release(got, reader, behaviour === "fail")
    else if (behaviour === "confirmHalf") await handle(me, { ...take, got: got.slice(0, got.length / 2) })
    else if (behaviour !== "die") await handle(me, take)

    if (how === "pull" && got.length < limit) await sleep(500, control.stop)
    else if (take.error) await sleep(RETRY_DELAY, control.stop)
  }
}

/** Reads with `inbox()`, as most programs do. Asking for the next message acknowledges the previous one. */
export async function readInLoop(me: RecordingClient, control: ReaderControl, random: Random): Promise<void> {
  const { lease } = me.team.plan
  while (!control.stop.aborted) {
    const reader = newReader()
    const loop = me.client.inbox({ signal: control.stop })[Symbol.asyncIterator]()
    for (;;) {
      const { got = [] } = await me.record<Take>({ op: "take", how: "wait", reader }, async () => {
        const { done, value } = await loop.next()
        if (done) control.stop.throwIfAborted()
        return { got: [toSeenMessage(value)] }
      })
      const [message] = got
      if (!message) break
      const ids = [message.id]
      if (isPoison(message) || (control.isUnreliable && random.oneIn(15))) {
        await me.record({ op: "release", ids }, () => loop.return().then(() => ({})))
        break
      }
      await answer(me, message)
      me.team.calls.push({ op: "ack", ids, member: me.member, client: me.number, began: now(), ended: now() })
    }
    // A loop is slow and blocks the competing readers, so give them time to catch up.
    await sleep(control.isUnreliable ? random.between(lease / 3, 2 * lease) : RETRY_DELAY, control.stop)
  }
}

/** Follows the audit log in bursts. The checker compares the hashes seen here with the final log. */
export async function followLog(me: RecordingClient, { stop }: ReaderControl): Promise<void> {
  while (!stop.aborted) {
    const events: Follow["events"] = []
    await me.record<Follow>({ op: "follow", events }, async () => {
      for await (const { seq, hash } of me.client.events({ signal: stop }))
        if (events.push({ seq, hash }) === 400) break
      return {}
    })
    await sleep(1000, stop)
  }
}
