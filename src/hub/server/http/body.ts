import type { ServerResponse } from "node:http"
import type { Context } from "hono"
import { decodeText } from "../../../core/decode.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError } from "../../../core/errors.js"
import { parseJson } from "../../../core/json.js"
import { limitError, MAX_SNAPSHOT_BYTES } from "../../../core/limits.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"

// In JSON one byte of text can take six, and a message has more fields than its text.
const ESCAPED = 6
const OTHER_FIELDS = 1024 * 1024 + Math.ceil((MAX_SNAPSHOT_BYTES * 4) / 3)

const PUNCTUATION_OF_OTHER_FIELDS = 128 * 1024

// A slow upload, or a call that blocks, holds up the next large body no longer than this.
const LONGEST_TURN = 2 * SECOND
const lastTurns = new WeakMap<Gateway, Promise<void>>()

/** The JSON body, or the error that says why it can't be read. The hub reports that once it knows who is calling. */
export async function readBody(c: Context, gateway: Gateway, origin: CallOrigin): Promise<unknown> {
  const sizeLimit = gateway.settings.limits.size
  const admitLargeBody = async () => {
    if (origin.token !== null) await gateway.call("me", {}, origin)
    await takeTurn(gateway, c.env?.outgoing)
  }
  try {
    const text = decodeText(await readAtMost(c.req.raw, sizeLimit, admitLargeBody), "the body")
    if (isTooIntricate(text, sizeLimit)) throw tooLarge(sizeLimit)
    return text.trim() ? parseJson(text, "the body") : {}
  } catch (cause) {
    if (cause instanceof EarshotError) return cause
    throw cause
  }
}

/**
 * Once parsed, `[{},{},…]` takes twenty times its length. Brackets, commas and colons count towards a message's size,
 * so they show beforehand that it is too large. Those in strings count too, since some fields take JSON as text.
 */
function isTooIntricate(json: string, sizeLimit: number): boolean {
  let left = Math.max(sizeLimit, MAX_SNAPSHOT_BYTES) + PUNCTUATION_OF_OTHER_FIELDS
  if (json.length <= left) return false
  const punctuation = /[[\]{},:]|\\u00(?:[57][bd]|2c|3a)/gi
  while (left >= 0 && punctuation.test(json)) left--
  return left < 0
}

function tooLarge(sizeLimit: number): EarshotError {
  return limitError("the message is", "size", sizeLimit, "bytes")
}

/** A team's large bodies are read and answered one by one, so that many at once take no more memory than one. */
async function takeTurn(gateway: Gateway, outgoing: ServerResponse | undefined): Promise<void> {
  const before = lastTurns.get(gateway) ?? Promise.resolve()
  const ourTurn = (end: () => void) => {
    if (!outgoing || outgoing.closed) return end()
    outgoing.once("close", end)
    setTimeout(end, LONGEST_TURN).unref()
  }
  lastTurns.set(
    gateway,
    before.then(() => new Promise<void>(ourTurn)),
  )
  await before
}

async function readAtMost(
  request: Request,
  sizeLimit: number,
  admitLargeBody: () => Promise<void>,
): Promise<Uint8Array> {
  const most = sizeLimit * ESCAPED + OTHER_FIELDS
  const large = Math.max(sizeLimit, MAX_SNAPSHOT_BYTES)
  const declared = request.headers.get("content-length")
  if (Number(declared) > most) throw tooLarge(sizeLimit)
  if (Number(declared) > large) await admitLargeBody()
  if (declared !== null) return new Uint8Array(await request.arrayBuffer())

  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of request.body ?? []) {
    size += chunk.length
    if (size > most) throw tooLarge(sizeLimit)
    if (size > large && size - chunk.length <= large) await admitLargeBody()
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
