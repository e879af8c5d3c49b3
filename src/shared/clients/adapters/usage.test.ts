import { execFileSync } from "node:child_process"
import { appendFileSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { jsonLines } from "../../../../test/support/transcripts.js"
import { CLIENT_NAMES } from "../../../contract/client-names.js"
import { ADAPTERS } from "../registry.js"

// test/clients/usage.test.ts has what the real clients write. These are the cases that they don't produce on demand.

async function conversationIn(client: string, name: string) {
  const folder = temporaryFolder()
  const read = await ADAPTERS[client].loadUsageReader()
  let cursor: unknown
  return {
    folder,
    write(records: object[], to = name) {
      mkdirSync(dirname(join(folder, to)), { recursive: true })
      const timestamp = new Date().toISOString()
      appendFileSync(join(folder, to), jsonLines(...records.map((record) => ({ timestamp, ...record }))))
    },
    async newTokens() {
      const found = await read({ transcript: join(folder, name), conversation: "main", after: 0, cursor })
      cursor = JSON.parse(JSON.stringify(found.cursor))
      return found.requests.map(({ tokens }) => tokens && Object.values(tokens))
    },
  }
}

const event = (payload: object) => ({ type: "event_msg", payload })
const codexUsage = (requests: number) => ({
  input_tokens: 100 * requests,
  cached_input_tokens: 60 * requests,
  output_tokens: 5 * requests,
})
const tokenCount = (total: number, last = 1) =>
  event({ type: "token_count", info: { total_token_usage: codexUsage(total), last_token_usage: codexUsage(last) } })
const turnEnd = event({ type: "task_complete", last_agent_message: "Done" })

test("an earlier Codex's running totals count when they move, and a turn with none is unknown", async () => {
  const { write, newTokens } = await conversationIn("codex", "2030/01/31/rollout-main.jsonl")
  write([event({ type: "token_count", info: null }), tokenCount(1), tokenCount(1), turnEnd])
  expect(await newTokens()).toEqual([[40, 60, 5]])
  write([tokenCount(1), tokenCount(1, 0), tokenCount(2), turnEnd, turnEnd])
  expect(await newTokens()).toEqual([[40, 60, 5], null])
})

test("Codex's subagents are found on later days, without what they copied, and other threads are not", async () => {
  const { write, newTokens } = await conversationIn("codex", "2030/01/31/rollout-main.jsonl")
  const record = (thread_id: string, requests: number) => ({
    type: "token_usage_record",
    payload: { thread_id, response_id: thread_id, usage: codexUsage(requests) },
  })
  const meta = (session_id: string) => ({ type: "session_meta", payload: { session_id } })
  write([meta("main"), record("main", 1), tokenCount(1)])
  write([meta("main"), record("main", 1), record("child", 2)], "2030/02/01/rollout-child.jsonl")
  write([meta("other"), record("other", 3)], "2030/02/01/rollout-other.jsonl")
  expect(await newTokens()).toEqual([
    [40, 60, 5],
    [80, 120, 10],
  ])
  expect(await newTokens()).toEqual([])
})

test("Gemini CLI's conversation is read from its other files when the one that a hook named has gone", async () => {
  const { write, newTokens } = await conversationIn("gemini", "session-2-main.jsonl")
  const answer = { type: "gemini", id: "a", tokens: { input: 100, cached: 60, tool: 1, output: 5, thoughts: 2 } }
  write([answer], "session-1-main.jsonl")
  write([answer], "session-1-other.jsonl")
  expect(await newTokens()).toEqual([[41, 60, 7]])
  const madeUp = (text: string) => ({ type: "gemini", id: text, content: [{ text }] })
  write([madeUp("Got it. Thanks for the additional context!"), madeUp("Copied")], "session-1-main.jsonl")
  expect(await newTokens()).toEqual([null])
})

test("a line may be longer than what is read at once, and only counts are counted", async () => {
  const { write, newTokens } = await conversationIn("claude", "main.jsonl")
  const response = (usage: object, rest = {}) => ({ type: "assistant", message: { id: "a", ...rest, usage } })
  write([
    response({ input_tokens: 1 }, { content: "é".repeat(1_200_000) }),
    response({
      input_tokens: 2,
      output_tokens: -5,
      cache_read_input_tokens: "many",
      cache_creation_input_tokens: 1e30,
    }),
    response({ input_tokens: 0 }, { model: "<synthetic>" }),
  ])
  expect(await newTokens()).toEqual([
    [1, 0, 0],
    [2, 0, 0],
  ])
})

test("a damaged last line is a request of unknown cost, once", async () => {
  const { folder, newTokens } = await conversationIn("claude", "main.jsonl")
  appendFileSync(join(folder, "main.jsonl"), '{"message":{"usage":{"input_tok\n')
  expect([await newTokens(), await newTokens()]).toEqual([[null], []])
})

test.each(CLIENT_NAMES)("%s's reader refuses a missing file and a pipe", async (client) => {
  const { folder, newTokens } = await conversationIn(client, "main")
  await expect(newTokens()).rejects.toThrow()
  execFileSync("mkfifo", [join(folder, "main")])
  await expect(newTokens()).rejects.toThrow("is not a file")
})
