import { stat } from "node:fs/promises"
import type { ClientName } from "../../../contract/client-names.js"
import { type Activity, describeArguments, MAX_CALLS, type ToolCall } from "../activity.js"
import { textOf } from "../loose-json.js"
import { ADAPTERS } from "../registry.js"
import type { Step } from "./step.js"

interface Conversation {
  client: ClientName
  transcript?: string
  nativeId: string | null
}

/** The end of a conversation, from its client's own record. Null if there is none, or it can't be read. */
export async function readActivity(
  { client, transcript, nativeId }: Conversation,
  { after }: { after?: number } = {},
): Promise<Activity | null> {
  const read = transcript && (await ADAPTERS[client].loadStepReader?.())
  if (!read) return null
  try {
    // Opening a pipe would never return.
    return (await stat(transcript)).isFile() ? await summarize(read(transcript, nativeId), after) : null
  } catch {
    return null
  }
}

async function summarize(newestFirst: AsyncIterable<Step>, after?: number): Promise<Activity> {
  let lastText: string | null = null
  const calls = new Map<unknown, ToolCall>()
  const endings = new Map<unknown, ToolCall["state"]>()
  for await (const step of newestFirst) {
    if (after !== undefined && step.type !== "result" && !(step.at > after)) break
    if (step.type === "text") lastText ??= step.text
    if (step.type === "result" && endings.get(step.id) !== "failed")
      endings.set(step.id, step.hasFailed ? "failed" : "done")
    if (step.type === "call" && calls.size < MAX_CALLS && !calls.has(step.id)) {
      const state = step.state ?? endings.get(step.id) ?? (lastText === null ? "running" : "unfinished")
      const tool = textOf(step.tool) ?? "a tool"
      calls.set(step.id, { tool, text: describeArguments(step.args), at: step.at || null, state })
    }
    if (lastText !== null && calls.size === MAX_CALLS) break
  }
  return { lastText, calls: [...calls.values()].reverse() }
}
