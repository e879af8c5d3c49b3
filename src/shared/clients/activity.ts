import { isRecord } from "../../core/json.js"
import { truncate } from "../../core/text.js"
import { dig, textOf } from "./loose-json.js"

// What an agent has been doing, in words that are the same for every client. All of it may hold secrets.

export interface ToolCall {
  tool: string
  /** Its command, path or query. */
  text: string | null
  at: number | null
  /** `unfinished`: the agent has gone on, and no result is on record. */
  state: "running" | "done" | "failed" | "unfinished"
}

export interface Activity {
  lastText: string | null
  /** Oldest first. */
  calls: ToolCall[]
}

export const MAX_CALLS = 10
const MAX_ARGUMENT_TEXT = 500

/** The arguments that say most about a call, the most telling first. */
const MAIN_ARGUMENTS = "command cmd pattern file_path filePath notebook_path url query path description".split(" ")

/** A call's command, path or query, or else all its arguments as JSON. */
export function describeArguments(args: unknown): string | null {
  const main = textOf(args) ?? MAIN_ARGUMENTS.map((name) => textOf(dig(args, name))).find(Boolean)
  const text = main ?? (isRecord(args) && Object.keys(args).length > 0 ? JSON.stringify(args) : null)
  return text && text.length > MAX_ARGUMENT_TEXT ? `${truncate(text, MAX_ARGUMENT_TEXT - 1)}…` : text
}

/** The call that an after-tool hook was run for. */
export function callInHook(input: unknown): Pick<ToolCall, "tool" | "text"> | undefined {
  const tool = textOf(dig(input, "tool_name"))
  return tool ? { tool: truncate(tool, 200), text: describeArguments(dig(input, "tool_input")) } : undefined
}
