import type { Caller } from "../../contract/operations.js"
import { EarshotError, toFailure } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { quoted } from "../../core/text.js"
import type { OutgoingMessage } from "../local/local-context.js"
import { withReport } from "../local/refs.js"
import { dropEmptyArguments } from "./arguments.js"
import { leadTeamTool } from "./lead-team-tool.js"
import { mailTools } from "./mail-tools.js"
import { routeTool } from "./route-tool.js"
import { sayTool } from "./say-tool.js"
import { teamTool } from "./team-tool.js"
import type { Tool, ToolResult } from "./tool.js"
import { workTools } from "./work-tools.js"
import { hasWorktreeTools, worktreeTools } from "./worktree-tools.js"

// The tools, independent of MCP itself, since a model that the hub runs is given the same ones.

const TOOLS: Tool[] = [...mailTools, ...workTools, routeTool, teamTool, sayTool]

export function toolsFor(roles: readonly (string | null)[]): Tool[] {
  const isLead = roles.some((role) => nameKey(role ?? "") === "lead")
  const tools = TOOLS.map((tool) => (isLead && tool === teamTool ? leadTeamTool : tool))
  return [...tools, ...(roles.some(hasWorktreeTools) ? worktreeTools : [])]
}

export async function runTool(
  name: string,
  args: Record<string, unknown> | undefined,
  caller: Caller,
  signal: AbortSignal,
): Promise<ToolResult> {
  return getTool(name).run(dropEmptyArguments(args), caller, signal)
}

export function describeFailure(cause: unknown): string {
  const { message, hint } = toFailure(cause).error
  return `Error: ${message}${hint ? ` ${hint}` : ""}`
}

/** For tools that run inside the hub, which must not write a file. A report is stored only as a snapshot. */
export function withReportSnapshots(caller: Caller): Caller {
  return {
    async call(name, input, options) {
      const { report, ...envelope } = input as OutgoingMessage
      const isReport = name === "send" && report !== undefined
      return caller.call(name, isReport ? (withReport(envelope, report) as typeof input) : input, options)
    },
  }
}

function getTool(name: string): Tool {
  // A role may have changed since the tools were listed, so the hub decides who may do what.
  const tool = toolsFor(["lead"]).find((candidate) => candidate.name === name.toLowerCase())
  if (tool) return tool
  const names = TOOLS.map((one) => one.name)
  throw new EarshotError("not_found", `there is no tool called ${quoted(name)}.${didYouMean(name, names)}`)
}
