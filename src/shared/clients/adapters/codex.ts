import { basename, join } from "node:path"
import type { Usage } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { errorMessage } from "../../../core/errors.js"
import { asText } from "../../../core/json.js"
import { openFilesOf, processInfo, startTimeOf } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import { placeOf } from "../../local/location.js"
import type { Adapter, Environment, HookSignal, SetupProblem } from "../adapter.js"
import { dig, fractionOf, readJson, textOf } from "../loose-json.js"
import { headroomOf, lastInTranscript } from "../transcript.js"
import { threadOnScreen } from "./codex-threads.js"
import { candidateWindows, findTerminals, isWithoutTerminal } from "./codex-windows.js"
import { denyTakingMail, filesEditedBy, formatStandardOutput, mapEvent } from "./common/hooks.js"
import { hookCommandFor, hookEntry, MESSAGING_TOOLS } from "./common/settings.js"
import { isStartedBy, runProgram } from "./common/windows.js"

const EVENTS: Record<string, HookSignal["event"]> = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PermissionRequest: "dialog",
  Stop: "stop",
  Interrupt: "halt",
  SessionEnd: "end",
}

const codexHome = (env: Environment) => env.CODEX_HOME || join(homeOf(env), ".codex")

export const codex: Adapter = {
  name: "codex",
  title: "Codex",
  wakeRoute: "codex queue",

  // Each worktree needs the server. Hooks are read from the main one.
  settingsEdits(site) {
    const { root, worktree, command } = site
    const [program, ...args] = command
    const hookFor = (event: HookSignal["event"]) => ({
      type: "command",
      command: hookCommandFor("codex", site, event),
      timeout: event === "end" || event === "halt" ? 3 : 15,
      // No limit, so that a long first message keeps its middle.
      ...(event === "prompt" && { additionalContextLimit: 0 }),
    })
    const toml = [
      "[mcp_servers.earshot]",
      `command = ${JSON.stringify(program)}`,
      `args = ${JSON.stringify([...args, "mcp", "--client", "codex"])}`,
      'env_vars = ["EARSHOT_AS", "EARSHOT_DIR", "CODEX_HOME"]',
      ...MESSAGING_TOOLS.map((tool) => `tools.${tool}.approval_mode = "approve"`),
    ]
    return [
      {
        file: join(worktree, ".codex", "config.toml"),
        what: "the MCP server, and permission for the messaging tools",
        toml,
        table: ["mcp_servers", "earshot"],
      },
      {
        file: join(root, ".codex", "hooks.json"),
        what: "hooks",
        json: [
          ...Object.entries(EVENTS).map(([name, event]) => hookEntry("codex", name, [hookFor(event)])),
          hookEntry(
            "codex",
            "PreToolUse",
            [hookFor("beforeEdit")],
            "apply_patch|mcp__earshot__msg_read|mcp__earshot__msg_pull",
          ),
        ],
      },
    ]
  },

  async checkSetup({ root, worktree, env }) {
    const { readToml } = await import("../setup/toml-block.js")
    const config = readToml(join(codexHome(env), "config.toml"))
    const obstacles: SetupProblem[] = []
    if (![worktree, root].some((folder) => dig(config, "projects", folder, "trust_level") === "trusted")) {
      obstacles.push({
        check: "trust",
        problem: "it doesn't trust this folder yet",
        fix: "Start codex here, and accept its question about the folder.",
      })
    }
    const file = join(root, ".codex", "hooks.json")
    const isReviewed = (event: string) => {
      const groups = dig(readJson(file), "hooks", event)
      const index = Array.isArray(groups)
        ? groups.findIndex((group) => hookEntry("codex", event, []).isOurs?.(group))
        : -1
      const state = dig(
        config,
        "hooks",
        "state",
        `${file}:${event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${index}:0`,
      )
      return dig(state, "trusted_hash") !== undefined && dig(state, "enabled") !== false
    }
    if (!Object.keys(EVENTS).every(isReviewed)) {
      obstacles.push({
        check: "trust",
        problem: "earshot's hooks have not been trusted yet",
        fix: 'Start codex here, and choose "Trust all and continue" when it asks you to review hooks.',
      })
    }
    if (dig(config, "features", "hooks") === false) {
      obstacles.push({
        check: "hooks",
        problem: "features.hooks is off",
        fix: `Take that out of ${join(codexHome(env), "config.toml")}.`,
      })
    }
    return obstacles
  },

  // Only Linux shows us a terminal's variables. With no daemon it can't be woken before a first prompt, or after Esc.
  // The daemon also gives every window in a folder the tools that it listed for the first.
  namedRunArgs: (given, { isAnchor } = { isAnchor: false }) =>
    (process.platform === "linux" && !isAnchor) || given.includes("--no-daemon") || isWithoutTerminal(given)
      ? []
      : ["--no-daemon"],

  // In the daemon, a turn would run on after its terminal was closed and its worktree removed.
  // It otherwise gives MCP servers only a second to start, and then begins the turn without their tools.
  promptArgs: (pointer) => ["--no-daemon", "-c", "mcp_optional_startup_grace_ms=15000", pointer],
  firstMessageVia: "hook",

  // An editor may bundle it under another name, so only its signs count, and not their absence.
  ownsHook: (input) =>
    basename(textOf(input.transcript_path) ?? "").startsWith("rollout-") || isStartedBy("codex") || undefined,
  ownsServer: () => isStartedBy("codex") || undefined,

  parseHook(input, env) {
    const name = asText(input.hook_event_name)
    const isSubagent = input.agent_id !== undefined
    const nativeId = textOf(input.session_id)
    const windows = (search: boolean) => candidateWindows(textOf(input.cwd) ?? process.cwd(), env, { search, input })
    if (name === "PreToolUse" && input.tool_name === "apply_patch")
      return {
        signal: { event: "beforeEdit", files: filesEditedBy(input.tool_input), nativeId, windows: windows(false) },
      }
    if (name === "PreToolUse") return isSubagent ? denyTakingMail(input.tool_name, input.tool_input) : null
    const event = input.source === "compact" ? "compacted" : mapEvent(name, EVENTS)
    if (isSubagent && event !== "dialog" && event !== "tool") return null
    const beginsTurn = ["start", "compacted", "prompt"].includes(event)
    return {
      signal: {
        event: isSubagent && event === "tool" ? "dialogClosed" : event,
        nativeId,
        windows: windows(beginsTurn),
        followsClear: input.source === "clear",
        isWake: isWakeText(input.prompt),
        lastText: textOf(input.last_assistant_message),
        usage: event === "stop" ? usageOf(input.transcript_path) : undefined,
      },
    }
  },

  formatHookOutput: formatStandardOutput,
  serverWindows: (cwd, env) => candidateWindows(cwd, env, { search: true }).filter((window) => window.process),
  toolCaller: (_, __, meta) => ({ client: "codex", id: textOf(meta.threadId) }),

  findWindows: (worktrees) => findTerminals((cwd) => worktrees.includes(placeOf(cwd)?.worktree ?? cwd), process.env),

  async inspect(session, others) {
    const window = session.process && processInfo(session.process.pid)
    if (!window) return {}
    // With no daemon, the terminal itself holds its conversation's lock.
    const locks = openFilesOf(window.pid).filter((path) => path.includes("thread-writer-locks/"))
    if (locks.length > 0 || window.argv.includes("--no-daemon")) {
      const ids = locks.map((path) => basename(path, ".lock")).filter((id) => /^[\da-f-]{36}$/.test(id))
      const nativeId =
        session.nativeId && (ids.length === 0 || ids.includes(session.nativeId)) ? session.nativeId : ids.sort().at(-1)
      return { nativeId, isOffLimits: !nativeId }
    }
    const { latestThreadIn, loadedThreads } = await import("./codex-daemon.js")
    const threads = await loadedThreads(codexHome(session.env)).catch(() => null)
    if (!threads) return { isOffLimits: session.nativeId === null }
    const windowsHere = findTerminals((cwd) => cwd === session.cwd, session.env).length
    const times = { openedAt: startTimeOf(window), now: Date.now() }
    const resumesLast = session.nativeId === null && window.argv.includes("--last")
    const latest = resumesLast ? await latestThreadIn(codexHome(session.env), session.cwd).catch(() => null) : undefined
    return threadOnScreen(threads, { session, others, argv: window.argv, windowsHere, latest, ...times })
  },

  async wake({ nativeId, env }, pointer) {
    await runProgram("codex", ["queue", "--thread", nativeId ?? "", "--message", pointer], env).catch(
      (cause: unknown) => {
        const isUnprompted = errorMessage(cause).includes("no rollout found")
        throw isUnprompted ? new Error("with no daemon, Codex can't be woken before its first prompt") : cause
      },
    )
    const { startQueuedWake: startQueuedPointer } = await import("./codex-daemon.js")
    await startQueuedPointer(codexHome(env), nativeId ?? "").catch(() => {})
  },
}

function usageOf(transcript: unknown): Usage | undefined {
  return lastInTranscript(transcript, '"token_count"', (line) => {
    const info = dig(line, "payload", "info")
    if (!info) return undefined
    const context = fractionOf(dig(info, "last_token_usage", "total_tokens"), dig(info, "model_context_window"))
    return { context, ...headroomOf(dig(line, "payload", "rate_limits"), "used_percent") }
  })
}
