import { existsSync, statSync } from "node:fs"
import { join } from "node:path"
import type { OpenWindow } from "../../../contract/session.js"
import type { Window } from "../../../contract/signal.js"
import { asText } from "../../../core/json.js"
import { lacksTerminal, type ProcessInfo, processInfo, startTimeOf } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Adapter, Environment, HookInput, HookSignal } from "../adapter.js"
import { firstMessageIn } from "../first-message.js"
import { dig, readJson, textOf } from "../loose-json.js"
import { lastingArgs } from "./common/arguments.js"
import { describeWindow, findParent } from "./common/client-process.js"
import { type EventMap, formatStandardOutput, mapEvent, parseStandardHook } from "./common/hooks.js"
import { copilotDialogs } from "./copilot-dialogs.js"
import { evidenceIn, observationOf, QUESTION_TOOL } from "./copilot-evidence.js"

// Hooks bring the mail. The wake is an extension, copilot-extension.js, which loads only if the user has switched on
// experimental features. SessionStart is of no use, since it comes only along with the first prompt.

export const EVENTS: EventMap = {
  UserPromptSubmit: "prompt",
  userPromptTransformed: "prompt",
  PostToolUse: "tool",
  PostToolUseFailure: "tool",
  Notification: "dialog",
  ErrorOccurred: "retrying",
  Stop: "stop",
  SessionEnd: "end",
}

const EXTENSION_EVENTS: EventMap = { listen: "attach", dialog: "dialog" }

export const EDITING_TOOLS = ["Edit", "Write"]

/** Copilot CLI puts this tag around what a prompt's hook adds. */
const TAG = "system_reminder"

/** Shells and shims may stand between Copilot CLI and its hook. */
const MAX_DEPTH = 5

export const configDir = (env: Environment) => env.COPILOT_HOME || join(homeOf(env), ".copilot")
const conversationDir = (env: Environment, id = "") => join(configDir(env), "session-state", id)
const transcriptOf = (env: Environment, id: string) => join(conversationDir(env, id), "events.jsonl")

export const copilot: Adapter = {
  name: "copilot",
  title: "Copilot CLI",
  // It cuts what all hooks together add to a tool's result at 10,240 characters, and moves a result of over 20 KB into
  // a file.
  textCap: { characters: 9000, bytes: 20_000 },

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

  sessionVariables: /^COPILOT_(CLI|AGENT_SESSION_ID|(LOADER|EXTENSION_PARENT)_PID|SUPERVISED|(PROJECT|HOOK)_DIR)$/,
  shellSession(env) {
    const id = env.COPILOT_AGENT_SESSION_ID
    if (!id) return undefined
    // A subagent's shell has an id of its own, under which no conversation is kept.
    const isSubagent = existsSync(conversationDir(env)) && !existsSync(conversationDir(env, id))
    return { pid: withLoader(findParent("copilot", 32), env)?.pid, id, isSubagent }
  },

  // Only hooks get this variable, so a program in Copilot CLI's shell doesn't inherit it.
  ownsHook: (_, env) => Boolean(env.COPILOT_PROJECT_DIR),
  projectFolder: (env) => env.COPILOT_PROJECT_DIR,

  parseHook(input, env) {
    if (input.event !== undefined) {
      // These come from the extension, whose own process is called copilot too.
      const parent = processInfo(Number(env.COPILOT_EXTENSION_PARENT_PID))
      if (parent && isRestoring(parent, env)) return null
      const window = windowFrom(env, parent)
      const signal = { event: mapEvent(asText(input.event), EXTENSION_EVENTS), windows: [window] }
      return signal.event === "attach" ? { signal, listen: "main" } : { signal }
    }
    const request = parseStandardHook(inStandardForm(input, env), {
      events: EVENTS,
      editingTools: EDITING_TOOLS,
      windows: () => [windowFrom(env)],
    })
    if (!request || "deny" in request) return request
    const { signal } = request
    if (signal.event === "prompt") return promptOf(signal, input)
    if (signal.event === "end") return endOf(signal, env)
    return { signal: { ...signal, ...evidenceIn(input, signal) } }
  },

  formatHookOutput(input, answer) {
    if ("deny" in answer) return { permissionDecision: "deny", permissionDecisionReason: answer.deny }
    if ("pointer" in answer) return answer
    if (answer.isStale) return formatStandardOutput(input, answer)
    const text = answer.text.replace(new RegExp(`<(?=/?${TAG})`, "gi"), "&lt;")
    // In a prompt, which a stop hook's reason becomes too, mail without the tags would pass for the user's words.
    const tagged = `<${TAG}>\n${text}\n</${TAG}>`
    if (answer.event === "prompt") return { modifiedTransformedPrompt: `${input.transformedPrompt}\n\n${tagged}` }
    return answer.event === "stop" ? { decision: "block", reason: tagged } : { additionalContext: text }
  },
  // It ends the turn anyway after eight in a row.
  maxContinuations: 7,
  // Until the model has answered, Esc takes the prompt back.
  forgetsInterruptedTurns: true,
  // The PreCompact hook comes before, and can add nothing.
  compactionMarker: '"type":"session.compaction_complete"',
  dialogs: copilotDialogs,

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

/**
 * After /restart, the first process stays as the loader of the one that does the work, and is still the window. The
 * variable alone proves nothing, since a Copilot CLI that was started from another's shell keeps the other's value.
 */
function withLoader(process: ProcessInfo | null, env: Environment): ProcessInfo | null {
  const hasLoader = env.COPILOT_SUPERVISED === "1" && process?.parent === Number(env.COPILOT_LOADER_PID)
  return hasLoader ? processInfo(process.parent) : process
}

function windowFrom(env: Environment, parent = findParent("copilot", MAX_DEPTH)): Window {
  const process = withLoader(parent, env)
  const hasHeadlessFlag = process?.argv.some((arg) => /^(-p|--(prompt(=.*)?|acp|server|headless))$/s.test(arg))
  const isHeadless = !process || hasHeadlessFlag || lacksTerminal(process.pid)
  return describeWindow(process, env, isHeadless, ["COPILOT_HOME"])
}

/** After /restart it shows an empty conversation until it has loaded the former one. A turn there would be dropped. */
function isRestoring(process: ProcessInfo, env: Environment): boolean {
  const former = /--session-id (\S+)/.exec(process.argv.join(" "))?.[1]
  if (env.COPILOT_SUPERVISED !== "1" || !former || former === env.SESSION_ID) return false
  const log = statSync(transcriptOf(env, former), { throwIfNoEntry: false })
  return log !== undefined && log.mtimeMs < startTimeOf(process)
}

/** Some events come only in Copilot CLI's own form, and only Stop names the transcript. */
function inStandardForm(input: HookInput, env: Environment): HookInput {
  const agent = input.agent_id ?? input.agentId
  // A subagent has a session id of its own.
  const id = agent === undefined ? textOf(input.session_id ?? input.sessionId) : undefined
  const name = input.transformedPrompt === undefined ? input.hook_event_name : "userPromptTransformed"
  return {
    ...input,
    hook_event_name: name === "PreToolUse" && input.tool_name === QUESTION_TOOL ? "Notification" : name,
    agent_id: agent,
    session_id: id,
    transcript_path: id && transcriptOf(env, id),
  }
}

/**
 * A prompt has two hooks. Of all that hooks add in the first, only the last one's text is kept, so mail would be lost
 * there or would oust the user's own. The mail therefore goes in the second, and the first only refuses a stale wake.
 */
function promptOf(signal: HookSignal, input: HookInput) {
  const prompt = asText(input.prompt)
  // This is the text with which the stop hook has continued the turn.
  if (prompt.startsWith(`<${TAG}>\n`) && prompt.endsWith(`\n</${TAG}>`)) return null
  if (input.transformedPrompt !== undefined)
    return { signal: { ...signal, isAutomatic: prompt.startsWith("[Scheduled prompt #") } }
  // The end of a background job starts a turn with no second hook, so its mail waits for a tool call or the end.
  if (prompt.startsWith("<system_notification>"))
    return { signal: { ...signal, event: "tool" as const, hasNoRoom: true } }
  return signal.isWake || firstMessageIn(prompt) ? { signal: { ...signal, hasNoRoom: true } } : null
}

/**
 * The hook gives one reason for /clear, for closing one of a window's conversations, for a quit and for a signal. The
 * list from which Copilot CLI restores conversations tells them apart: only a signal leaves this one on it.
 */
function endOf({ nativeId, ...signal }: HookSignal, env: Environment) {
  const listed = Object.keys(readJson(join(configDir(env), "open-sessions-state.json")) ?? {})
  if (nativeId && listed.includes(nativeId)) return { signal: { ...signal, wasQuit: false } }
  const lock = `inuse.${findParent("copilot", MAX_DEPTH)?.pid}.lock`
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
