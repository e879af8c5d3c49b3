import { type Clock, systemClock } from "../../../core/clock.js"
import { SECOND } from "../../../core/duration.js"

// Proxies close a silent connection, and Node's own fetch gives up after five minutes. An answer may take hours.
export const KEEP_ALIVE_EVERY = 25 * SECOND

/** The result of `work`, or null once a keep-alive is due. */
export function resultOrTimeout<Result>(work: Promise<Result>, clock: Clock = systemClock): Promise<Result | null> {
  return new Promise((resolve, reject) => {
    const cancel = clock.at(clock.now() + KEEP_ALIVE_EVERY, () => resolve(null))
    work.then(resolve, reject).finally(cancel)
  })
}

/** A body of `chunks`, with `filler` whenever a keep-alive is due. A chunk is pulled only when the last was read. */
export function keepAliveStream(
  chunks: AsyncIterator<string>,
  filler: string,
  clock?: Clock,
): ReadableStream<Uint8Array> {
  let next: Promise<IteratorResult<string>> | null = null
  const pull = async (body: ReadableStreamDefaultController<Uint8Array>) => {
    next ??= chunks.next()
    const chunk = await resultOrTimeout(next, clock)
    if (chunk) next = null
    if (chunk?.done) body.close()
    else body.enqueue(Buffer.from(chunk?.value ?? filler))
  }
  return new ReadableStream({ pull }, { highWaterMark: 0 })
}
