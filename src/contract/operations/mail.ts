import * as z from "zod"
import { withoutEscapeCodes } from "../../core/escape-codes.js"
import { MAX_PAGE_SIZE } from "../../core/limits.js"
import { envelope } from "../envelope.js"
import { fields, flag, id, key, label, lenient, listOf, pageSize, text, wait } from "../fields.js"
import { message, page, receipt, shownMessage } from "../message.js"
import type { Operations } from "../operation.js"

/** Escape codes are dropped, since the words may have been copied from coloured output. */
export const searchWords = lenient(label(1000), (value) =>
  typeof value === "string" ? withoutEscapeCodes(value) : value,
)

const cursor = text.optional().describe("`next` of the page before.")
const ids = listOf(id, MAX_PAGE_SIZE)
const reader = label(100)
  .optional()
  .describe(
    "Names this process. While one reader holds a sender's message, other readers don't get that sender's next.",
  )
const changedIds = z.object({ ids: z.array(z.string()).describe("Those that it applied to.") })

export const mailOperations = {
  send: {
    summary: "Send a message. The receipt means that it is on disk.",
    route: "POST /v1/messages",
    access: "member",
    guest: "seesReferencedTask",
    page: true,
    creates: "message",
    input: envelope,
    output: receipt,
  },
  show: {
    summary: "One message, and how far it has got with each recipient.",
    route: "GET /v1/messages/:id",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ id }),
    output: shownMessage,
  },
  withdraw: {
    summary: "Take back a message. Whoever has read it is told.",
    route: "POST /v1/messages/:id/withdraw",
    access: "member",
    guest: "open",
    page: true,
    returnsMessages: true,
    input: fields({ id, key }),
    output: shownMessage,
  },
  answer: {
    summary: "Wait for the answer to a request of yours, and take it.",
    route: "POST /v1/messages/:id/answer",
    access: "member",
    guest: "open",
    returnsMessages: true,
    input: fields({ id, wait: wait.optional(), reader, key }),
    output: message,
  },
  inbox: {
    summary: "Look at unconfirmed messages, passive ones too. Takes nothing.",
    route: "GET /v1/inbox",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ limit: pageSize, cursor, passive: flag.optional().describe("False leaves passive mail out.") }),
    output: page,
  },
  take: {
    summary: "Take messages. They come again unless they are confirmed before their lease ends.",
    route: "POST /v1/inbox/take",
    access: "member",
    guest: "open",
    returnsMessages: true,
    input: fields({
      limit: pageSize,
      wait: wait.optional().describe("Block this long for a wake message, and take nothing if none comes."),
      passive: flag.optional().describe("Take the passive messages instead of the others."),
      forModel: flag.optional().describe("Take only what fits into a model's context at once."),
      asJson: flag.optional().describe("With forModel: the model gets the page as JSON, which takes more room."),
      reader,
      key,
    }),
    output: z.object({ ...page.shape, lease: z.int().describe("How long they are held, in milliseconds.") }),
  },
  ack: {
    summary: "Confirm messages, which makes them read.",
    route: "POST /v1/inbox/ack",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ ids, key }),
    output: changedIds,
  },
  extend: {
    summary: "Renew the leases of messages that are held.",
    route: "POST /v1/inbox/extend",
    access: "member",
    guest: "open",
    input: fields({ ids, reader, key }),
    output: changedIds,
  },
  release: {
    summary: "Give held messages back before their lease ends.",
    route: "POST /v1/inbox/release",
    access: "member",
    guest: "open",
    input: fields({
      ids,
      failed: flag.optional().describe("Count this as a failure. After five, a message is set aside."),
      reader,
      key,
    }),
    output: changedIds,
  },
  stopReading: {
    summary: "End one reader's blocked takes, and give back all that it holds.",
    route: "POST /v1/inbox/stop",
    access: "member",
    guest: "open",
    input: fields({ reader: label(100), key }),
    output: changedIds,
  },
  history: {
    summary: "Past messages, newest first: all, a member's, a pair's, a room's, or a thread's.",
    route: "GET /v1/history",
    access: "member",
    guest: "open",
    input: fields(
      {
        member: text.optional().describe("A member or a room."),
        with: text.optional(),
        thread: id.optional().describe("The id of any message in it."),
        limit: pageSize,
        cursor,
      },
      { room: "member" },
    ),
    output: page,
  },
  search: {
    summary:
      "Messages that have a word starting with each of the words given, or its singular or plural. Newest first.",
    route: "GET /v1/search",
    access: "member",
    guest: "open",
    input: fields({ words: searchWords, limit: pageSize, cursor }, { q: "words", query: "words" }),
    output: page,
  },
} satisfies Operations
