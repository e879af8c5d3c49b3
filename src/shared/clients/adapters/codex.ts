import { basename, join } from "node:path"
import { openFilesOf, processInfo, SHOWS_TERMINALS, startTimeOf } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import { placeOf } from "../../local/location.js"
import type { Adapter, Environment } from "../adapter.js"
import { textOf } from "../loose-json.js"
import { codexDialogs } from "./codex-dialogs.js"
import { threadOnScreen } from "./codex-threads.js"
import { observeTranscript, usageOf } from "./codex-transcript.js"
import { candidateWindows, findTerminals, isWithoutTerminal } from "./codex-windows.js"
import { isStartedBy } from "./common/client-process.js"
import { type EventMap, parseStandardHook } from "./common/hooks.js"
import { resumeCodex } from "./resuming.js"

export const EVENTS: EventMap = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PermissionRequest: "dialog",
  Stop: "stop",
  Interrupt: "halt",
  SessionEnd: "end",
}

export const codexHome = (env: Environment) => env.CODEX_HOME || join(homeOf(env), ".codex")

export const codex: Adapter = {
  name: "codex",
  title: "Codex",
  // Codex allows 2,500 tokens, reckons four bytes to a token, and cuts out the middle of longer text.
  textCap: { bytes: 10_000 },

  // Without the daemon, Codex can't be woken before its first prompt or after Esc, so the daemon is kept if possible.
  // But Windows doesn't show which window was typed in, and the daemon gives all in a folder the first one's tools.
  namedRunArgs(given, options) {
    const canShareDaemon = SHOWS_TERMINALS && !options?.hasMoreTools
    return canShareDaemon || given.includes("--no-daemon") || isWithoutTerminal(given) ? [] : ["--no-daemon"]
  },
  // In the daemon, a turn would run on after its terminal was closed and its worktree removed. By default Codex gives
  // MCP servers only a second to start, and then begins the turn without their tools.
  standaloneArgs: (given) => [
    ...(given.includes("--no-daemon") ? [] : ["--no-daemon"]),
    ...["-c", "mcp_optional_startup_grace_ms=15000"],
  ],
  resumeArgs: resumeCodex,
  allowCommits: async (given, paths, { cwd, env }) =>
    (await import("./codex-commits.js")).withCommitProfile(given, paths, codexHome(env), cwd),

  sessionVariables: /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX\w*)$/,
  shellSession: ({ CODEX_THREAD_ID: id }) => (id ? { id } : undefined),
  sandboxVariables: ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"],
  serverCommands: ["app-server"],

  // An editor may bundle Codex under another name, so the absence of these signs proves nothing.
  ownsHook: (input) =>
    basename(textOf(input.transcript_path) ?? "").startsWith("rollout-") || isStartedBy("codex") || undefined,

  parseHook: (input, env) =>
    parseStandardHook(input, {
      events: EVENTS,
      editingTools: ["apply_patch"],
      windows(event) {
        // Searching the processes is slow, and only a turn's start can open a session.
        const search = ["start", "compacted", "prompt"].includes(event)
        return candidateWindows(textOf(input.cwd) ?? process.cwd(), env, { search, input })
      },
      usage: () => usageOf(input.transcript_path),
    }),
  dialogs: codexDialogs,

  observe: observeTranscript,

  serverWindows: (cwd, env) => candidateWindows(cwd, env, { search: true }).filter((window) => window.process),
  toolCaller: (_, __, meta) => ({ id: textOf(meta.threadId) }),

  loadStepReader: async () => (await import("./codex-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./codex-usage.js")).readUsage,

  wakeRoute: "codex queue",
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
      if (session.transcript || !nativeId) return { nativeId, isOffLimits: !nativeId }
      // Its first wake may have to be typed.
      return { nativeId, isOffLimits: await (await import("./codex-waking.js")).isPromptInUse(session) }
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

  wake: async (window, text) => (await import("./codex-waking.js")).wakeCodex(window, text, codexHome(window.env)),
}
