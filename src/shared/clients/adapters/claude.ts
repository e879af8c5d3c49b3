import { existsSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import type { OpenWindow } from "../../../contract/session.js"
import type { Usage, Window } from "../../../contract/signal.js"
import { asText } from "../../../core/json.js"
import { type ProcessId, processInfo } from "../../../core/processes.js"
import { isMacos, isWindows } from "../../../core/system/platform.js"
import { homeOf } from "../../../core/user-paths.js"
import { findRepository } from "../../local/location.js"
import type { Adapter, Environment, HookInput } from "../adapter.js"
import { dig, fractionOf, readJson, textOf } from "../loose-json.js"
import { headroomOf, lastInTranscript } from "../transcript.js"
import { claudeDialogs } from "./claude-dialogs.js"
import { evidenceIn, observationOf } from "./claude-evidence.js"
import { describeWindow, findParent, isStartedBy, processNamedBy } from "./common/client-process.js"
import { type EventMap, parseStandardHook } from "./common/hooks.js"
import { resumeClaude } from "./resuming.js"

export const EVENTS: EventMap = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PostToolUseFailure: "tool",
  PermissionRequest: "dialog",
  Elicitation: "dialog",
  ElicitationResult: "dialogClosed",
  Stop: "stop",
  StopFailure: "halt",
  SessionEnd: "end",
}

export const EDITING_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"]

const MANAGED_FOLDER = isWindows()
  ? String.raw`C:\Program Files\ClaudeCode`
  : isMacos()
    ? "/Library/Application Support/ClaudeCode"
    : "/etc/claude-code"

const configDir = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude")
export const hooksFileIn = (root: string) => join(root, ".claude", "settings.local.json")
const sessionFile = (env: Environment, pid: number) => join(configDir(env), "sessions", `${pid}.json`)

export const claude: Adapter = {
  name: "claude",
  title: "Claude Code",
  // Longer text from a hook is saved to a file, and the model sees only a preview.
  textCap: { characters: 10_000 },

  hooksFileIn,

  // Claude Code appends piped input to the first prompt, and then reads keys from the terminal.
  firstMessageVia: "stdin",
  promptsBeforeTools: true,
  resumeArgs: resumeClaude,

  sessionVariables:
    /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_CODE_(ENTRYPOINT|CHILD_SESSION|SESSION_\w+|MESSAGING_\w+))$/,
  shellSession: ({ CLAUDE_PID: pid, CLAUDE_CODE_SESSION_ID: id }) =>
    pid || id ? { pid: Number.parseInt(pid ?? "", 10) || undefined, id: id || undefined } : undefined,
  sandboxVariables: ["SANDBOX_RUNTIME"],
  serverCommands: ["serve"],

  // Copilot CLI, Cursor and others also run the hooks in these settings, and may be started from Claude Code's shell.
  ownsHook(input, env) {
    const id = textOf(input.session_id)
    if (isStatusLine(input) || (id && id === env.CLAUDE_CODE_SESSION_ID)) return true
    // Not every version sets CLAUDE_CODE_SESSION_ID, but each keeps its transcript in projects/FOLDER/ID.jsonl.
    const [projects, , file] = asText(input.transcript_path ?? "")
      .split(/[\\/]/)
      .slice(-3)
    if (projects === "projects" && file === `${id}.jsonl`) return true
    return env.CLAUDE_PID && !env.CLAUDE_CODE_SESSION_ID ? undefined : false
  },

  projectFolder: (env) => env.CLAUDE_PROJECT_DIR,

  parseHook(input, env) {
    if (isStatusLine(input)) {
      const context = fractionOf(dig(input, "context_window", "used_percentage"), 100)
      const usage = { context, ...headroomOf(input.rate_limits, "used_percentage") }
      return { signal: { event: "attach", nativeId: textOf(input.session_id), windows: [], usage } }
    }
    // After /clear or /resume the window stays open, and its next conversation starts at once.
    const staysOpen = input.reason === "clear" || input.reason === "resume"
    if (input.hook_event_name === "SessionEnd" && staysOpen && env.CLAUDE_PID) return null
    const request = parseStandardHook(input, {
      events: EVENTS,
      editingTools: EDITING_TOOLS,
      windows: () => [windowFrom(processNamedBy(env.CLAUDE_PID), env)],
      usage: () => usageOf(input),
    })
    if (!request || "deny" in request) return request
    const { signal } = request
    if (input.listen) return { signal: { ...signal, event: "attach" }, listen: "fallback" }
    return { signal: { ...signal, ...evidenceIn(input, signal.event) } }
  },
  // Claude Code ignores the ninth continuation in a row.
  maxContinuations: 7,
  dialogs: claudeDialogs((env) => readJson(sessionFile(env, Number(env.CLAUDE_PID)))),

  // The program isn't always called claude. CLAUDE_PID is set for shells but not for servers, which can only inherit it.
  ownsServer(env) {
    if (isStartedBy("claude") || existsSync(sessionFile(env, process.ppid))) return true
    if (env.CLAUDE_PID) return Number(env.CLAUDE_PID) === process.ppid
    return env.CLAUDE_CODE_SESSION_ID || env.CLAUDECODE ? undefined : false
  },
  serverWindows: (_, env) => [windowFrom(findParent("claude") ?? processInfo(process.ppid), env)],
  toolCaller: ([window], env) => ({ pid: window?.process?.pid, id: env.CLAUDE_CODE_SESSION_ID }),

  loadStepReader: async () => (await import("./claude-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./claude-usage.js")).readUsage,

  wakeRoute: "its inbox socket, written by its own MCP server, with a hook as the fallback",
  // In every permission mode, the socket accepts only the session's own server without a dialog.
  serverWaker: ({ CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token }) =>
    path ? (text) => postToInbox(path, token, text) : undefined,
  wakeExitStatus: 2,

  // The socket obeys this setting silently, and the fallback hook would bypass it.
  whyNoWake(window) {
    const block = findInboundBlock(window)
    return block ? `its crossSessionInbound setting is ${block.value}` : null
  },

  observe,
  inspect: async (window) => observe(window),
}

function observe({ process, env, transcript }: OpenWindow) {
  return observationOf(process && readJson(sessionFile(env, process.pid)), transcript)
}

function postToInbox(path: string, token: string | undefined, content: string): Promise<void> {
  const lines = [
    { type: "auth", token },
    { type: "user", message: { role: "user", content } },
  ]
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("")
  return new Promise((resolve, reject) => connect(path).on("error", reject).resume().end(text, resolve))
}

/** Only the status line is told the rate limits. The user's own script for it may pass its input on to the hook. */
function isStatusLine(input: HookInput): boolean {
  return input.hook_event_name === undefined && input.context_window !== undefined
}

function windowFrom(process: ProcessId | null, env: Environment): Window {
  const isHeadless = env.CLAUDE_CODE_SESSION_ATTENDED === "0" || Boolean(env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk"))
  return describeWindow(process, env, isHeadless, ["CLAUDE_CONFIG_DIR"])
}

type Where = Pick<OpenWindow, "cwd" | "worktree"> & { env: Environment }

function settingsFiles({ env, cwd, worktree }: Where): string[] {
  const folders = new Set([cwd, worktree, findRepository(worktree)?.mainWorktree ?? worktree])
  const inProject = [...folders].flatMap((folder) =>
    ["settings.local.json", "settings.json"].map((name) => join(folder, ".claude", name)),
  )
  return [join(MANAGED_FOLDER, "managed-settings.json"), ...inProject, join(configDir(env), "settings.json")]
}

/** The first file, in Claude Code's order of precedence, in which the setting matches. */
export function findSetting(name: string, where: Where, matches = (value: unknown) => value !== undefined) {
  return settingsFiles(where)
    .map((file) => ({ file, value: dig(readJson(file), name) }))
    .find(({ value }) => matches(value))
}

/** A refusal in any settings file counts, whatever its precedence. */
export function findInboundBlock(where: Where) {
  return findSetting("crossSessionInbound", where, (value) => value === "hold" || value === "refuse")
}

function usageOf(input: HookInput): Usage {
  const used = lastInTranscript(input.transcript_path, '"usage"', (line) => {
    const usage = dig(line, "message", "usage")
    const kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"]
    return usage && !dig(line, "isSidechain")
      ? kinds.reduce((sum, kind) => sum + Number(dig(usage, kind) ?? 0), 0)
      : undefined
  })
  return { context: fractionOf(used, dig(input, "context_window", "context_window_size")) }
}
