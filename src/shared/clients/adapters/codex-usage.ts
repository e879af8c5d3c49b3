import { open, readdir, stat } from "node:fs/promises"
import { dirname, join } from "node:path"
import { DAY, MINUTE } from "../../../core/duration.js"
import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader, readBytes } from "../usage/appended-lines.js"
import { countsIn, reportedTokens, type UsageSource } from "../usage/reader.js"

// Codex writes a `token_usage_record` for each response. Earlier versions have only `token_count` events, which are
// also sent when nothing new was spent, and then repeat the running total.

interface State {
  hasRecords: boolean
  total: string
  isTurnCounted: boolean
}

/** A file's first line names its thread's origin before anything long. */
const HEAD_BYTES = 2048

export const readUsage = appendedLinesReader<State>({
  markers: ['"token_usage_record"', '"token_count"', '"task_complete"'],
  otherFiles: subagentFiles,

  requestIn(record, state, name) {
    const field = (...path: string[]) => dig(record, "payload", ...path)
    const at = timeOf(record)
    if (dig(record, "type") === "token_usage_record") {
      Object.assign(state, { hasRecords: true, isTurnCounted: true })
      const isCopied = !name.includes(textOf(field("thread_id")) ?? "")
      return isCopied
        ? undefined
        : { id: textOf(field("response_id")) ?? String(at), at, tokens: tokensIn(field("usage")) }
    }
    if (field("type") === "task_complete") {
      const isUnreported = !state.isTurnCounted && field("last_agent_message")
      state.isTurnCounted = false
      return isUnreported ? { id: String(at), at, tokens: null } : undefined
    }
    if (state.hasRecords || !field("info")) return undefined
    const total = Object.values(field("info", "total_token_usage") ?? {}).join()
    const tokens = total === state.total ? null : tokensIn(field("info", "last_token_usage"))
    state.total = total
    if (!tokens) return undefined
    state.isTurnCounted = true
    return { id: `${name.slice(-14)} ${total}`, at, tokens }
  },
})

/** `input_tokens` includes all that touched the cache, and `output_tokens` the reasoning. */
function tokensIn(usage: unknown) {
  const count = countsIn(usage)
  const cached = count("cached_input_tokens")
  return reportedTokens({ input: count("input_tokens") - cached, cached, output: count("output_tokens") })
}

/** A subagent is a thread like any other, in sessions/YEAR/MONTH/DAY. Its `session_id` is that of the topmost thread. */
async function subagentFiles({ transcript, conversation, after }: UsageSource): Promise<string[]> {
  const sessions = join(dirname(transcript), "..", "..", "..")
  // The folders go by local time.
  const firstDay = new Date(after - DAY).toISOString().slice(0, 10).split("-")
  const found: string[] = []
  for (const folder of await foldersFrom(sessions, firstDay))
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name)
      const head = name.endsWith(".jsonl") && (await isChangedAfter(path, after)) ? await headOf(path) : ""
      if (["session_id", "parent_thread_id"].some((key) => head.includes(`"${key}":"${conversation}"`)))
        found.push(path)
    }
  return found
}

async function foldersFrom(folder: string, [first, ...rest]: string[]): Promise<string[]> {
  if (first === undefined) return [folder]
  const names = (await readdir(folder).catch(() => [])).filter((name) => /^\d+$/.test(name) && name >= first)
  const below = names.map((name) => foldersFrom(join(folder, name), name === first ? rest : rest.map(() => "")))
  return (await Promise.all(below)).flat()
}

async function isChangedAfter(path: string, time: number): Promise<boolean> {
  const stats = await stat(path).catch(() => null)
  // Some file systems keep only a rough time.
  return stats?.isFile() === true && stats.mtimeMs > time - MINUTE
}

async function headOf(path: string): Promise<string> {
  const file = await open(path).catch(() => null)
  try {
    return (file && (await readBytes(file, 0, HEAD_BYTES)).toString().split("\n")[0]) ?? ""
  } finally {
    await file?.close()
  }
}
