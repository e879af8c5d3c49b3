import type { Message, ShownMessage } from "../../../contract/message.js"
import type { Caller } from "../../../contract/operations.js"
import { EarshotError, errorCode, orNull } from "../../../core/errors.js"
import { MAX_PAGE_SIZE } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"

// An A2A context is a thread, and has the thread's id. If the client chose another id, that is kept in a tag on the
// thread's first message.

const PREFIX = "context:"
const MAX_TAG_LENGTH = 100

/** Tags are in lower case, so a capital is written `^a`. */
export function tagFor(contextId: string): string {
  const encoded = encodeURIComponent(contextId.toWellFormed()).replace(/%..|[A-Z]/g, (part) =>
    part.length === 1 ? `^${part}` : part,
  )
  const tag = PREFIX + encoded.toLowerCase()
  if (tag.length <= MAX_TAG_LENGTH) return tag
  const hint = "Use a UUID, or leave it out to be given one."
  throw new EarshotError("invalid_input", `the contextId ${quoted(contextId)} is too long.`, hint)
}

export async function contextIdOf(caller: Caller, request: Message): Promise<string> {
  const first = request.thread === request.id ? request : await messageOrNull(caller, request.thread)
  const tag = first?.tags.find((one) => one.startsWith(PREFIX))
  const encoded = tag?.slice(PREFIX.length).replace(/\^(.)/g, (_, letter: string) => letter.toUpperCase())
  // Anyone can write a tag, so it may be malformed.
  return (encoded === undefined ? null : orNull(() => decodeURIComponent(encoded))) ?? request.thread
}

/** The thread of a context that `me` has begun. */
export async function threadOf(caller: Caller, me: string, contextId: string): Promise<string | undefined> {
  const isMine = (first: Message | null) => first?.from === me && first.thread === first.id && !first.room
  const named = /^[a-z\d]{1,16}$/.test(contextId) ? await messageOrNull(caller, contextId) : null
  if (isMine(named)) return contextId

  const { events } = await caller.call("audit", { tag: tagFor(contextId), after: 0, limit: MAX_PAGE_SIZE })
  for (const { type, message } of events) {
    if (type === "message.sent" && message && isMine(await messageOrNull(caller, message))) return message
  }
  return undefined
}

export function messageOrNull(caller: Caller, id: string): Promise<ShownMessage | null> {
  return caller.call("show", { id }).catch((cause) => (errorCode(cause) === "not_found" ? null : Promise.reject(cause)))
}
