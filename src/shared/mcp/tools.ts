import type { Caller } from "../../contract/operations.js"
import { EarshotError, toFailure } from "../../core/errors.js"
import { didYouMean } from "../../core/suggest.js"
import { quoted } from "../../core/text.js"
import type { OutgoingMessage } from "../local/local-context.js"
import { withReport } from "../local/refs.js"
import { dropEmptyArguments } from "./arguments.js"
import { leadTeamTool } from "./lead-team-tool.js"
import { mailTools } from "./mail-tools.js"
import { routeTool } from "./route-tool.js"
import { sayTool } from "./say-tool.js"
import type { Tool, ToolResult } from "./tool.js"
import { workTools } from "./work-tools.js"
import { worktreeTools } from "./worktree-tools.js"

// The tools, independent of MCP itself, since a model that the hub runs is given the same ones.

/** In their fullest forms. A member is shown fewer, but may call any, and the hub decides who may do what. */
export const ALL_TOOLS: Tool[] = [...mailTools, ...workTools, routeTool, leadTeamTool, sayTool, ...worktreeTools]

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

export function getTool(name: string): Tool {
  const tool = ALL_TOOLS.find((candidate) => candidate.name === name.toLowerCase())
  if (tool) return tool
  const names = ALL_TOOLS.map((one) => one.name)
  throw new EarshotError("not_found", `there is no tool called ${quoted(name)}.${didYouMean(name, names)}`)
}
