import { readFileSync } from "node:fs"
import { resolve } from "node:path"
import type { Window } from "../../../contract/signal.js"
import { SECOND } from "../../../core/duration.js"
import { orNull } from "../../../core/errors.js"
import { asText } from "../../../core/json.js"
import { isSamePath } from "../../../core/paths.js"
import {
  environmentOf,
  lacksTerminal,
  lastInputOf,
  type ProcessInfo,
  processesOf,
  startTimeOf,
  workingFolderOf,
} from "../../../core/processes.js"
import type { Environment, HookInput } from "../adapter.js"
import { CLOCK_SLACK, createdAt } from "./codex-threads.js"
import { describeWindow, findParent } from "./common/client-process.js"
import { TMUX_VARIABLES } from "./common/tmux-pane.js"

// Codex's terminals share one daemon, which runs the hooks and MCP servers of all of them with the first one's
// environment, and keeps a conversation alive for a minute after its terminal has closed. So a hook's own variables and
// parents say nothing about its window. The terminals are found among the running processes instead.

const VARIABLES = ["PATH", "CODEX_HOME", ...TMUX_VARIABLES]

const NO_TERMINAL = new Set(["app-server", "exec", "e", "review", "queue", "mcp-server", "sandbox", "login", "mcp"])

const TAKES_VALUE = /^(-[acimpsC]|--(ask-for-approval|config|image|model|profile|sandbox|cd|add-dir|enable|disable))$/

/** Whether these arguments start something other than a terminal interface. */
export function isWithoutTerminal(args: readonly string[]): boolean {
  const command = args.find((arg, index) => !arg.startsWith("-") && !TAKES_VALUE.test(args[index - 1] ?? ""))
  return NO_TERMINAL.has(command ?? "")
}

/** Linux updates a terminal's time of last input only this often. */
const INPUT_TIME_RESOLUTION = 8 * SECOND

/**
 * The windows that this hook or server may be running for. Where their last input is a tie, the likelier comes first.
 */
export function candidateWindows(
  cwd: string,
  env: Environment,
  { search, input }: { search: boolean; input?: HookInput },
): Window[] {
  const parent = findParent("codex")
  if (!parent?.argv.includes("app-server")) {
    const isHeadless = parent ? isWithoutTerminal(parent.argv.slice(1)) : startedHeadless(input?.transcript_path)
    return [describeWindow(parent, env, isHeadless, VARIABLES)]
  }
  if (!search) return []
  // A server without `--listen` is not the shared daemon, but an editor's own.
  if (!parent.argv.includes("--listen"))
    return [{ ...describeWindow(null, env, false, VARIABLES), whyNoWake: "it doesn't run in a terminal" }]

  const windows = findTerminals((folder) => isSamePath(folder, cwd), env).map(({ window }) => window)
  if (input?.source !== "startup" && input?.source !== "clear") return windows
  // A new conversation is no older than its window, and is most often that of the last one to open before it.
  const created = createdAt(asText(input.session_id))
  return windows.filter(({ process }) => !(process && startTimeOf(process) > created + CLOCK_SLACK)).reverse()
}

function startedHeadless(transcript: unknown): boolean {
  const firstLine = orNull(() => readFileSync(String(transcript), "utf8").split("\n", 1)[0])
  return firstLine?.includes('"originator":"codex_exec"') ?? false
}

/** The terminals that run Codex in a matching folder, oldest first. */
export function findTerminals(
  isHere: (cwd: string) => boolean,
  fallback: Environment,
): { window: Window; cwd: string }[] {
  return processesOf("codex")
    .filter(({ argv }) => !isWithoutTerminal(argv.slice(1)))
    .sort((a, b) => startTimeOf(a) - startTimeOf(b))
    .flatMap((terminal) => {
      const cwd = folderOf(terminal)
      if (cwd === null || !isHere(cwd) || lacksTerminal(terminal.pid)) return []
      const typedAt = lastInputOf(terminal.pid)
      const env = environmentOf(terminal.pid) ?? { ...fallback, EARSHOT_AS: undefined }
      const lastInputAt = typedAt === null ? undefined : typedAt - (typedAt % INPUT_TIME_RESOLUTION)
      return [{ cwd, window: { ...describeWindow(terminal, env, false, VARIABLES), lastInputAt } }]
    })
}

function folderOf({ pid, argv }: ProcessInfo): string | null {
  const started = workingFolderOf(pid)
  const chosen = argv.join("\0").match(/\0(?:-C\0?|--cd[=\0])([^\0]+)/)?.[1]
  return started && resolve(started, chosen ?? ".")
}
