import { coerceFlag, fields, flag, foldSpelling, id, text, wholeNumber } from "../../contract/fields.js"
import { kindsWhere, PRIORITIES } from "../../contract/kinds.js"
import type { Page, ShownMessage } from "../../contract/message.js"
import type { Caller, Input } from "../../contract/operations.js"
import { moreMessages } from "../../contract/wording/backlog.js"
import { frameMessage, frameMessages, frameOptionsFor, messagesThatFit } from "../../contract/wording/frame.js"
import { describeReceipt } from "../../contract/wording/receipt.js"
import { parseDuration, SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"

import { sizeOf } from "../../core/text-limit.js"
import { parseInput } from "../../core/validate.js"
import { takeMail } from "../local/leased-messages.js"
import type { OutgoingMessage } from "../local/local-context.js"
import { parseData } from "./arguments.js"
import { fileText } from "./file-text.js"
import { paginate } from "./paging.js"
import { described, INTEGER, STRING, STRINGS, type Tool, type ToolResult } from "./tool.js"

// The strictest client gives up on a tool after a minute.
const MAX_WAIT = 50 * SECOND

const MAX_DELIVERIES_SHOWN = 20

const limit = wholeNumber(1, 1000).optional()

const send: Tool<keyof OutgoingMessage | "withdraw"> = {
  name: "msg_send",
  description: "Message teammates. A request's answer comes as mail, so end your turn; don't poll.",
  properties: {
    to: described("Names or groups, with commas; all; human; a room, as coordination: the hub picks who answers"),
    text: STRING,
    kind: described("request: needs an answer. status_update, heads_up: wake nobody. escalation: for the human", {
      type: "string",
      enum: kindsWhere(({ hiddenFromTools }) => !hiddenFromTools),
    }),
    replyTo: described("Id that you answer"),
    priority: { type: "string", enum: PRIORITIES },
    subject: STRING,
    data: described("JSON"),
    ref: described("file:PATH, url:, commit:, task: or message:ID"),
    report: described("Full text, as the ref. No kind: no wake"),
    tags: STRINGS,
    deadline: described("As in 10m"),
    options: described("Answers to offer", STRINGS),
    recommend: STRING,
    choice: described("Option you pick"),
    replaces: described("Your earlier id"),
    withdraw: described("Id to take back"),
  },
  async run({ withdraw, ...envelope }, caller) {
    if (withdraw === undefined || coerceFlag(withdraw) === false)
      return { text: describeReceipt(await caller.call("send", normalizeEnvelope(envelope))).join("\n") }
    const message = await caller.call("withdraw", { id: parseInput(fields({ withdraw: id }), { withdraw }).withdraw })
    return { text: `${message.id} is withdrawn. ${describeDeliveries(message)}` }
  },
}

function normalizeEnvelope(envelope: Record<string, unknown>): Input<"send"> {
  const entries = Object.entries(envelope).map(([field, value]) => {
    if (["data", "payload"].includes(foldSpelling(field))) return [field, parseData(value)]
    // A model doesn't mean milliseconds by a bare number. As text, it is refused for having no unit.
    return [field, foldSpelling(field) === "deadline" && typeof value === "number" ? String(value) : value]
  })
  return Object.fromEntries(entries)
}

const inbox: Tool<keyof Input<"inbox">> = {
  name: "msg_inbox",
  description: "See unread mail and passive reports; takes none.",
  properties: { cursor: STRING },
  isReadOnly: true,
  async run(args, caller) {
    const input = parseInput(fields({ limit, cursor: text.optional() }), args)
    const load = (limit = input.limit) => caller.call("inbox", { ...input, limit })
    return framePage(caller, load, "No unread mail.")
  },
}

const read: Tool<keyof Input<"take">> = {
  name: "msg_read",
  description: "Take your unread mail.",
  properties: { wait: described("Up to 50s, if nothing else wakes you") },
  run(args, caller, signal) {
    const wait = typeof args.wait === "boolean" ? String(args.wait) : args.wait
    const input = parseInput(fields({ limit, wait: text.optional() }), { ...args, wait })
    return take(caller, { limit: input.limit, wait: parseWait(input.wait) }, signal, "msg_read", "No new mail.")
  },
}

function parseWait(written = "false"): number {
  if (/^(true|false)$/i.test(written)) return /^t/i.test(written) ? MAX_WAIT : 0
  return Math.min(MAX_WAIT, parseDuration(/^\d+$/.test(written) ? `${written}s` : written))
}

const pull: Tool<keyof Input<"take">> = {
  name: "msg_pull",
  description: "Take your passive reports; nothing else does.",
  properties: {},
  run: (args, caller, signal) =>
    take(caller, { ...parseInput(fields({ limit }), args), passive: true }, signal, "msg_pull", "No reports."),
}

async function take(
  caller: Caller,
  input: Input<"take">,
  signal: AbortSignal,
  tool: string,
  ifNone: string,
): Promise<ToolResult> {
  const me = await caller.call("me", {})
  const { page, leased } = await takeMail(caller, { ...input, forModel: true }, signal)
  const rest = page.more ? `\n(${moreMessages(page.more)}: call ${tool} again.)` : ""
  return { text: frameMessages(page.messages, frameOptionsFor(me)) + rest || ifNone, leased }
}

const historyArguments = fields(
  {
    id: id.optional(),
    offset: wholeNumber(0).optional(),
    recipients: flag.optional(),
    search: text.optional(),
    member: text.optional(),
    with: text.optional(),
    thread: id.optional(),
    limit,
    cursor: text.optional(),
  },
  { query: "search", words: "search", q: "search" },
)

const history: Tool = {
  name: "msg_history",
  description: "Past mail, newest first. With id: one message, its true sender and how far it got.",
  properties: {
    with: described("A teammate or room"),
    thread: described("Message id"),
    search: STRING,
    id: STRING,
    recipients: { type: "boolean" },
    offset: INTEGER,
    limit: INTEGER,
    cursor: STRING,
  },
  isReadOnly: true,
  async run(args, caller) {
    const { id, offset, recipients, search, ...filter } = parseInput(historyArguments, args)
    if (id !== undefined && recipients) {
      const text = (await caller.call("show", { id })).deliveries.map(describeDelivery).join("\n")
      return { text: await paginate({ text, tool: "msg_history", args: { id, recipients } }, caller, offset) }
    }
    if (id !== undefined) {
      const [message, me] = await Promise.all([caller.call("show", { id }), caller.call("me", {})])
      const facts = `Came in via ${message.via}. ${describeDeliveries(message)}`
      const file = message.snapshot?.kept ? fileText(await caller.call("snapshot", { id })) : undefined
      return {
        text: `${frameMessage(message, frameOptionsFor(me, sizeOf(facts, me.textLimit) + 1), offset, file)}\n${facts}`,
      }
    }
    const conflicting = search && (["member", "with", "thread"] as const).find((name) => filter[name] !== undefined)
    if (conflicting)
      throw new EarshotError(
        "invalid_input",
        `search can't be combined with "${conflicting}".`,
        "Leave out one of them.",
      )
    const load = (limit = filter.limit ?? 20) =>
      search === undefined
        ? caller.call("history", { ...filter, limit })
        : caller.call("search", { words: search, cursor: filter.cursor, limit })
    return framePage(caller, load, "No messages.")
  },
}

/** Shows as much of a page as fits. A page that is cut short is loaded again, to get the cursor for that place. */
async function framePage(caller: Caller, load: (limit?: number) => Promise<Page>, ifNone: string): Promise<ToolResult> {
  const [whole, me] = await Promise.all([load(), caller.call("me", {})])
  const fitting = messagesThatFit(whole.messages, frameOptionsFor(me)).length
  const { messages, next } = fitting < whole.messages.length ? await load(fitting) : whole
  const rest = next ? `\n(There are more: call again with cursor "${next}".)` : ""
  return { text: frameMessages(messages, frameOptionsFor(me)) + rest || ifNone }
}

function describeDeliveries({ id, deliveries }: ShownMessage): string {
  const more = deliveries.length - MAX_DELIVERIES_SHOWN
  const rest = more > 0 ? `, and ${more} more: msg_history ${JSON.stringify({ id, recipients: true })}` : "."
  return deliveries.slice(0, MAX_DELIVERIES_SHOWN).map(describeDelivery).join(", ") + rest
}

function describeDelivery({ to, state }: ShownMessage["deliveries"][number]): string {
  return `${to}: ${state}`
}

export const mailTools: Tool[] = [send, inbox, read, pull, history]
