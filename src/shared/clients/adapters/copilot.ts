import { existsSync } from "node:fs"
import { join } from "node:path"
import type { OpenWindow } from "../../../contract/session.js"
import type { Window } from "../../../contract/signal.js"
import { asText } from "../../../core/json.js"
import { lacksTerminal, processInfo } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Adapter, Environment, HookInput, HookSignal } from "../adapter.js"
import { dig, readJson, textOf } from "../loose-json.js"
import { lastingArgs } from "./common/arguments.js"
import { type EventMap, formatStandardOutput, parseStandardHook } from "./common/hooks.js"
import { describeWindow, processNamedBy } from "./common/windows.js"
import { evidenceIn, observationOf, QUESTION_TOOL } from "./copilot-evidence.js"

// Hooks bring the mail. The wake is an extension, copilot-extension.js, which loads only if the user has switched on
// experimental features. SessionStart is of no use, since it comes only along with the first prompt.

export const EVENTS: EventMap = {
  UserPromptSubmit: "prompt",
  PostToolUse: "tool",
  PostToolUseFailure: "tool",
  Notification: "dialog",
  ErrorOccurred: "retrying",
  Stop: "stop",
  SessionEnd: "end",
}

export const EDITING_TOOLS = ["Edit", "Write"]

/** Copilot CLI puts this tag around what a prompt's hook adds. */
const TAG = "system_reminder"

export const configDir = (env: Environment) => env.COPILOT_HOME || join(homeOf(env), ".copilot")
const conversationDir = (env: Environment, id = "") => join(configDir(env), "session-state", id)

export const copilot: Adapter = {
  name: "copilot",
  title: "Copilot CLI",
  // It cuts what follows a tool call at 10,240 characters, and moves a result of over 20 KB into a file.
  textCap: { characters: 10_000, bytes: 20_000 },

  promptArgs: (prompt) => ["--interactive", prompt],
  resumeArgs: (given, { conversation }) => [
    ...lastingArgs(given, {
      flags:
        /^--(allow-all.*|assisted-approval|autopilot|banner|continue|disable-(builtin|client).*|disallow-temp-dir|enable-(all.*|memory)|experimental|fleet|no-.*|plain-diff|plan|remote(-export)?|screen-reader|yolo)$/,
      lists: /^--((allow|deny)-(tool|url)|(available|excluded)-tools|secret-env-vars)$/,
      once: /^(-[inr]|--(continue|fleet|interactive|name|resume|session-id))$/,
    }),
    ...(conversation === null ? [] : [`--resume=${conversation}`]),
  ],
  succeedsOnSignal: true,

  sessionVariables: /^COPILOT_(CLI|AGENT_SESSION_ID|LOADER_PID|PROJECT_DIR|HOOK_DIR)$/,
  shellSession(env) {
    const { COPILOT_LOADER_PID: pid = "", COPILOT_AGENT_SESSION_ID: id } = env
    if (!id) return undefined
    // A subagent's shell has an id of its own, under which no conversation is kept.
    const isSubagent = existsSync(conversationDir(env)) && !existsSync(conversationDir(env, id))
    return { pid: Number.parseInt(pid, 10) || undefined, id, isSubagent }
  },

  // Only hooks get this variable, so a program in Copilot CLI's shell doesn't inherit it.
  ownsHook: (_, env) => Boolean(env.COPILOT_PROJECT_DIR),
  projectFolder: (env) => env.COPILOT_PROJECT_DIR,

  parseHook(input, env) {
    const windows = () => [windowFrom(env)]
    if (input.event === "listen") return { signal: { event: "attach", windows: windows() }, listen: "main" }
    // A subagent has a session id of its own.
    const id = input.agent_id === undefined ? textOf(input.session_id ?? input.sessionId) : undefined
    const transcript = id && join(conversationDir(env, id), "events.jsonl")
    const isQuestion = input.hook_event_name === "PreToolUse" && input.tool_name === QUESTION_TOOL
    const request = parseStandardHook(
      { ...input, session_id: id, transcript_path: transcript, ...(isQuestion && { hook_event_name: "Notification" }) },
      { events: EVENTS, editingTools: EDITING_TOOLS, windows },
    )
    if (!request || "deny" in request) return request
    const { signal } = request
    if (signal.event === "prompt" && isContinuation(input)) return null
    if (signal.event === "end") return endOf(signal, env)
    return { signal: { ...signal, ...evidenceIn(input, signal) } }
  },

  formatHookOutput(input, answer) {
    if ("deny" in answer) return { permissionDecision: "deny", permissionDecisionReason: answer.deny }
    if ("pointer" in answer) return answer
    if (answer.isStale) return formatStandardOutput(input, answer)
    const text = answer.text.replace(new RegExp(`<(?=/?${TAG})`, "gi"), "&lt;")
    // The reason comes as a prompt. Without the tags, mail would pass for the user's words.
    return answer.event === "stop"
      ? { decision: "block", reason: `<${TAG}>\n${text}\n</${TAG}>` }
      : { additionalContext: text }
  },
  // It ends the turn anyway after eight in a row.
  maxContinuations: 7,
  // Until the model has answered, Esc takes the prompt back.
  forgetsInterruptedTurns: true,
  // The PreCompact hook comes before, and can add nothing.
  compactionMarker: '"type":"session.compaction_complete"',

  serverWindows: (_, env) => [windowFrom(env)],

  loadStepReader: async () => (await import("./copilot-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./copilot-usage.js")).readUsage,

  wakeRoute: "its extension",
  whyNoWake: ({ env }) => whyNoExtension(env)?.problem ?? null,

  observe,
  inspect: async (window) => observe(window),
}

function observe({ transcript }: OpenWindow) {
  return observationOf(transcript)
}

function windowFrom(env: Environment): Window {
  const process = processNamedBy(env.COPILOT_LOADER_PID)
  const { argv = [] } = (process && processInfo(process.pid)) ?? {}
  const hasHeadlessFlag = argv.some((arg) => /^(-p|--(prompt(=.*)?|acp|server|headless))$/s.test(arg))
  const isHeadless = hasHeadlessFlag || (process !== null && lacksTerminal(process.pid))
  return describeWindow(process, env, isHeadless, ["COPILOT_HOME"])
}

/** The text with which the stop hook continues a turn comes back as a prompt. */
function isContinuation({ prompt }: HookInput): boolean {
  return new RegExp(`^<${TAG}>\n.*\n</${TAG}>$`, "s").test(asText(prompt))
}

/**
 * The hook gives one reason for /clear, for closing one of a window's conversations, for a quit and for a signal. The
 * list from which Copilot CLI restores conversations tells them apart: only a signal leaves this one on it.
 */
function endOf({ nativeId, ...signal }: HookSignal, env: Environment) {
  const listed = Object.keys(readJson(join(configDir(env), "open-sessions-state.json")) ?? {})
  if (nativeId && listed.includes(nativeId)) return { signal: { ...signal, wasQuit: false } }
  const lock = `inuse.${signal.windows[0]?.process?.pid}.lock`
  return listed.some((other) => existsSync(join(conversationDir(env, other), lock))) ? null : { signal }
}

/** Copilot CLI's own files may have comments, and a hook loads no parser for those. */
export function readSettings(file: string): unknown {
  const stringOrExtra = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|,(?=\s*[\]}])/g
  const strip = (text: string) => text.replace(stringOrExtra, "$1")
  return readJson(file, (text) => JSON.parse(strip(strip(text))))
}

/** The user's setting that keeps earshot's extension from loading, if any. */
export function whyNoExtension(env: Environment): { problem: string; fix: string } | undefined {
  const settings = readSettings(join(configDir(env), "settings.json"))
  if (dig(settings, "experimental") !== true)
    return { problem: "its experimental setting is off", fix: "run copilot config experimental on" }
  const { mode, disabledExtensions } = { ...(dig(settings, "extensions") as Record<string, unknown>) }
  return mode === "disabled" || [disabledExtensions].flat().includes("project:earshot")
    ? { problem: "earshot's extension is switched off in it", fix: "switch it on with /extensions" }
    : undefined
}
