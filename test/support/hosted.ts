import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, onTestFinished, vi } from "vitest"
import { startTeam } from "./team.js"
import { temporaryFolder } from "./temporary-folder.js"

export const KEY = "sk-made-up-key-0123456789"

/** Sets variables of the hub in this process, until the test ends. */
export function setVariables(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** A team in this process whose entries are trusted. JSON is YAML, so the settings are given as an object. */
export async function hostedTeam(dialect, settings: object, { isTrusted = true } = {}) {
  const team = await startTeam(dialect, JSON.stringify(settings))
  if (isTrusted) await team.human.call("trust", {})
  const events = async (type) =>
    (await team.human.call("audit", { limit: 1000 })).events
      .filter((event) => event.type === type)
      .sort((a, b) => a.seq - b.seq)
  return Object.assign(team, {
    events,
    answerTo: (id, asker = team.human) => asker.call("answer", { id, wait: true }),
    /** Waits until this many turns have ended, and returns their outcomes. */
    async turnsEnded(count) {
      await expect.poll(async () => (await events("turn.ended")).length).toBeGreaterThanOrEqual(count)
      await team.quiet()
      return (await events("turn.ended")).map(({ data }) => data.outcome)
    },
    /** Lets the hub act on every notification that it has had. */
    async quiet() {
      for (let round = 0; round < 4; round++) await team.begin(Promise.resolve())
    },
    /** All messages, oldest first. */
    all: async () => (await team.human.call("history", { limit: 200 })).messages.reverse(),
    untilState: (name, state) => expect.poll(() => team.member(name)).toMatchObject({ state }),
  })
}

/** The command line of a Node script that has its standard input as `input`. */
export function script(source: string): string[] {
  const path = join(temporaryFolder(), "agent.cjs")
  writeFileSync(path, `const fs = require("fs"); const input = fs.readFileSync(0, "utf8");\n${source}`)
  return [process.execPath, path]
}

/** A server on loopback. `respond` gives `{ status, headers, json }`, and may take its time. */
export async function listening(respond) {
  const requests = []
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming)
    const request = { url: incoming.url, headers: incoming.headers, raw, body: raw && JSON.parse(raw), isClosed: false }
    requests.push(request)
    response.on("close", () => Object.assign(request, { isClosed: true }))
    const { status = 200, headers = {}, json = {} } = (await respond(request)) ?? {}
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json))
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}

export const NEVER = new Promise(() => {})

let calls = 0
const BODIES = {
  anthropic: ({ say, tool, args }) => ({
    type: "message",
    id: "m",
    role: "assistant",
    model: "m",
    content: tool
      ? [{ type: "tool_use", id: `call_${calls++}`, name: tool, input: args }]
      : [{ type: "text", text: say }],
    stop_reason: tool ? "tool_use" : "end_turn",
    usage: { input_tokens: 90, output_tokens: 10 },
  }),
  openai: ({ say = null, tool, args }) => ({
    id: "c",
    choices: [
      {
        index: 0,
        message: {
          role: "assistant",
          content: say,
          tool_calls: tool && [
            {
              id: `call_${calls++}`,
              type: "function",
              function: { name: tool, arguments: typeof args === "string" ? args : JSON.stringify(args) },
            },
          ],
        },
        finish_reason: tool ? "tool_calls" : "stop",
      },
    ],
    usage: { prompt_tokens: 90, completion_tokens: 10, total_tokens: 100 },
  }),
}

/**
 * A scripted model. Each step is text, `{ tool, args }` or `{ status }`, the last two with `headers` if need be, or a
 * function of the request that gives one. Every answer costs 100 tokens.
 */
export async function scriptedModel(api, ...steps) {
  setVariables({ MODEL_KEY: KEY })
  const { url, requests } = await listening(async (request) => {
    const { system, messages } = request.body
    const textOf = (content) =>
      typeof content === "string"
        ? content
        : (content ?? []).map((part) => part.text ?? textOf(part.content)).join("\n")
    request.text = [textOf(system), ...messages.map(({ content }) => textOf(content))].join("\n")
    request.latest = textOf(messages.at(-1).content)
    const next = steps.shift() ?? "Unscripted."
    const given = await (typeof next === "function" ? next(request) : next)
    const {
      status,
      headers,
      error = "A scripted failure",
      ...reply
    } = typeof given === "string" ? { say: given } : given
    return {
      status,
      headers,
      json: status ? { type: "error", error: { type: "api_error", message: error } } : BODIES[api](reply),
    }
  })
  return { requests, steps, run: { model: "small", api, url: `${url}/v1`, key: "MODEL_KEY" } }
}
