import { existsSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import type { OpenWindow, SessionState } from "../../../contract/session.js"
import type { Usage, Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import { processInfo } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import { findRepository } from "../../local/location.js"
import type { Adapter, Environment, HookSignal, SetupProblem } from "../adapter.js"
import { dig, fractionOf, readJson, textOf } from "../loose-json.js"
import { headroomOf, lastInTranscript } from "../transcript.js"
import { denyTakingMail, filesEditedBy, formatStandardOutput, mapEvent } from "./common/hooks.js"
import { hookCommandFor, hookEntry, MESSAGING_TOOLS, serverEntry } from "./common/settings.js"
import { describeWindow, findParent, isStartedBy } from "./common/windows.js"

const EVENTS: Record<string, HookSignal["event"]> = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PostToolUseFailure: "tool",
  PermissionRequest: "dialog",
  Stop: "stop",
  StopFailure: "halt",
  SessionEnd: "end",
}

// A wake uses up the listener, and a prompt that is blocked or interrupted has no Stop to start the next.
const LISTENS_AT: HookSignal["event"][] = ["start", "prompt", "stop"]

const EDITING_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"]

const STATES: Record<string, SessionState> = { idle: "idle", busy: "working", waiting: "waiting" }

const MANAGED_SETTINGS = [
  "/etc/claude-code/managed-settings.json",
  "/Library/Application Support/ClaudeCode/managed-settings.json",
]

const configDir = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude")
const stateFile = (env: Environment) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json")
const hooksFileIn = (root: string) => join(root, ".claude", "settings.local.json")
const sessionFile = (env: Environment, pid: number) => join(configDir(env), "sessions", `${pid}.json`)

export const claude: Adapter = {
  name: "claude",
  title: "Claude Code",
  wakeRoute: "its inbox socket, written by its own MCP server, with a hook as the fallback",
  // It ignores the ninth.
  maxContinuations: 7,

  // Linked worktrees use the main one's settings.
  settingsEdits(site) {
    const { root, env, command } = site
    const [program, ...args] = command
    const hook = { type: "command", command: hookCommandFor("claude", site), timeout: 15 }
    const listener = { ...hook, command: `${hook.command} --listen`, asyncRewake: true, timeout: 7 * 86_400 }
    const server = { type: "stdio", command: program, args: [...args, "mcp", "--client", "claude"], alwaysLoad: true }
    return [
      {
        file: stateFile(env),
        what: "the MCP server",
        json: [serverEntry(["projects", root, "mcpServers", "earshot"], server)],
      },
      {
        file: hooksFileIn(root),
        what: "hooks, and permission for the messaging tools",
        json: [
          ...Object.entries(EVENTS).map(([name, event]) =>
            hookEntry("claude", name, [
              { ...hook, command: hookCommandFor("claude", site, event) },
              ...(LISTENS_AT.includes(event) ? [listener] : []),
            ]),
          ),
          hookEntry(
            "claude",
            "PreToolUse",
            [hook],
            [...EDITING_TOOLS, "mcp__earshot__msg_read", "mcp__earshot__msg_pull"].join("|"),
          ),
          hookEntry("claude", "PreToolUse", [{ ...hook, if: "Bash(earshot *)" }], "Bash"),
          ...MESSAGING_TOOLS.map((tool) => ({
            path: ["permissions", "allow"],
            inList: true,
            value: `mcp__earshot__${tool}`,
          })),
        ],
      },
    ]
  },

  hooksFileIn,

  async checkSetup({ root, worktree, env }) {
    const obstacles: SetupProblem[] = []
    const projects = dig(readJson(stateFile(env)), "projects")
    const isTrusted = Object.keys(projects ?? {}).some(
      (folder) =>
        dig(projects, folder, "hasTrustDialogAccepted") && (folder === root || `${worktree}/`.startsWith(`${folder}/`)),
    )
    if (!isTrusted)
      obstacles.push({
        check: "trust",
        problem: "it doesn't trust this folder yet",
        fix: "Start claude here, and accept its question about the folder.",
      })
    const disabling = settingIn("disableAllHooks", { env, cwd: worktree, worktree })
    if (disabling?.value === true)
      obstacles.push({ check: "hooks", problem: "disableAllHooks is on", fix: `Take it out of ${disabling.file}.` })
    const holding = inboundSetting({ env, cwd: worktree, worktree })
    if (holding) {
      const problem = `crossSessionInbound is ${holding.value}, so it sees mail only at its next turn`
      obstacles.push({
        check: "wake",
        problem,
        fix: `To have it woken, set that to accept in ${holding.file}.`,
        isByChoice: true,
      })
    }
    return obstacles
  },

  promptArgs: (pointer) => [pointer],
  // It adds what is piped in to that prompt, and then takes its keys from the terminal.
  firstMessageVia: "stdin",
  promptsBeforeTools: true,

  // Copilot CLI, Cursor and others run the hooks in its settings, and may have been started from its shell.
  ownsHook(input, env) {
    const id = textOf(input.session_id)
    if (isStatusLine(input) || (id && id === env.CLAUDE_CODE_SESSION_ID)) return true
    // Not every version sets that variable, but each keeps its transcript in projects/FOLDER/ID.jsonl.
    const [projects, , file] = asText(input.transcript_path ?? "")
      .split(/[\\/]/)
      .slice(-3)
    if (projects === "projects" && file === `${id}.jsonl`) return true
    return env.CLAUDE_PID && !env.CLAUDE_CODE_SESSION_ID ? undefined : false
  },

  // Its program isn't always called claude. It sets CLAUDE_PID for its shell, and not for its servers.
  ownsServer(env) {
    if (isStartedBy("claude") || existsSync(sessionFile(env, process.ppid))) return true
    if (env.CLAUDE_PID) return Number(env.CLAUDE_PID) === process.ppid
    return env.CLAUDE_CODE_SESSION_ID || env.CLAUDECODE ? undefined : false
  },

  parseHook(input, env) {
    if (isStatusLine(input)) {
      const context = fractionOf(dig(input, "context_window", "used_percentage"), 100)
      const usage = { context, ...headroomOf(input.rate_limits, "used_percentage") }
      return { signal: { event: "attach", nativeId: textOf(input.session_id), windows: [], usage } }
    }
    const name = asText(input.hook_event_name)
    const isSubagent = input.agent_id !== undefined
    const caller = () => ({
      nativeId: textOf(input.session_id),
      windows: [windowFrom(processInfo(Number(env.CLAUDE_PID)), env)],
    })
    if (name === "PreToolUse" && EDITING_TOOLS.includes(asText(input.tool_name)))
      return { signal: { event: "beforeEdit", files: filesEditedBy(input.tool_input), ...caller() } }
    if (name === "PreToolUse") return isSubagent ? denyTakingMail(input.tool_name, input.tool_input) : null
    const event = input.source === "compact" ? "compacted" : mapEvent(name, EVENTS)
    // The window stays, and its next conversation follows at once.
    const onlyClears = event === "end" && (input.reason === "clear" || input.reason === "resume") && env.CLAUDE_PID
    if (onlyClears || (isSubagent && event !== "dialog" && event !== "tool")) return null
    const signal: HookSignal = {
      event: isSubagent && event === "tool" ? "dialogClosed" : event,
      ...caller(),
      isWake: isWakeText(input.prompt),
      lastText: textOf(input.last_assistant_message),
      usage: event === "stop" ? usageOf(input) : undefined,
    }
    return input.listen ? { listen: { ...signal, event: "attach" }, isFallback: true } : { signal }
  },

  formatHookOutput: formatStandardOutput,
  serverWindows: (_, env) => [windowFrom(findParent("claude") ?? processInfo(process.ppid), env)],
  toolCaller: ([window], env) => ({ client: "claude", pid: window?.process?.pid, id: env.CLAUDE_CODE_SESSION_ID }),

  canWakeFromServer: (env) => Boolean(env.CLAUDE_CODE_MESSAGING_SOCKET),

  // Only the session's own server gets through in every permission mode.
  wakeFromServer(pointer, { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token }) {
    return new Promise((resolve, reject) => {
      if (!path) return reject(new Error("this version has no inbox socket"))
      const lines = [
        { type: "auth", token },
        { type: "user", message: { role: "user", content: pointer } },
      ]
      connect(path)
        .on("error", reject)
        .resume()
        .end(lines.map((line) => `${JSON.stringify(line)}\n`).join(""), resolve)
    })
  },

  // The fallback would get past this setting, and the socket doesn't say when it applies.
  whyNoWake(session) {
    const holding = inboundSetting(session)
    return holding ? `its crossSessionInbound setting is ${holding.value}` : null
  },

  async inspect({ process, env }) {
    const shown = process && readJson(sessionFile(env, process.pid))
    return { state: STATES[String(dig(shown, "status"))] }
  },
}

/** Only the status line is told the rate limits. It is the user's, who may pass its input on to us. */
function isStatusLine(input: Record<string, unknown>): boolean {
  return input.hook_event_name === undefined && input.context_window !== undefined
}

function windowFrom(process: ReturnType<typeof processInfo>, env: Environment): Window {
  const isHeadless = env.CLAUDE_CODE_SESSION_ATTENDED === "0" || Boolean(env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk"))
  return describeWindow(process, env, isHeadless, ["CLAUDE_CONFIG_DIR"])
}

type Where = Pick<OpenWindow, "cwd" | "worktree"> & { env: Environment }

function settingsFiles({ env, cwd, worktree }: Where): string[] {
  const folders = new Set([cwd, worktree, findRepository(worktree)?.mainWorktree ?? worktree])
  const inProject = [...folders].flatMap((folder) =>
    ["settings.local.json", "settings.json"].map((name) => join(folder, ".claude", name)),
  )
  return [...MANAGED_SETTINGS, ...inProject, join(configDir(env), "settings.json")]
}

/** The first that matches, in the client's order of precedence. */
function settingIn(name: string, where: Where, matches = (value: unknown) => value !== undefined) {
  return settingsFiles(where)
    .map((file) => ({ file, value: dig(readJson(file), name) }))
    .find(({ value }) => matches(value))
}

/** Wherever the user has said no, it counts. */
function inboundSetting(where: Where) {
  return settingIn("crossSessionInbound", where, (value) => value === "hold" || value === "refuse")
}

function usageOf(input: Record<string, unknown>): Usage {
  const used = lastInTranscript(input.transcript_path, '"usage"', (line) => {
    const usage = dig(line, "message", "usage")
    const kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"]
    return usage && !dig(line, "isSidechain")
      ? kinds.reduce((sum, kind) => sum + Number(dig(usage, kind) ?? 0), 0)
      : undefined
  })
  return { context: fractionOf(used, dig(input, "context_window", "context_window_size")) }
}
