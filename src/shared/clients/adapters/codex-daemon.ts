import { on, once } from "node:events"
import { realpathSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import { WebSocket } from "ws"
import { isWakeText } from "../../../contract/wording/wake.js"
import { SECOND } from "../../../core/duration.js"
import { dig, textOf } from "../loose-json.js"
import type { Thread } from "./codex-threads.js"

// The daemon's interface is labelled experimental, so every caller must be able to do without it.

type Request = (method: string, params: object) => Promise<unknown>

export function loadedThreads(home: string): Promise<Thread[]> {
  return withDaemon(home, async (ask) => {
    const threads: Thread[] = []
    for (const threadId of dig(await ask("thread/loaded/list", {}), "data") as string[]) {
      const thread = dig(await ask("thread/read", { threadId }), "thread")
      // Titles are made in threads of their own, and so is a subagent's work.
      if (!thread || dig(thread, "ephemeral") || dig(thread, "parentThreadId")) continue
      threads.push({
        id: threadId,
        cwd: String(dig(thread, "cwd")),
        state: stateOf(dig(thread, "status")),
        updatedAt: Number(dig(thread, "updatedAt")),
      })
    }
    return threads
  })
}

/** The id of the conversation that `codex resume --last` opens in this folder, whether or not it is loaded. */
export function latestThreadIn(home: string, cwd: string): Promise<string | undefined> {
  return withDaemon(home, async (ask) => {
    const [latest] = dig(await ask("thread/list", { cwd, sortKey: "updated_at", limit: 1 }), "data") as unknown[]
    return textOf(dig(latest, "id"))
  })
}

/** After an interrupted turn the queue stands still. It is left so if the user has something of their own in it. */
export function startQueuedWake(home: string, threadId: string): Promise<void> {
  return withDaemon(home, async (ask) => {
    const queued = dig(await ask("thread/queue/list", { threadId }), "data") as unknown[]
    const isOurs = (entry: unknown) => (dig(entry, "input") as unknown[]).every((part) => isWakeText(dig(part, "text")))
    if (queued.length > 0 && queued.every(isOurs))
      await ask("thread/queue/start", { threadId, queuedSubmissionId: dig(queued[0], "id") })
  })
}

async function withDaemon<Result>(home: string, work: (ask: Request) => Promise<Result>): Promise<Result> {
  const signal = AbortSignal.timeout(3 * SECOND)
  // The link's own path may be too long for a socket.
  const path = realpathSync(join(home, "app-server-control", "app-server-control.sock"))
  const socket = new WebSocket("ws://localhost/", { createConnection: () => connect(path), perMessageDeflate: false })
  socket.on("error", () => {})
  let lastId = 0
  const ask: Request = async (method, params) => {
    const id = ++lastId
    const messages = on(socket, "message", { signal })
    socket.send(JSON.stringify({ id, method, params }))
    for await (const [data] of messages) {
      const message: unknown = JSON.parse(String(data))
      if (dig(message, "id") === id && !dig(message, "method")) return dig(message, "result")
    }
    return undefined
  }
  try {
    await once(socket, "open", { signal })
    await ask("initialize", { clientInfo: { name: "earshot", version: "1" }, capabilities: { experimentalApi: true } })
    return await work(ask)
  } finally {
    socket.terminate()
  }
}

function stateOf(status: unknown): Thread["state"] {
  const type = dig(status, "type")
  if (type === "active") return /waitingOn/.test(String(dig(status, "activeFlags"))) ? "waiting" : "working"
  return type === "idle" || type === "systemError" ? "idle" : undefined
}
