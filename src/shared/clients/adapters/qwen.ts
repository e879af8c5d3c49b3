import { join } from "node:path"
import type { Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import { ancestors, isProgram, type ProcessInfo } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Adapter, Environment, HookInput, HookSignal } from "../adapter.js"
import { dig, fractionOf, readJson, textOf } from "../loose-json.js"
import { lastingArgs } from "./common/arguments.js"
import { describeWindow } from "./common/client-process.js"
import { type EventMap, parseStandardHook } from "./common/hooks.js"
import { TMUX_VARIABLES, tmux } from "./common/tmux-pane.js"
import { wasQuit } from "./gemini-evidence.js"
import { failureOf, markIdle, observe } from "./qwen-evidence.js"
import { inputFileOf, submitTo } from "./qwen-waking.js"

export const EVENTS: EventMap = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PostToolUseFailure: "tool",
  PermissionRequest: "dialog",
  Stop: "stop",
  StopFailure: "halt",
  SessionEnd: "end",
}

export const EDITING_TOOLS = ["write_file", "edit", "notebook_edit"]

// Qwen Code adds a hook's text to a failed call's error, and then cuts the whole at 25,000 characters or 1,000 lines.
const MAX_MAIL = { bytes: 15_000, lines: 500 }
const MAX_ERROR = { characters: 9500, lines: 450 }

/** Among a window's variables: the file from which it takes prompts. */
const INPUT_FILE = "EARSHOT_INPUT_FILE"

const SYNTAX = {
  flags:
    /^(-[cdy]|--(bare|chat-recording|continue|debug|experimental-lsp|fork-session|insecure|no-.*|openai-logging|safe-mode|screen-reader|telemetry(-log-prompts)?|yolo))$/,
  lists:
    /^(-e|--(add-dir|allowed-.*|(core|exclude)-tools|disable-mcp-server|disabled-slash-commands|extensions|fallback-model|include-directories))$/,
  once: /^(-[cir]|--(continue|fork-session|prompt-interactive|resume|session-id))$/,
}

export const configFolder = (env: Environment) => env.QWEN_HOME || join(homeOf(env), ".qwen")

export const qwen: Adapter = {
  name: "qwen",
  title: "Qwen Code",
  textCap: MAX_MAIL,

  // A resource would keep the message's angle brackets, but reading one breaks a server that is still connecting.
  promptArgs: (prompt) => ["--prompt-interactive", prompt],
  promptsBeforeTools: true,
  // It needs no prompt, since the hub wakes it once it is ready.
  resumeArgs: (given, { conversation }) => [
    ...lastingArgs(given, SYNTAX),
    ...(conversation === null ? [] : ["--resume", conversation]),
  ],

  sessionVariables:
    /^QWEN_(PROJECT_DIR|CODE(_(SESSION_ID|PROMPT_ID|TOOL_CALL_ID|AGENT_ID|PROJECT_DIR|NO_RELAUNCH|MESSAGING_\w+))?)$/,
  shellSession: ({ QWEN_CODE_SESSION_ID: id, QWEN_CODE_AGENT_ID: subagent }) =>
    id ? { id, pid: findQwen(32)?.pid, isSubagent: Boolean(subagent) } : undefined,
  serverCommands: ["serve"],

  // Qwen Code sets this variable anew for each hook, so an inherited value doesn't match.
  ownsHook: (input, env) => env.QWEN_CODE_SESSION_ID === input.session_id || undefined,
  projectFolder: (env) => env.QWEN_PROJECT_DIR,

  parseHook(input, env) {
    if (input.hook_event_name === "Notification") {
      if (input.notification_type === "idle_prompt") markIdle(input, env)
      return null
    }
    // After /clear the window stays open, and its next conversation starts at once.
    if (input.reason === "clear") return null
    const request = parseStandardHook(input, {
      events: EVENTS,
      editingTools: EDITING_TOOLS,
      windows: () => [windowFrom(env.QWEN_PROJECT_DIR ?? process.cwd(), env)],
      usage: () => ({ context: fractionOf(input.context_usage, 1) }),
    })
    if (!request || "deny" in request) return request
    return { signal: { ...request.signal, ...evidenceIn(input, request.signal.event, env) } }
  },
  // Qwen Code ignores the eighth continuation in a row.
  maxContinuations: 7,
  // Esc before the model's first word takes the prompt out of the conversation, and its mail with it.
  forgetsInterruptedTurns: true,

  observe,

  ownsServer: () => (findQwen(2) ? true : undefined),
  serverWindows: (cwd, env) => [windowFrom(cwd, env)],
  toolCaller: ([window], env) => ({ pid: window?.process?.pid, id: env.QWEN_CODE_SESSION_ID }),

  loadStepReader: async () => (await import("./qwen-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./qwen-usage.js")).readUsage,

  wakeRoute: "the file from which it takes prompts",
  wake: ({ env }, text) => submitTo(asText(env[INPUT_FILE]), text),

  // No hook says that a dialog was allowed, but the spinner is back on the screen.
  async inspect(window) {
    if (window.state !== "waiting" || !window.env.TMUX_PANE) return {}
    const screen = await tmux(window, "capture-pane", "-p").catch(() => "")
    return /esc to cancel\)\s+─{20}/.test(screen) ? { state: "working" } : {}
  },
}

function evidenceIn(input: HookInput, event: HookSignal["event"], env: Environment): Partial<HookSignal> {
  switch (event) {
    case "prompt":
      // Wakes that have waited behind a menu come as one prompt.
      return { isWake: isWakeText(input.prompt) || asText(input.prompt).split(/\n+/).every(isWakeText) }
    case "tool": {
      const error = textOf(input.error) ?? ""
      return { hasNoRoom: error.length > MAX_ERROR.characters || error.split("\n").length > MAX_ERROR.lines }
    }
    case "stop": {
      const jobs = [input.background_tasks, input.crons].flat()
      return {
        hasBackgroundJob: jobs.some((job) => dig(job, "status") === "running" || dig(job, "enabled") === true),
        ...(input.last_assistant_message === "[no response text]" && { lastText: undefined }),
      }
    }
    case "halt":
      return { ...failureOf(input.error, input.error_details), lastText: undefined }
    case "end":
      return { wasQuit: wasQuit(env) }
    default:
      return {}
  }
}

/** The command may only launch the package's cli.js, which is then the process that runs hooks and servers. */
function findQwen(depth: number): ProcessInfo | null {
  const isScript = (one: ProcessInfo) =>
    (isProgram(one, "cli") || isProgram(one, "cli-entry")) && one.argv.some((arg) => /qwen.*cli[\w-]*\.js$/i.test(arg))
  for (const ancestor of ancestors(depth)) if (isProgram(ancestor, "qwen") || isScript(ancestor)) return ancestor
  return null
}

function windowFrom(folder: string, env: Environment): Window {
  const parent = findQwen(4)
  // Its arguments would say less, since a prompt with no flag makes a headless run too.
  const record = parent && readJson(join(configFolder(env), "sessions", `${parent.pid}.json`))
  const isHeadless = parent !== null && dig(record, "kind") !== "tui"
  const hasOwnFile = parent?.argv.some((arg) => /^--input-file(=|$)/.test(arg))
  const file = hasOwnFile ? undefined : inputFileOf(folder, env)
  const variables = ["PATH", "XDG_STATE_HOME", INPUT_FILE, ...TMUX_VARIABLES]
  const window = describeWindow(parent, { ...env, [INPUT_FILE]: file }, isHeadless, variables)
  return file ? window : { ...window, whyNoWake: "Qwen Code doesn't take its prompts from earshot's input file" }
}
