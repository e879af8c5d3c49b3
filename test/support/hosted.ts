import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, onTestFinished, vi } from "vitest"
import { MODEL_SERVERS } from "./model-apis.js"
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

/** A server on loopback. `respond` gives `{ status, headers }` with `json` or `text`, and may take its time. */
export async function listening(respond) {
  const requests = []
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming)
    const request = { url: incoming.url, headers: incoming.headers, raw, body: raw && JSON.parse(raw), isClosed: false }
    requests.push(request)
    response.on("close", () => Object.assign(request, { isClosed: true }))
    const { status = 200, headers = {}, json = {}, text: plain } = (await respond(request)) ?? {}
    const type = plain === undefined ? "application/json" : "text/plain"
    response.writeHead(status, { "content-type": type, ...headers }).end(plain ?? JSON.stringify(json))
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}

export const NEVER = new Promise(() => {})

/**
 * A scripted model behind one of the servers in model-apis.ts. Each step is text, one of that file's replies or
 * `{ status }`, the last two with `headers` if need be, or a function of the request that gives one. A request that
 * the server refuses takes no step. Every answer costs 100 tokens.
 */
export async function scriptedModel(api, ...steps) {
  setVariables({ MODEL_KEY: KEY })
  const { model, routes } = MODEL_SERVERS[api]
  const { url, requests } = await listening(async (request) => {
    const route = routes[request.url]
    if (!route) return { status: 404, text: "404 page not found" }
    const { system, input, messages = input } = request.body
    const textOf = (content) =>
      typeof content === "string"
        ? content
        : (content ?? []).map((part) => part.text ?? textOf(part.content)).join("\n")
    const texts = messages.map(({ content, output }) => textOf(content ?? output))
    Object.assign(request, { text: [textOf(system), ...texts].join("\n"), latest: texts.at(-1) })
    const refusal = route.check(request)
    if (refusal) return refusal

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
      json: status ? { type: "error", error: { type: "api_error", message: error } } : route.answer(request, reply),
    }
  })
  return { requests, steps, run: { model, api, url: `${url}/v1`, key: "MODEL_KEY" } }
}
