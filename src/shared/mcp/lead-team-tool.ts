import { fields, text } from "../../contract/fields.js"
import { frameOptionsFor } from "../../contract/wording/frame.js"
import { framePeek } from "../../contract/wording/peek.js"
import { describeRestarted } from "../../contract/wording/restart.js"
import { EarshotError } from "../../core/errors.js"
import { parseInput } from "../../core/validate.js"
import { REPORTS, teamTool } from "./team-tool.js"
import { described, type Tool } from "./tool.js"

const actions = fields({ peek: text.optional(), restart: text.optional() })

/** A lead's `team` tool. Arguments cost its model fewer bytes than tools of their own would. */
export const leadTeamTool: Tool = {
  ...teamTool,
  properties: {
    ...teamTool.properties,
    report: described("overlaps: files that two members change. usage: tokens", { type: "string", enum: REPORTS }),
    peek: described("Name: see what it is doing"),
    restart: described("Name: start it again"),
  },
  isReadOnly: false,
  async run(args, caller, signal) {
    const { action, report = action, name, offset, ...named } = args
    // A model may well write {action: "peek", name: "ada"}.
    const given = report === "peek" || report === "restart" ? { [report]: name ?? "", ...named } : named
    if (!("peek" in given || "restart" in given)) return teamTool.run(args, caller, signal)
    const { peek, restart } = parseInput(actions, given)
    if (peek && !restart) {
      const [seen, me] = await Promise.all([caller.call("peek", { name: peek }), caller.call("me", {})])
      return { text: framePeek(seen, frameOptionsFor(me)) }
    }
    if (restart && !peek)
      return { text: describeRestarted(await caller.call("restart", { name: restart }, { signal })) }
    throw new EarshotError("invalid_input", "give one agent's name, either as peek or as restart.")
  },
}
