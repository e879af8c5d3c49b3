import { dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { OpenWindow } from "../../../contract/session.js"
import type { Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import { lastInputOf } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Adapter, Environment, HookSignal, Inspection, SetupProblem } from "../adapter.js"
import { firstMessageUri } from "../first-message.js"
import { dig, fractionOf, textOf } from "../loose-json.js"
import { lastInTranscript } from "../transcript.js"
import { filesEditedBy, formatStandardOutput, mapEvent } from "./common/hooks.js"
import { hookCommandFor, hookEntry, MESSAGING_TOOLS, serverEntry } from "./common/settings.js"
import { describeWindow, findParent, isStartedBy, runProgram } from "./common/windows.js"

// Gemini CLI can't be woken from outside. In tmux we type the pointer, and only into a prompt that is idle and empty.

const EVENTS: Record<string, HookSignal["event"]> = {
  SessionStart: "start",
  BeforeAgent: "prompt",
  AfterTool: "tool",
  Notification: "dialog",
  AfterAgent: "stop",
  SessionEnd: "end",
}

/** Hooks inside a subagent look like the agent's own, so we note when one starts and ends. */
const DELEGATING_TOOL = "invoke_agent"

const EDITING_TOOLS = ["write_file", "replace"]

// Of every Gemini model so far. The client doesn't say.
const CONTEXT_WINDOW = 1_048_576

// It appends a hook's text to the tool's result, and keeps the first 64 KB. Mail takes up to 30,000 bytes.
const LONGEST_RESULT_WITH_MAIL = 34_000

const EMPTY_PROMPT = /^[\s│]*[>*] {2,}Type your message/
// An Enter right behind other keys is taken for part of a paste.
const PAUSE_BEFORE_ENTER = 300

export const gemini: Adapter = {
  name: "gemini",
  title: "Gemini CLI",
  wakeRoute: "typing into its empty prompt, in tmux only",

  settingsEdits(site) {
    const { worktree, command } = site
    const [program, ...args] = command
    const hookFor = (event: HookSignal["event"]) => ({
      type: "command",
      name: "earshot",
      command: hookCommandFor("gemini", site, event),
      timeout: 15_000,
    })
    return [
      {
        file: join(worktree, ".gemini", "settings.json"),
        what: "the MCP server, hooks, and permission for the messaging tools",
        json: [
          serverEntry(["mcpServers", "earshot"], { command: program, args: [...args, "mcp", "--client", "gemini"] }),
          ...Object.entries(EVENTS).map(([name, event]) => hookEntry("gemini", name, [hookFor(event)])),
          hookEntry(
            "gemini",
            "BeforeTool",
            [hookFor("beforeEdit")],
            `^(${[DELEGATING_TOOL, ...EDITING_TOOLS].join("|")})$`,
          ),
          ...MESSAGING_TOOLS.map((tool) => ({
            path: ["tools", "allowed"],
            inList: true,
            value: `mcp_earshot_${tool}`,
          })),
        ],
      },
    ]
  },

  async checkSetup({ worktree, env }) {
    const home = join(env.GEMINI_CLI_HOME || homeOf(env), ".gemini")
    const { readJsonWithComments } = await import("./common/commented-json.js")
    const settings = readJsonWithComments(join(home, "settings.json"))
    const folders = Object.entries(readJsonWithComments(join(home, "trustedFolders.json")) ?? {})
    const trusted = folders.flatMap(
      ([folder, level]) => ({ TRUST_FOLDER: [folder], TRUST_PARENT: [dirname(folder)] })[String(level)] ?? [],
    )
    const obstacles: SetupProblem[] = []
    if (
      dig(settings, "security", "folderTrust", "enabled") !== false &&
      !trusted.some((folder) => `${worktree}/`.startsWith(`${folder}/`))
    ) {
      obstacles.push({
        check: "trust",
        problem: "it doesn't trust this folder yet",
        fix: "Start gemini here, and accept its question about the folder.",
      })
    }
    if (dig(settings, "hooksConfig", "enabled") === false) {
      obstacles.push({
        check: "hooks",
        problem: "hooksConfig.enabled is off",
        fix: `Take that out of ${join(home, "settings.json")}.`,
      })
    }
    if (!env.TMUX) {
      obstacles.push({
        check: "wake",
        problem: "outside tmux it sees mail only at its next turn",
        fix: "To have it woken, start it in tmux.",
        isByChoice: true,
      })
    }
    return obstacles
  },

  promptArgs: (pointer, id) => ["--prompt-interactive", `${pointer} @earshot:${firstMessageUri(id)}`],
  // It escapes angle brackets in what a hook adds, and cuts the long lines of a file.
  firstMessageVia: "resource",

  // It sets this variable anew for each hook.
  ownsHook: (input, env) => (env.GEMINI_SESSION_ID ? env.GEMINI_SESSION_ID === input.session_id : undefined),
  ownsServer: () => isStartedBy("gemini") || undefined,

  parseHook(input, env) {
    const name = asText(input.hook_event_name)
    const delegates = input.tool_name === DELEGATING_TOOL
    const event = name === "BeforeTool" ? (delegates ? "delegate" : "beforeEdit") : mapEvent(name, EVENTS)
    const window = windowFrom(env)
    const onlyClears = event === "end" && input.reason === "clear" && window.process
    if (onlyClears || (event === "dialog" && input.notification_type !== "ToolPermission")) return null
    // It takes the text with which we continue a turn for a new prompt.
    if (event === "prompt" && input.prompt && withoutHookContext(input.prompt) === "") return null
    if (event === "beforeEdit" && !EDITING_TOOLS.includes(asText(input.tool_name))) return null
    const used =
      event === "stop"
        ? lastInTranscript(input.transcript_path, '"tokens"', (line) => dig(line, "tokens", "total"))
        : undefined
    return {
      signal: {
        // What a hook adds after /clear never reaches the model, so the greeting must wait for the next prompt.
        event: input.source === "clear" ? "halt" : event,
        nativeId: textOf(input.session_id),
        windows: [window],
        isWake: event === "prompt" && isWakeText(withoutHookContext(input.prompt)),
        files: event === "beforeEdit" ? filesEditedBy(input.tool_input) : undefined,
        endsDelegation: delegates,
        hasNoRoom: bytesOfResult(input) > LONGEST_RESULT_WITH_MAIL,
        lastText: textOf(input.prompt_response),
        transcript: textOf(input.transcript_path),
        usage: { context: fractionOf(used, CONTEXT_WINDOW) },
      },
    }
  },

  formatHookOutput(input, answer) {
    if ("deny" in answer) return { decision: "deny", reason: answer.deny }
    if ("pointer" in answer || answer.event !== "stop") return formatStandardOutput(input, answer)
    // In the tags that it puts around what other hooks add. Without them it would pass for the user's words.
    const text = answer.text.replace(/<(?=\/?hook_context)/gi, "&lt;")
    return formatStandardOutput(input, { ...answer, text: `<hook_context>${text}</hook_context>` })
  },

  serverWindows: (_, env) => [windowFrom(env)],
  toolCaller: ([window]) => ({ client: "gemini", pid: window?.process?.pid }),

  // Its hook for this fires before every request, compaction or not.
  compactionMarker: '"text":"Got it. Thanks for the additional context!"',

  whyNoWake: ({ env }) => (env.TMUX && env.TMUX_PANE ? null : "Gemini CLI can be woken only in tmux"),

  async inspect(session) {
    if (!session.env.TMUX_PANE) return {}
    const pane = await paneOf(session).catch(() => null)
    if (!pane) return { isOffLimits: true }
    return {
      state: pane.state,
      isOffLimits: pane.state !== "idle" || pane.isScrolled || !EMPTY_PROMPT.test(pane.cursorLine),
    }
  },

  async wake(session, pointer) {
    await tmux(session, "send-keys", "-l", pointer)
    await delay(PAUSE_BEFORE_ENTER)
    // If the human has begun to type after all, or a dialog has opened, Enter is theirs to press.
    const { state, screen } = await paneOf(session)
    const typed = [...screen.matchAll(/^[ │]*[>*] (.*(?:\n[ │]{3}\S.*)*)/gm)].at(-1)?.[1] ?? ""
    const plain = (text: string) => text.replace(/[\s│]/g, "")
    if (state !== "idle" || plain(typed) !== plain(pointer))
      throw new Error("its prompt changed while the wake was typed")
    await tmux(session, "send-keys", "Enter")
  },
}

function windowFrom(env: Environment): Window {
  const parent = findParent("gemini")
  const isHeadless = parent?.argv.some((arg) => /^(-p|--prompt(=.*)?|--(experimental-)?acp)$/s.test(arg)) ?? false
  return describeWindow(parent, env, isHeadless || (parent !== null && lastInputOf(parent.pid) === null), [
    "PATH",
    "TMUX",
    "TMUX_PANE",
  ])
}

function bytesOfResult(input: Record<string, unknown>): number {
  return Buffer.byteLength(JSON.stringify(dig(input, "tool_response", "llmContent") ?? ""))
}

function withoutHookContext(prompt: unknown): string {
  return asText(prompt).replace(/<hook_context>.*?<\/hook_context>/gs, "")
}

function tmux({ env }: OpenWindow, command: string, ...args: string[]): Promise<string> {
  return runProgram(
    "tmux",
    ["-u", "-S", env.TMUX?.split(",")[0] ?? "", command, "-t", env.TMUX_PANE ?? "", ...args],
    env,
  )
}

async function paneOf(
  session: OpenWindow,
): Promise<{ state: Inspection["state"]; isScrolled: boolean; cursorLine: string; screen: string }> {
  const [facts, screen] = await Promise.all([
    tmux(session, "display-message", "-p", "#{pane_in_mode} #{cursor_y} #{pane_title}"),
    tmux(session, "capture-pane", "-p"),
  ])
  const [inMode, row] = facts.split(" ")
  const state = /Action Required/.test(facts)
    ? "waiting"
    : /Working|✦/.test(facts) || /esc to cancel/.test(screen)
      ? "working"
      : /Ready/.test(facts)
        ? "idle"
        : undefined
  return { state, isScrolled: inMode === "1", cursorLine: screen.split("\n")[Number(row)] ?? "", screen }
}
