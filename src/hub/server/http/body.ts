import type { ServerResponse } from "node:http"
import type { Context } from "hono"
import { decodeText } from "../../../core/decode.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError } from "../../../core/errors.js"
import { parseJson } from "../../../core/json.js"
import { limitError, MAX_SNAPSHOT_BYTES } from "../../../core/limits.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"

// A body may be larger than the limit on a message: JSON escapes a byte in up to six, and there are other fields.
const MAX_ESCAPE_BYTES = 6
const OTHER_FIELDS_BYTES = 1024 * 1024 + Math.ceil((MAX_SNAPSHOT_BYTES * 4) / 3)
const OTHER_FIELDS_PUNCTUATION = 128 * 1024

// A slow upload, or a call that blocks, holds up the next large body no longer than this.
const MAX_QUEUE_HOLD = 2 * SECOND
const largeBodyQueues = new WeakMap<Gateway, Promise<void>>()

/** The JSON body, or the error that says why it is unreadable. The dispatcher throws that after authenticating. */
export async function readBody(c: Context, gateway: Gateway, origin: CallOrigin): Promise<unknown> {
  const sizeLimit = gateway.settings.limits.size
  const admitLargeBody = async () => {
    if (origin.token !== null) await gateway.call("me", {}, origin)
    await queueLargeBody(gateway, c.env?.outgoing)
  }
  try {
    const text = decodeText(await readAtMost(c.req.raw, sizeLimit, admitLargeBody), "the body")
    if (hasTooManyValues(text, sizeLimit)) throw tooLarge(sizeLimit)
    return text.trim() ? parseJson(text, "the body") : {}
  } catch (cause) {
    if (cause instanceof EarshotError) return cause
    throw cause
  }
}

/**
 * Catches a body that would fill memory when parsed: `[{},{},…]` takes twenty times its length. Brackets, commas and
 * colons count towards a message's size, so too many prove it too large. Those in strings count too, since some fields
 * take JSON as text.
 */
function hasTooManyValues(json: string, sizeLimit: number): boolean {
  let left = Math.max(sizeLimit, MAX_SNAPSHOT_BYTES) + OTHER_FIELDS_PUNCTUATION
  if (json.length <= left) return false
  const punctuation = /[[\]{},:]|\\u00(?:[57][bd]|2c|3a)/gi
  while (left >= 0 && punctuation.test(json)) left--
  return left < 0
}

function tooLarge(sizeLimit: number): EarshotError {
  return limitError("the message is", "size", sizeLimit, "bytes")
}

/** A team's large bodies are read and answered one by one, so that many at once take no more memory than one. */
async function queueLargeBody(gateway: Gateway, outgoing: ServerResponse | undefined): Promise<void> {
  const before = largeBodyQueues.get(gateway) ?? Promise.resolve()
  const holdQueue = (end: () => void) => {
    if (!outgoing || outgoing.closed) return end()
    outgoing.once("close", end)
    setTimeout(end, MAX_QUEUE_HOLD).unref()
  }
  const done = before.then(() => new Promise<void>(holdQueue))
  largeBodyQueues.set(gateway, done)
  await before
}

async function readAtMost(request: Request, sizeLimit: number, admitLargeBody: () => Promise<void>) {
  const max = sizeLimit * MAX_ESCAPE_BYTES + OTHER_FIELDS_BYTES
  const large = Math.max(sizeLimit, MAX_SNAPSHOT_BYTES)
  const declared = request.headers.get("content-length")
  if (Number(declared) > max) throw tooLarge(sizeLimit)
  if (Number(declared) > large) await admitLargeBody()
  if (declared !== null) return new Uint8Array(await request.arrayBuffer())

  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of request.body ?? []) {
    size += chunk.length
    if (size > max) throw tooLarge(sizeLimit)
    if (size > large && size - chunk.length <= large) await admitLargeBody()
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
