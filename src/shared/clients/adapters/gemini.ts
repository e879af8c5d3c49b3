import type { OpenWindow } from "../../../contract/session.js"
import type { Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import { lacksTerminal } from "../../../core/processes.js"
import { callInHook } from "../activity.js"
import type { Adapter, Environment, Inspection } from "../adapter.js"
import { firstMessageUri } from "../first-message.js"
import { dig, fractionOf, textOf } from "../loose-json.js"
import { transcriptSize } from "../observation.js"
import { lastInTranscript } from "../transcript.js"
import { describeWindow, findParent } from "./common/client-process.js"
import { type EventMap, filesEditedBy, formatStandardOutput, mapEvent } from "./common/hooks.js"
import { TMUX_VARIABLES, tmux, typePrompt } from "./common/tmux-pane.js"
import { dialogOf, endingIn, evidenceAtStop, troubleOnScreen, wasQuit } from "./gemini-evidence.js"
import { resumeGemini } from "./resuming.js"

// Gemini CLI has no interface for waking it. In tmux, the wake text is typed in, but only into an idle, empty prompt.

export const EVENTS: EventMap = {
  SessionStart: "start",
  BeforeAgent: "prompt",
  AfterTool: "tool",
  Notification: "dialog",
  AfterAgent: "stop",
  SessionEnd: "end",
}

/** A subagent's hooks look like the agent's own, so the hub is told when this tool starts and ends. */
export const DELEGATING_TOOL = "invoke_agent"

export const EDITING_TOOLS = ["write_file", "replace"]

// The context window of every Gemini model so far. The client doesn't report it.
const CONTEXT_WINDOW = 1_048_576

// Gemini CLI appends a hook's text to the tool's result, and keeps the first 64 KB. Mail gets about half.
const MAX_MAIL_BYTES = 30_000
const MAX_RESULT_BYTES = 34_000

const EMPTY_PROMPT = /^[\s│]*[>*] {2,}Type your message/

export const gemini: Adapter = {
  name: "gemini",
  title: "Gemini CLI",
  textCap: { bytes: MAX_MAIL_BYTES },

  promptArgs: (prompt, id) => ["--prompt-interactive", `${prompt} @earshot:${firstMessageUri(id)}`],
  // Gemini CLI escapes angle brackets in what a hook adds, and cuts the long lines of a file.
  firstMessageVia: "resource",
  resumeArgs: resumeGemini,

  sessionVariables: /^GEMINI_(CLI|CLI_NO_RELAUNCH|SESSION_ID)$/,
  shellSession: ({ GEMINI_CLI, GEMINI_SESSION_ID: id }) =>
    GEMINI_CLI || id ? { id: id || undefined, pid: findParent("gemini", 32)?.pid } : undefined,

  // Gemini CLI sets this variable anew for each hook, so an inherited value doesn't match.
  ownsHook: (input, env) => (env.GEMINI_SESSION_ID ? env.GEMINI_SESSION_ID === input.session_id : undefined),

  parseHook(input, env) {
    const name = asText(input.hook_event_name)
    const delegates = input.tool_name === DELEGATING_TOOL
    const event = name === "BeforeTool" ? (delegates ? "delegate" : "beforeEdit") : mapEvent(name, EVENTS)
    const window = windowFrom(env)
    const onlyClears = event === "end" && input.reason === "clear" && window.process
    if (onlyClears || (event === "dialog" && input.notification_type !== "ToolPermission")) return null
    // The text with which a stop hook continues a turn comes back as a new prompt.
    if (event === "prompt" && input.prompt && withoutHookContext(input.prompt) === "") return null
    if (event === "beforeEdit" && !EDITING_TOOLS.includes(asText(input.tool_name))) return null
    const toolResult = JSON.stringify(dig(input, "tool_response", "llmContent") ?? "")
    const totalTokens = (line: unknown) => dig(line, "tokens", "total")
    const used = event === "stop" ? lastInTranscript(input.transcript_path, '"tokens"', totalTokens) : undefined
    const atStop = event === "stop" ? evidenceAtStop(input) : {}
    return {
      signal: {
        // What a hook adds after /clear never reaches the model, so the greeting must wait for the next prompt.
        event: input.source === "clear" ? "halt" : event,
        nativeId: textOf(input.session_id),
        windows: [window],
        isWake: event === "prompt" && isWakeText(withoutHookContext(input.prompt)),
        files: event === "beforeEdit" ? filesEditedBy(input.tool_input) : undefined,
        dialog: event === "dialog" ? dialogOf(input) : undefined,
        call: event === "tool" ? callInHook(input) : undefined,
        wasQuit: event === "end" ? wasQuit(env) : undefined,
        endsDelegation: delegates,
        hasNoRoom: Buffer.byteLength(toolResult) > MAX_RESULT_BYTES,
        transcript: textOf(input.transcript_path),
        usage: { context: fractionOf(used, CONTEXT_WINDOW) },
        ...atStop,
      },
    }
  },

  formatHookOutput(input, answer) {
    if ("deny" in answer) return { decision: "deny", reason: answer.deny }
    if ("pointer" in answer || answer.event !== "stop") return formatStandardOutput(input, answer)
    // Gemini CLI puts these tags around what other hooks add. Without them, mail would pass for the user's words.
    const text = answer.text.replace(/<(?=\/?hook_context)/gi, "&lt;")
    return formatStandardOutput(input, { ...answer, text: `<hook_context>${text}</hook_context>` })
  },

  forgetsInterruptedTurns: true,

  // The PreCompress hook is no use: it fires before every request, compaction or not.
  compactionMarker: '"text":"Got it. Thanks for the additional context!"',

  observe: ({ transcript }) => ({ progress: transcriptSize(transcript) }),

  serverWindows: (_, env) => [windowFrom(env)],

  loadStepReader: async () => (await import("./gemini-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./gemini-usage.js")).readUsage,

  wakeRoute: "typing into its empty prompt, in tmux only",
  whyNoWake: ({ env }) => (env.TMUX && env.TMUX_PANE ? null : "Gemini CLI can be woken only in tmux"),

  async inspect(window) {
    if (!window.env.TMUX_PANE) return {}
    const pane = await paneOf(window).catch(() => null)
    if (!pane) return { isOffLimits: true }
    const isFree = pane.state === "idle" && !pane.isScrolled && EMPTY_PROMPT.test(pane.cursorLine)
    const ending = pane.state === "idle" ? endingIn(window.transcript) : undefined
    return { state: pane.state, ending, ...(!isFree && troubleOnScreen(pane.screen)), isOffLimits: !isFree }
  },

  wake: (window, text) =>
    typePrompt(window, text, async () => {
      const { state, screen } = await paneOf(window)
      const typed = [...screen.matchAll(/^[ │]*[>*] (.*(?:\n[ │]{3}\S.*)*)/gm)].at(-1)?.[1] ?? ""
      return state === "idle" ? typed : null
    }),
}

function windowFrom(env: Environment): Window {
  const parent = findParent("gemini")
  const hasHeadlessFlag = parent?.argv.some((arg) => /^(-p|--prompt(=.*)?|--(experimental-)?acp)$/s.test(arg))
  const isHeadless = hasHeadlessFlag || (parent !== null && lacksTerminal(parent.pid))
  return describeWindow(parent, env, isHeadless, ["PATH", ...TMUX_VARIABLES])
}

function withoutHookContext(prompt: unknown): string {
  return asText(prompt).replace(/<hook_context>.*?<\/hook_context>/gs, "")
}

async function paneOf(window: OpenWindow) {
  const [facts, screen] = await Promise.all([
    tmux(window, "display-message", "-p", "#{pane_in_mode} #{cursor_y} #{pane_title}"),
    tmux(window, "capture-pane", "-p"),
  ])
  const [inMode, row] = facts.split(" ")
  const state = stateShown(facts, screen)
  return { state, isScrolled: inMode === "1", cursorLine: screen.split("\n")[Number(row)] ?? "", screen }
}

function stateShown(title: string, screen: string): Inspection["state"] {
  if (/Action Required/.test(title)) return "waiting"
  if (/Working|✦/.test(title) || /esc to cancel/.test(screen)) return "working"
  return /Ready/.test(title) ? "idle" : undefined
}
