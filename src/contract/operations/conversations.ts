import * as z from "zod"
import { entry } from "../entry.js"
import { fields, flag, id, text, time } from "../fields.js"
import type { Operations } from "../operation.js"
import { searchWords } from "./mail.js"
import { pageOf, paging } from "./paging.js"

export const conversationOperations = {
  conversations: {
    summary: "Whom the caller can talk to.",
    route: "GET /v1/page/conversations",
    access: "page",
    page: true,
    input: fields({}),
    output: z.object({ partners: z.array(z.object({ name: z.string(), unread: z.int(), lastAt: time.nullable() })) }),
  },
  conversation: {
    summary: "As `history`, or the passive messages. It takes nothing.",
    route: "GET /v1/page/conversation",
    access: "page",
    page: true,
    input: fields({
      member: text.optional(),
      with: text.optional(),
      thread: id.optional(),
      passive: flag.optional(),
      ...paging,
    }),
    output: pageOf(entry),
  },
  neighbours: {
    summary: "The conversation that a message is in: a room, that of two members, or else all mail.",
    route: "GET /v1/page/neighbours",
    access: "page",
    page: true,
    input: fields({ id }),
    output: z.object({
      id: z.string(),
      room: z.string().optional(),
      between: z.array(z.string()).optional(),
      cursor: z.string().nullable().describe("Of the page that has it in the middle. Null for the newest page."),
    }),
  },
  findEntries: {
    summary: "As `search`.",
    route: "GET /v1/page/search",
    access: "page",
    page: true,
    input: fields({ words: searchWords, ...paging }),
    output: pageOf(entry),
  },
} satisfies Operations
