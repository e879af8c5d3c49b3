import { setTimeout as delay } from "node:timers/promises"
import { CLIENT, COMMAND, hookRunner } from "./common/plugin-hook.js"

// Runs inside Pi, and passes its events to `earshot hook pi`. Pi loads it anew for each conversation, and at /reload.

const EDITING_TOOLS = ["edit", "write"]
const SIGNALS = ["SIGTERM", "SIGHUP", "SIGBREAK"]
/** Pi's default of a minute is too short for a worktree's setup. */
const TOOL_TIMEOUT_SECONDS = 30 * 60

/**
 * Pi gives the model such a message in the user's role, but takes it for no input of the human's. Mail is not
 * displayed, since Pi would render it as Markdown, which can hide words that the model reads.
 */
const note = (content, display = false) => ({ customType: "earshot", content, display })

export default function earshot(pi) {
  // Forks of Pi, and programs that are built on its SDK, load the same folder.
  if (!/^pi(-rpc)?$/.test(process.title)) return

  pi.on("session_start", async ({ reason }, ctx) => {
    const isSubagent = isStartedByExtension(ctx)
    if (!isSubagent) {
      process.env.EARSHOT_PI_PID = String(process.pid)
      process.env.EARSHOT_PI_SESSION = ctx.sessionManager.getSessionId()
    }
    const variables = { EARSHOT_HEADLESS: ctx.mode === "tui" ? "0" : "1" }
    const [command, ...args] = [...COMMAND, "mcp", "--client", CLIENT]
    // By default, a model reaches an MCP server's tools only by writing a script.
    pi.registerMcpServer("earshot", {
      command,
      args,
      env: variables,
      exposure: "direct",
      timeout: TOOL_TIMEOUT_SECONDS,
    })
    const hook = hookRunner(ctx.cwd, variables)
    guardTools(pi, hook, isSubagent)
    if (!isSubagent) await followSession(pi, ctx, hook, reason)
  })
}

/** Pi has no subagents, but extensions make them, in its process or in a child. Only shell tools set PI_SESSION_ID. */
function isStartedByExtension({ mode }) {
  const owner = Number(process.env.EARSHOT_PI_PID)
  return mode !== "tui" && (owner === process.pid || (owner === process.ppid && !process.env.PI_SESSION_ID))
}

function guardTools(pi, hook, isSubagent) {
  pi.on("tool_call", async ({ toolName: tool, input }) => {
    const isEdit = EDITING_TOOLS.includes(tool)
    if (!isEdit && !(isSubagent && tool.startsWith("mcp__earshot__"))) return undefined
    const { deny } = await hook.run({ event: isEdit ? "beforeEdit" : "subagentTool", tool, path: input.path })
    return deny ? { block: true, reason: deny } : undefined
  })
}

async function followSession(pi, ctx, hook, reason) {
  const about = { session_id: ctx.sessionManager.getSessionId(), transcript: ctx.sessionManager.getSessionFile() }
  const tell = (event, rest) => hook.tell({ event, ...about, ...rest })
  const closed = new AbortController()

  /** The hub has been told that a turn has begun, and not yet that it has ended. */
  let isInTurn = false
  /** For each prompt that has yet to reach the model, by its text: whether an extension wrote it. */
  const prompts = new Map()
  /** The next message of the user's is the one that started the run. Any later one was queued. */
  let awaitsFirstPrompt = false
  /** The model's latest reply, and the HTTP response that brought it. */
  let reply = null
  let response = {}
  let isRetrying = false
  /** The tool calls that have begun and not ended, by id. */
  const calls = new Map()
  let wasSignalled = false
  const onSignal = () => {
    wasSignalled = true
  }

  function tellOfPrompt(prompt, isAutomatic = prompts.get(prompt)) {
    prompts.delete(prompt)
    isInTurn = true
    return tell("prompt", { prompt, isAutomatic })
  }

  function failure() {
    if (reply?.stopReason !== "error") return undefined
    const details = { message: reply.errorMessage, statusCode: response.status, responseHeaders: response.headers }
    const isSignedIn = ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model)
    return { error: isSignedIn ? "APIError" : "ProviderAuthError", details }
  }

  /** Adds to the conversation, and has the model read it before the run ends. */
  const continueWith = (text, { entries }) =>
    text ? { entries: [...entries, { type: "custom_message", ...note(text) }], continue: true } : undefined

  /** Pi is also busy while it compacts, and for a moment after a turn. */
  async function untilIdleOrInTurn() {
    while (!isInTurn && !ctx.isIdle()) await delay(50, undefined, { signal: closed.signal })
  }

  /** Fetches the mail first, since a run can't be taken back without a trace if the mail has gone. */
  async function wake({ pointer }) {
    await untilIdleOrInTurn()
    if (isInTurn) return
    const { text, isStale } = await tell("prompt", { prompt: pointer })
    if (isStale) return
    await untilIdleOrInTurn()
    isInTurn = true
    // If a person has begun a run meanwhile, the mail joins it. Esc would drop a message that is queued as steering.
    if (text) pi.sendMessage(note(text), ctx.isIdle() ? { deliverAs: "nextTurn" } : { triggerTurn: false })
    if (ctx.isIdle()) pi.sendMessage(note(pointer, true), { triggerTurn: true })
  }

  pi.on("input", ({ text, source }) => void prompts.set(text, source === "extension"))

  pi.on("before_agent_start", async ({ prompt, message }) => {
    reply = null
    awaitsFirstPrompt = !message
    if (message?.customType === "earshot") return undefined
    const { text, isStale } = await (message ? tellOfPrompt(undefined, true) : tellOfPrompt(prompt))
    if (isStale) ctx.abort()
    return text ? { message: note(text) } : undefined
  })

  // This also fires when Pi tries a failed request again, and when another extension continues a turn that had ended.
  pi.on("agent_start", async () => {
    if (!isInTurn) await tell("tool", { hasNoRoom: true })
    isInTurn = true
    isRetrying = Boolean(failure())
    if (isRetrying) await tell("retrying", failure())
  })

  pi.on("turn_start", () => {
    response = {}
  })

  pi.on("after_provider_response", ({ status, headers }) => {
    response = {
      status,
      headers: { "retry-after": headers["retry-after"], "retry-after-ms": headers["retry-after-ms"] },
    }
  })

  pi.on("message_update", () => {
    if (isRetrying) void tell("answering")
    isRetrying = false
  })

  pi.on("message_end", async ({ message }) => {
    if (message.role === "assistant") reply = message
    if (message.role !== "user") return undefined
    const wasQueued = !awaitsFirstPrompt
    awaitsFirstPrompt = false
    const { text } = wasQueued ? await tellOfPrompt(wordsOf(message)) : {}
    return text ? { message: { ...message, content: [...message.content, { type: "text", text }] } } : undefined
  })

  pi.on(
    "tool_execution_start",
    ({ toolCallId, toolName, args }) => void calls.set(toolCallId, { tool: toolName, args }),
  )
  pi.on("tool_execution_end", ({ toolCallId }) => void calls.delete(toolCallId))

  // Pi's "turn" is one reply with its tool calls. Mail comes after them as a message of its own, which Pi never cuts.
  pi.on("turn_end", async (event, { signal }) => {
    const call = event.message.content.findLast(({ type }) => type === "toolCall")
    if (!call || event.outcome !== "completed" || signal?.aborted) return undefined
    return continueWith((await tell("tool", { tool_name: call.name, tool_input: call.arguments })).text, event)
  })

  // Pi asks nothing itself, but extensions do. A dialog between turns is one that the human has opened.
  pi.on("ui_prompt_start", ({ kind, title }) => {
    if (isInTurn) void tell("dialog", { dialog: { kind, title, ...[...calls.values()].at(-1) } })
  })
  pi.on("ui_prompt_end", () => void (isInTurn && tell("dialogClosed")))

  pi.on("session_compact", async ({ willRetry }, { signal }) => {
    // A request that was too long is no failure once the conversation has been compacted for it.
    if (failure()) reply = null
    const { text } = await tell("compacted")
    // Steering reaches the request that is about to be made. With none, it would cost one.
    const joinsRequest = (willRetry || signal) && !ctx.hasPendingMessages()
    if (text) pi.sendMessage(note(text), joinsRequest ? { deliverAs: "steer" } : { triggerTurn: false })
  })

  pi.on("agent_before_settle", async (event) => {
    if (event.outcome !== "completed" || event.continue || ctx.hasPendingMessages()) return undefined
    isInTurn = false
    const { text } = await tell("stop", { lastText: wordsOf(reply), ...ctx.getContextUsage() })
    isInTurn ||= Boolean(text)
    return continueWith(text, event)
  })

  pi.on("agent_settled", async ({ aborted }) => {
    prompts.clear()
    if (!isInTurn) return
    isInTurn = false
    // Pi aborts its run before it exits. That is no interruption by the human, and the work is to go on after a restart.
    if (!wasSignalled) await tell("halt", aborted ? {} : failure())
  })

  pi.on("session_shutdown", async ({ reason: why }) => {
    closed.abort()
    // For a quit, Pi restores the terminal first. It doesn't when the terminal has gone, which may come with no signal.
    if (why === "quit") await tell("end", { wasQuit: ctx.mode === "tui" && !wasSignalled && !process.stdin.isRaw })
    for (const signal of SIGNALS) process.off(signal, onSignal)
    delete process.env.EARSHOT_PI_PID
  })

  if (reason !== "reload") {
    const { text } = await tell("start")
    if (text) pi.sendMessage(note(text), { deliverAs: "nextTurn" })
  }
  if (ctx.mode !== "tui") return
  for (const signal of SIGNALS) process.on(signal, onSignal)
  void hook.listen(wake, closed.signal, () => about)
}

function wordsOf(message) {
  return message?.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
}
