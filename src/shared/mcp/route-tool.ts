import { choice, fields, fraction, text, wholeNumber } from "../../contract/fields.js"
import type { RoomView } from "../../contract/routing.js"
import { quoteLines } from "../../contract/wording/frame.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { parseInput } from "../../core/validate.js"
import { paginate } from "./paging.js"
import { described, INTEGER, type Tool } from "./tool.js"

const ACTIONS = ["defer", "claim", "synthesize", "explain", "rooms", "create", "join", "leave"] as const

const routeArguments = fields(
  {
    action: choice("an action", [...ACTIONS, "digest"], { list: "rooms" }),
    id: text.optional(),
    to: text.optional(),
    confidence: fraction.optional(),
    scope: text.optional(),
    offset: wholeNumber(0).optional(),
  },
  { room: "id", name: "id", message: "id", with: "to" },
)

export const routeTool: Tool = {
  name: "route",
  description: "For a room post: defer it if it isn't yours.",
  properties: {
    action: { type: "string", enum: ACTIONS },
    id: described("Post id, or room name"),
    to: described("Who takes it, or builds on your reply"),
    offset: INTEGER,
  },
  async run(args, caller) {
    const { action, id, to, confidence, scope, offset } = parseInput(routeArguments, args)
    const inParts = async (text: string) => ({
      text: await paginate({ text, tool: "route", args: { action } }, caller, offset),
    })
    if (action === "rooms")
      return inParts((await caller.call("rooms", {})).rooms.map((room) => describeRoom(room, Infinity)).join("\n"))
    if (action === "digest") {
      const { agents } = await caller.call("digest", {})
      const lines = agents
        .filter(({ topics }) => topics.length > 0)
        .map(({ name, topics }) => `${name} | ${topics.map(({ topic }) => topic).join(", ")}`)
      return inParts(lines.join("\n") || "Nothing is learned yet.")
    }
    if (id === undefined)
      throw new EarshotError("invalid_input", `${action} needs an id: that of the post, or the name of the room.`)
    if (action === "create" || action === "join" || action === "leave")
      return { text: describeRoom(await caller.call(`${action}Room`, { name: id, members: to })) }

    const input = {
      explain: { id },
      claim: { id, confidence, scope },
      defer: { id, to },
      synthesize: { id, to, confidence, scope },
    }[action]
    const { mode, responders, reason, final, scores } = await caller.call(`${action}Route`, input)
    const outcome = `${final ? "It is with" : "It is not decided yet, and may go to"} ${listed(responders) || "nobody"} (${mode}).`
    const evidence =
      action === "explain"
        ? scores.slice(0, 5).map((one) => `${one.name} ${one.score}: ${one.evidence.join("; ") || "no evidence"}`)
        : []
    return { text: `${outcome}\n${quoteLines([reason, ...evidence].join("\n"))}` }
  },
}

function describeRoom({ name, members }: RoomView, most = 12): string {
  return `${name}: ${listed(members, "and", most) || "nobody"}`
}
