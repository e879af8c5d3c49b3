import { basename } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { CLIENT, COMMAND, hookRunner } from "./common/plugin-hook.js"

// Runs inside OpenCode, or a fork such as Kilo. opencode-family.ts reads what it sends to the hook.

const TOOLS = []
const EDITING_TOOLS = ["edit", "write", "apply_patch", "patch"]
/** How long the client may take to begin on a prompt that was queued, before that counts as dropped. */
const QUEUE_GAP = 10_000
/** Set on the API client, which all plugins of a project share. */
const IS_TAKEN = Symbol.for("earshot.plugin")

// The terminal interface runs plugins in a worker. Later arguments are the user's, and may say anything.
const isHeadless = !/[\\/]tui[\\/]/.test(process.argv[1] ?? "")
const pidVariable = `${CLIENT.toUpperCase()}_PID`
const variables = { [pidVariable]: String(process.pid), EARSHOT_HEADLESS: isHeadless ? "1" : "0" }

/** OpenCode cuts an MCP result at 50 KB or 2,000 lines, after plugins have added to it. Mail needs the second half. */
function leavesNoRoom({ content }) {
  if (!Array.isArray(content)) return false
  const text = content.map((part) => part.text ?? part.resource?.text ?? "").join("\n\n")
  return Buffer.byteLength(text) > 30_000 || text.split("\n").length > 1000
}

/** A fork may load the plugins of the client that it comes from, and may have been started from that one's shell. */
function isInOwnClient() {
  return process.env[pidVariable] === String(process.pid) || basename(process.execPath).toLowerCase().includes(CLIENT)
}

export const Earshot = async ({ client, directory }) => {
  // In a worktree, Kilo also loads the main worktree's copy, which would take back a wake that this one has filled.
  if (!isInOwnClient() || client[IS_TAKEN]) return {}
  client[IS_TAKEN] = true

  /** The conversation on screen, as far as prompts show it. A wake must keep its agent, or Plan would run as Build. */
  let current = null
  let isBusy = false
  /** The id of the latest prompt, until the client begins its answer. */
  let unanswered = null
  /** The timer that ends the turn, unless the client goes on with that prompt. */
  let delayedEnd
  /** Set when the turn breaks off: empty if the human interrupted it, and with `error` if it failed. */
  let halt = null
  /** A request to the model has failed, and the model hasn't answered since. */
  let isRetrying = false
  /** The permission requests and questions that are open, by id. OpenCode shows one at a time. */
  const dialogs = new Map()
  /** By a dialog's id: ends the hook that waits for a human's answer to it from elsewhere. */
  const holds = new Map()
  /** The arguments of the tool calls that are running, by id, since a permission request has only a part of them. */
  const callArgs = new Map()
  /** What the hub has handed over, and the model has yet to be shown. */
  const unshown = []
  /** The turn is being continued with this text, so its prompt is not the human's. */
  let continuation = null
  let usage = {}
  const disposed = new AbortController()
  const subagents = new Map()
  /** The conversations that are in a turn, those of subagents included. */
  const busy = new Set()
  /** The conversations in which Kilo's model has scheduled a prompt for itself. */
  const scheduled = new Set()
  const parent = process.ppid
  /** earshot-screen.js says when a signal ends OpenCode. Otherwise a person has quit it. */
  let wasQuit = !isHeadless
  const signals = isHeadless ? null : new BroadcastChannel("earshot-signals")
  signals?.addEventListener("message", () => {
    wasQuit = false
  })

  const hook = hookRunner(directory, variables)
  const tell = (event, sessionID, rest = {}) => hook.tell({ event, session_id: sessionID, ...rest })

  async function isSubagent(id) {
    if (!subagents.has(id)) subagents.set(id, Boolean((await client.session.get({ path: { id } })).data?.parentID))
    return subagents.get(id)
  }

  function prompt(text) {
    const { id, agent, model } = current
    return client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: "text", text }] } })
  }

  async function wake({ pointer, agent }) {
    const shown = await onScreen()
    if (shown && !shown.id) current = await newConversation(agent)
    else if (shown && shown.id !== current?.id && !(await isSubagent(shown.id))) current = await conversation(shown.id)
    current ??= await newConversation(agent)
    // No turn runs where the human can't see it.
    if (shown?.id !== current.id)
      await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID: current.id } } })
    await prompt(pointer)
  }

  /** Asks earshot-screen.js for the conversation on screen. The start screen has no id. Null if there is no answer. */
  async function onScreen() {
    const channel = new BroadcastChannel("earshot")
    let shown = null
    // While OpenCode starts there is no answer at first, and then one with a placeholder id.
    channel.onmessage = ({ data }) => {
      if (data.id === undefined || data.id.startsWith("ses")) shown = data
    }
    for (let tries = 0; !shown && tries < 100; tries++) {
      channel.postMessage({})
      await delay(100)
    }
    channel.close()
    return shown
  }

  async function conversation(id) {
    const last = (await client.session.messages({ path: { id } })).data?.findLast(({ info }) => info.role === "user")
    return { id, agent: last?.info.agent, model: last?.info.model }
  }

  async function newConversation(agent) {
    const { id } = (await client.session.create({ body: {} })).data
    return { agent, ...current, id }
  }

  const hasBackgroundJob = () => scheduled.has(current?.id) || [...busy].some((id) => subagents.get(id))

  function tellOfDialogs() {
    const [request] = dialogs.values()
    if (request) return tell("dialog", current?.id, { request })
    // A subagent in the background can ask between two turns.
    return tell(isBusy ? "dialogClosed" : "halt", current?.id, { hasBackgroundJob: hasBackgroundJob() })
  }

  /** Tells of a new dialog, out of line, since with `dialogs: remote` the hook stays until there is an answer. */
  async function holdDialog(request, kind) {
    const { id, tool } = request
    const hold = new AbortController()
    holds.set(id, hold)
    await hook.caughtUp()
    const input = { event: "dialog", session_id: current?.id, request, args: callArgs.get(tool?.callID) }
    const { reply } = await hook.run(input, AbortSignal.any([hold.signal, disposed.signal]), ["--hold"])
    holds.delete(id)
    // The client that plugins are given has no methods for these routes.
    if (reply && dialogs.has(id)) await client._client.post({ url: `/${kind}/${id}/reply`, body: reply })
  }

  function forgetDialog(id) {
    holds.get(id)?.abort()
    dialogs.delete(id)
  }

  function beginTurn() {
    clearTimeout(delayedEnd)
    isBusy = true
    halt = null
  }

  function endTurn(id) {
    isBusy = false
    unanswered = null
    return tellOfEnd(id).catch(() => tell("halt", id))
  }

  async function tellOfEnd(id) {
    isRetrying = false
    // An interrupt closes dialogs with no event.
    for (const [key, { sessionID }] of dialogs) if (!busy.has(sessionID)) forgetDialog(key)
    if (busy.size === 0) callArgs.clear()
    if (halt) return tell("halt", id, halt)
    const last = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1)
    const lastText = last?.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    const { input = 0, output = 0, cache = {} } = last?.info.tokens ?? {}
    const tokens = input + output + (cache.read ?? 0) + (cache.write ?? 0)
    const ending = { lastText, hasBackgroundJob: hasBackgroundJob(), ...(tokens > 0 && { tokens }), ...usage }
    // A headless run exits when it goes idle, so mail handed over now would never be seen.
    const { text } = await tell(isHeadless ? "halt" : "stop", id, ending)
    if (!text) return
    continuation = text
    const { error } = await prompt(text).catch((cause) => ({ error: cause }))
    if (!error) return
    unshown.push(text)
    await tell("halt", id)
  }

  if (!isHeadless) void hook.listen(wake, disposed.signal, () => ({ pid: process.pid }))

  return {
    async config(config) {
      const server = { type: "local", command: [...COMMAND, "mcp", "--client", CLIENT], environment: variables }
      config.mcp = { earshot: server, ...config.mcp }
      const given = typeof config.permission === "string" ? { "*": config.permission } : config.permission
      const ours = TOOLS.map((tool) => `earshot_${tool}`).filter((tool) => !given?.[tool])
      config.permission = { ...given, ...Object.fromEntries(ours.map((tool) => [tool, "allow"])) }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (await isSubagent(sessionID)) return
      current = { id: sessionID, agent: message.agent, model: message.model }
      const typed = parts.find((part) => part.type === "text")?.text
      const isAutomatic = parts.every((part) => part.synthetic)
      const told = typed === continuation ? {} : await tell("prompt", sessionID, { prompt: typed, isAutomatic })
      // Failing is the only way to take a prompt back.
      if (told.isStale) throw new Error("earshot: that mail needs no turn any more.")
      continuation = null
      unanswered = message.id
      beginTurn()
      const text = [...unshown.splice(0), told.text].filter(Boolean).join("\n")
      if (text)
        parts.push({ id: `${parts.at(-1).id}e`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    async "chat.params"({ sessionID, model }) {
      if (sessionID === current?.id && model?.id === current.model?.modelID)
        usage = { contextWindow: model.limit?.context }
    },

    async "tool.execute.before"({ sessionID, tool, callID }, { args }) {
      callArgs.set(callID, args)
      const isEdit = EDITING_TOOLS.includes(tool)
      if (!isEdit && !(tool.startsWith("earshot_") && (await isSubagent(sessionID)))) return
      const event = isEdit ? "beforeEdit" : "subagentTool"
      const { deny } = await hook.run({ event, session_id: current?.id, tool, args })
      if (deny) throw new Error(deny)
    },

    async "tool.execute.after"({ sessionID, callID }, result) {
      callArgs.delete(callID)
      if (await isSubagent(sessionID)) return
      // Kilo can go on with no prompt, when the human accepts a suggestion or a plan.
      const isAccepted = Boolean(result.metadata?.accepted)
      if (!isBusy) {
        // A call that was dismissed or interrupted leads to no request, so mail in its result would go unseen.
        if (!isAccepted && !busy.has(sessionID)) return
        beginTurn()
        if (sessionID !== current?.id) current = await conversation(sessionID)
        unshown.push((await tell("prompt", sessionID, { isAutomatic: !isAccepted })).text)
      }
      // Unshown text may be as long as mail, so new mail waits for the next call.
      const hasNoRoom = leavesNoRoom(result)
      const told = await tell("tool", sessionID, { hasNoRoom: hasNoRoom || unshown.some(Boolean) })
      // Calls run side by side, so another may still wait for the human.
      if (dialogs.size > 0) void tellOfDialogs()
      const text = hasNoRoom ? "" : [...unshown.splice(0), told.text].filter(Boolean).join("\n")
      if (!text) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text })
      else result.output += `\n\n${text}`
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID && (await isSubagent(sessionID))) env.EARSHOT_SUBAGENT = "1"
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID
      if (type === "permission.asked" || type === "question.asked") {
        dialogs.set(properties.id, properties)
        await holdDialog(properties, type.split(".")[0])
      }
      if (["permission.replied", "question.replied", "question.rejected"].includes(type)) {
        if (properties.reply === "reject" || type === "question.rejected") halt ??= {}
        forgetDialog(properties.requestID)
        await tellOfDialogs()
      }
      if (type === "session.status") busy[properties.status.type === "idle" ? "delete" : "add"](id)
      if (type === "session.wakeup") scheduled[properties.pending > 0 ? "add" : "delete"](id)
      // A subagent's retries hold up the turn as well. When Kilo is offline, it tries again once the network is back.
      if (isBusy && type === "session.status" && ["retry", "offline"].includes(properties.status.type)) {
        isRetrying = true
        const { message, next } = properties.status
        await tell("retrying", current.id, { error: "APIError", details: { message }, next })
      }
      if (type === "message.part.updated" && properties.part.type === "step-start") {
        // The turn goes on after all, as when an overflow is compacted, or a refusal comes with a reason.
        if (properties.part.sessionID === current?.id) halt = null
        if (isRetrying) void tell("answering", current.id)
        isRetrying = false
      }
      if (!id || id !== current?.id) return
      if (type === "session.error") {
        const error = properties.error?.name ?? "unknown"
        halt = error === "MessageAbortedError" ? {} : { error, details: properties.error?.data }
      }
      if (type === "session.compacted") unshown.push((await tell("compacted", id)).text)
      if (type === "message.updated" && properties.info.parentID === unanswered) unanswered = null
      if (type === "session.status" && busy.has(id)) clearTimeout(delayedEnd)
      if (type === "session.idle" && isBusy) {
        clearTimeout(delayedEnd)
        // Kilo goes idle for a moment before it takes up a prompt that was queued.
        if (unanswered && !halt) delayedEnd = setTimeout(endTurn, QUEUE_GAP, id).unref()
        else await endTurn(id)
      }
    },

    async dispose() {
      disposed.abort()
      clearTimeout(delayedEnd)
      // Kilo shuts down in good order when the script that started it is killed.
      await tell("end", current?.id, { wasQuit: wasQuit && process.ppid === parent })
      signals?.close()
    },
  }
}
