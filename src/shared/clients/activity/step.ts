import type { ToolCall } from "../activity.js"
import { dig, textOf } from "../loose-json.js"

/** One thing in a client's record of a conversation. A call's end is in the call itself, or in a step of its own. */
export type Step =
  | { type: "text"; text: string; at: number }
  | { type: "call"; id: unknown; tool: unknown; args: unknown; at: number; state?: ToolCall["state"] }
  | { type: "result"; id: unknown; hasFailed: boolean }

/** Yields a conversation's steps, the newest first. It is stopped as soon as enough is known. */
export type StepReader = (transcript: string, conversation: string | null) => AsyncIterable<Step>

/** The step for a message's content, which is text or a list of parts. None if it has no words. */
export function textSteps(content: unknown, at: number): Step[] {
  const parts = [content].flat().flatMap((part) => textOf(part) ?? textOf(dig(part, "text")) ?? [])
  const text = parts.join("\n").trim()
  return text ? [{ type: "text", text, at }] : []
}

export function timeOf(record: unknown): number {
  return Date.parse(textOf(dig(record, "timestamp")) ?? "")
}
