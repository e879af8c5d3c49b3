import { existsSync, rmSync } from "node:fs"
import { parse } from "jsonc-parser"
import type { Signal } from "../../contract/signal.js"
import { callInHook, MAX_CALLS, type ToolCall } from "../../shared/clients/activity.js"
import { dig } from "../../shared/clients/loose-json.js"
import { markerPath } from "../../shared/clients/marker-paths.js"
import { readTail } from "../../shared/clients/transcript.js"
import type { Context } from "./context.js"
import type { Session } from "./sessions.js"

// The tool calls of a session that has no transcript, as its hooks told them. Most after-tool hooks never reach the
// hub: after-tool.sh appends the start of their input to a log, which the next hook that does reach it moves to the row.

const SEPARATOR = "\x1e"

type Logging = Pick<Session, "client" | "nativeId">

function logPath({ dir }: Context, { client, nativeId }: Logging): string | null {
  const marker = dir && nativeId && markerPath(dir, client, nativeId)
  return marker ? `${marker}.calls` : null
}

/** The oldest first. */
export function hookedCalls(context: Context, session: Session): ToolCall[] {
  const path = logPath(context, session)
  const entries = path ? readTail(path).text.split(SEPARATOR).slice(0, -1).slice(-MAX_CALLS) : []
  const logged = entries.flatMap((entry): ToolCall[] => {
    // An entry is cut off anywhere, and this parser keeps what came before the cut.
    const input: unknown = parse(entry)
    const call = dig(input, "agent_id") === undefined && callInHook(input)
    return call ? [{ ...call, at: null, state: "done" }] : []
  })
  return [...(session.calls ?? []), ...logged].slice(-MAX_CALLS)
}

/** The change to a session that records a hook's call, after those in the log. */
export function withHookedCall(context: Context, session: Session, signal: Signal): Pick<Session, "calls"> {
  const transcript = signal.transcript ?? session.transcript
  if (transcript && existsSync(transcript)) return { calls: undefined }
  const calls = hookedCalls(context, session)
  removeCallLog(context, session)
  if (signal.call) calls.push({ ...signal.call, at: context.tx.now, state: "done" })
  return { calls: calls.length > 0 ? calls.slice(-MAX_CALLS) : undefined }
}

export function removeCallLog(context: Context, session: Logging): void {
  const path = logPath(context, session)
  if (path) rmSync(path, { force: true })
}
