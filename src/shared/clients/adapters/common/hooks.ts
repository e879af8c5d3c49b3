import type { Dialog, Usage, Window } from "../../../../contract/signal.js"
import { NOT_FOR_SUBAGENTS } from "../../../../contract/wording/subagents.js"
import { isWakeText } from "../../../../contract/wording/wake.js"
import { EarshotError } from "../../../../core/errors.js"
import { asText } from "../../../../core/json.js"
import { quoted } from "../../../../core/text.js"
import { callInHook, describeArguments } from "../../activity.js"
import type { HookAnswer, HookInput, HookRequest, HookSignal } from "../../adapter.js"
import { dig, textOf } from "../../loose-json.js"
import { describeQuestions, permissionDialog, questionDialog } from "./dialogs.js"

// The hook format that Claude Code introduced, and that other clients follow in whole or in part.

/** Maps a client's names for its events to earshot's. */
export type EventMap = Record<string, HookSignal["event"]>

interface HookDialect {
  events: EventMap
  editingTools: readonly string[]
  /** The windows that may have run the hook. Usually one, `describeWindow(findParent(name), env)`. */
  windows(event: HookSignal["event"]): Window[]
  /** Called at the end of a turn. */
  usage?(): Usage | undefined
}

export function parseStandardHook(input: HookInput, dialect: HookDialect): HookRequest | null {
  const name = asText(input.hook_event_name)
  const isSubagent = input.agent_id !== undefined
  const isEdit = name === "PreToolUse" && dialect.editingTools.includes(asText(input.tool_name))
  if (name === "PreToolUse" && !isEdit) return isSubagent ? denyTakingMail(input.tool_name, input.tool_input) : null
  const event = isEdit ? "beforeEdit" : input.source === "compact" ? "compacted" : mapEvent(name, dialect.events)
  if (isSubagent && !["beforeEdit", "dialog", "dialogClosed", "tool"].includes(event)) return null
  return {
    signal: {
      // A subagent's tool call must not be handed mail, but it does show that a dialog has closed.
      event: isSubagent && event === "tool" ? "dialogClosed" : event,
      nativeId: textOf(input.session_id),
      windows: dialect.windows(event),
      files: isEdit ? filesEditedBy(input.tool_input) : undefined,
      dialog: event === "dialog" ? dialogOf(input) : undefined,
      call: event === "tool" && !isSubagent ? callInHook(input) : undefined,
      transcript: isSubagent ? undefined : textOf(input.transcript_path),
      followsClear: input.source === "clear",
      isWake: isWakeText(input.prompt),
      lastText: textOf(input.last_assistant_message),
      usage: event === "stop" ? dialect.usage?.() : undefined,
    },
  }
}

function dialogOf({ tool_name: tool, tool_input: args }: HookInput): Dialog {
  const questions = dig(args, "questions")
  // An MCP tool may have an argument of that name too.
  if (questions && !asText(tool).startsWith("mcp__")) return questionDialog(tool, describeQuestions(questions))
  // A command is given whole, since whoever allows it must see all of it.
  return permissionDialog(tool, textOf(dig(args, "command")) ?? describeArguments(args))
}

/** Throws for an event that earshot never subscribed to, so that it shows in the hook log. */
export function mapEvent(name: string, events: EventMap): HookSignal["event"] {
  const event = Object.hasOwn(events, name) ? events[name] : undefined
  if (!event) throw new EarshotError("invalid_input", `it doesn't know the event ${quoted(name)}.`)
  return event
}

export function formatStandardOutput(input: HookInput, answer: HookAnswer): object {
  const hookEventName = input.hook_event_name
  if ("pointer" in answer) return {}
  if ("deny" in answer)
    return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: answer.deny } }
  if (answer.isStale) return { decision: "block", reason: "earshot: that mail needs no turn any more." }
  if (answer.event === "stop") return { decision: "block", reason: answer.text }
  return { systemMessage: answer.notice, hookSpecificOutput: { hookEventName, additionalContext: answer.text } }
}

/** Stops a subagent's tool call if it would take the parent's mail. */
export function denyTakingMail(tool: unknown, input: unknown): HookRequest | null {
  const command = asText(dig(input, "command") ?? "")
  const takesMail =
    /earshot[_-]+msg_(read|pull)$/.test(asText(tool)) ||
    /\bearshot(\.cjs)?['"]? +(read|wait|pull)\b(?!.*--as\b)/.test(command)
  return takesMail ? { deny: NOT_FOR_SUBAGENTS } : null
}

/** The paths in an edit tool's arguments, which hold a path or a patch. */
export function filesEditedBy(input: unknown): string[] {
  const texts = (...keys: string[]) => keys.flatMap((key) => textOf(dig(input, key)) ?? [])
  const inPatch = texts("command", "patchText").flatMap((patch) =>
    [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm)].map(([, path = ""]) => path.trim()),
  )
  return [...texts("file_path", "notebook_path", "filePath"), ...inPatch]
}
