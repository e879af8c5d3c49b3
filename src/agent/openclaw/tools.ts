import { choice, fields, id, names, text, wholeNumber } from "../../contract/fields.js"
import type { Caller } from "../../contract/operations.js"
import { describeReceipt } from "../../contract/wording/receipt.js"
import { parseInput } from "../../core/validate.js"
import { dropEmptyArguments } from "../../shared/mcp/arguments.js"
import { fileText } from "../../shared/mcp/file-text.js"
import { callerFor, isConfigured, resolveAccount } from "./accounts.js"
import { CHANNEL, type PluginApi } from "./gateway-api.js"
import { POST_TOOL, READ_TOOL } from "./manifest.js"
import { describeError, frame, frameAll } from "./wording.js"

const ROOM = "coordination"
const KINDS = ["question", "inform", "flag", "propose"] as const
const STRING = { type: "string" }

interface TeamTool {
  name: string
  description: string
  properties: object
  required: string[]
  run(args: Record<string, unknown>, caller: Caller): Promise<string>
}

const postArguments = fields(
  { kind: choice("a kind of post", KINDS), text, to: names.optional() },
  { type: "kind", content: "text", message: "text" },
)

const post: TeamTool = {
  name: POST_TOOL,
  description:
    `Post to your team's ${ROOM} room. question and propose need an answer, which comes as a message. ` +
    "flag wakes whoever it concerns. inform wakes nobody.",
  properties: {
    kind: { ...STRING, enum: KINDS },
    text: STRING,
    to: { ...STRING, description: "Teammates, with commas. Leave out to let the hub choose." },
  },
  required: ["kind", "text"],
  async run(args, caller) {
    const { to = [], ...rest } = parseInput(postArguments, args)
    return describeReceipt(await caller.call("send", { ...rest, to: [ROOM, ...to] })).join("\n")
  },
}

const readArguments = fields({
  limit: wholeNumber(1, 50).default(10),
  cursor: text.optional(),
  id: id.optional(),
  offset: wholeNumber(0).optional(),
})

const read: TeamTool = {
  name: READ_TOOL,
  description: `Read your team's ${ROOM} room, newest first. With id: any one message, and its file.`,
  properties: { limit: { type: "integer" }, cursor: STRING, id: STRING, offset: { type: "integer" } },
  required: [],
  async run(args, caller) {
    const { id, offset, ...page } = parseInput(readArguments, args)
    const { contextLimit } = await caller.call("me", {})
    if (id !== undefined) {
      const message = await caller.call("show", { id })
      const file = message.snapshot?.kept ? fileText(await caller.call("snapshot", { id })) : undefined
      return frame(message, contextLimit, offset, file)
    }
    const { messages, next } = await caller.call("history", { member: ROOM, ...page })
    const rest = next ? `\n(There are more: call again with cursor "${next}".)` : ""
    return frameAll(messages, contextLimit) + rest || `Nothing has been posted in ${ROOM}.`
  },
}

export function registerTools(api: PluginApi): void {
  for (const { name, description, properties, required, run } of [post, read]) {
    api.registerTool(
      ({ config = api.config, messageChannel, agentAccountId }) => {
        // In a turn that another channel began, the id is one of that channel's accounts.
        const account = resolveAccount(config, messageChannel === CHANNEL ? agentAccountId : undefined)
        if (!account.enabled || !isConfigured(account)) return null
        return {
          name,
          label: name,
          description,
          parameters: { type: "object", properties, required },
          async execute(_, args) {
            try {
              const said = await run(dropEmptyArguments({ ...(args as object) }), await callerFor(account))
              return { content: [{ type: "text", text: said }], details: {} }
            } catch (cause) {
              throw new Error(describeError(cause))
            }
          },
        }
      },
      { name },
    )
  }
}
