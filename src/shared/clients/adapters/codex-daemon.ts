import { on, once } from "node:events"
import { realpathSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import { WebSocket } from "ws"
import { isWakeText } from "../../../contract/wording/wake.js"
import { SECOND } from "../../../core/duration.js"
import { dig, textOf } from "../loose-json.js"
import type { Thread } from "./codex-threads.js"

// A JSON-RPC client for Codex's daemon. That interface is labelled experimental, so every caller copes with failure.

type Request = (method: string, params: object) => Promise<unknown>

export function loadedThreads(home: string): Promise<Thread[]> {
  return withDaemon(home, async (request) => {
    const threads: Thread[] = []
    const askingParents = new Set<unknown>()
    for (const threadId of dig(await request("thread/loaded/list", {}), "data") as string[]) {
      const thread = dig(await request("thread/read", { threadId }), "thread")
      const state = stateOf(dig(thread, "status"))
      if (state === "waiting") askingParents.add(dig(thread, "parentThreadId"))
      // Skips the threads in which Codex makes titles and subagents work.
      if (!thread || dig(thread, "ephemeral") || dig(thread, "parentThreadId")) continue
      const [cwd, updatedAt] = [String(dig(thread, "cwd")), Number(dig(thread, "updatedAt"))]
      threads.push({ id: threadId, cwd, updatedAt, state })
    }
    // A subagent's dialog is shown in its parent's terminal.
    return threads.map((thread) => (askingParents.has(thread.id) ? { ...thread, state: "waiting" } : thread))
  })
}

/** The id of the conversation that `codex resume --last` opens in this folder, whether or not it is loaded. */
export function latestThreadIn(home: string, cwd: string): Promise<string | undefined> {
  return withDaemon(home, async (request) => {
    const [latest] = dig(await request("thread/list", { cwd, sortKey: "updated_at", limit: 1 }), "data") as unknown[]
    return textOf(dig(latest, "id"))
  })
}

/** Restarts the queue, which Codex pauses after an interrupted turn, unless it holds something of the user's. */
export function startQueuedWake(home: string, threadId: string): Promise<void> {
  return withDaemon(home, async (request) => {
    const queued = dig(await request("thread/queue/list", { threadId }), "data") as unknown[]
    const isOurs = (entry: unknown) => (dig(entry, "input") as unknown[]).every((part) => isWakeText(dig(part, "text")))
    if (queued.length > 0 && queued.every(isOurs))
      await request("thread/queue/start", { threadId, queuedSubmissionId: dig(queued[0], "id") })
  })
}

async function withDaemon<Result>(home: string, work: (request: Request) => Promise<Result>): Promise<Result> {
  const signal = AbortSignal.timeout(3 * SECOND)
  // The socket is reached through a link whose own path may be too long for a socket address.
  const path = realpathSync(join(home, "app-server-control", "app-server-control.sock"))
  const socket = new WebSocket("ws://localhost/", { createConnection: () => connect(path), perMessageDeflate: false })
  socket.on("error", () => {})
  let lastId = 0
  const request: Request = async (method, params) => {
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
    await request("initialize", {
      clientInfo: { name: "earshot", version: "1" },
      capabilities: { experimentalApi: true },
    })
    return await work(request)
  } finally {
    socket.terminate()
  }
}

function stateOf(status: unknown): Thread["state"] {
  const type = dig(status, "type")
  if (type === "active") return /waitingOn/.test(String(dig(status, "activeFlags"))) ? "waiting" : "working"
  return type === "idle" || type === "systemError" ? "idle" : undefined
}
