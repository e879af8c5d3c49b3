import { NOT_FOR_SUBAGENTS } from "../../../../contract/wording/subagents.js"
import { EarshotError } from "../../../../core/errors.js"
import { asText, isRecord } from "../../../../core/json.js"
import { quoted } from "../../../../core/text.js"
import type { HookAnswer, HookRequest, HookSignal } from "../../adapter.js"
import { dig, textOf } from "../../loose-json.js"

/** What a client's event means. One that we never asked for is worth a line in the log. */
export function mapEvent(name: string, events: Record<string, HookSignal["event"]>): HookSignal["event"] {
  const event = Object.hasOwn(events, name) ? events[name] : undefined
  if (!event) throw new EarshotError("invalid_input", `it doesn't know the event ${quoted(name)}.`)
  return event
}

export function formatStandardOutput(input: Record<string, unknown>, answer: HookAnswer): object {
  const hookEventName = input.hook_event_name
  if ("pointer" in answer) return {}
  if ("deny" in answer)
    return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: answer.deny } }
  if (answer.isStale) return { decision: "block", reason: "earshot: that mail needs no turn any more." }
  if (answer.event === "stop") return { decision: "block", reason: answer.text }
  return { systemMessage: answer.notice, hookSpecificOutput: { hookEventName, additionalContext: answer.text } }
}

/** For a tool that a subagent is about to run. */
export function denyTakingMail(tool: unknown, input: unknown): HookRequest | null {
  const command = isRecord(input) ? asText(input.command ?? "") : ""
  const takesMail =
    /earshot_+msg_(read|pull)$/.test(asText(tool)) ||
    /\bearshot(\.cjs)?['"]? +(read|wait|pull)\b(?!.*--as\b)/.test(command)
  return takesMail ? { deny: NOT_FOR_SUBAGENTS } : null
}

/** From an edit tool's arguments, which hold a path or a patch. */
export function filesEditedBy(input: unknown): string[] {
  const texts = (...keys: string[]) => keys.flatMap((key) => textOf(dig(input, key)) ?? [])
  const inPatch = texts("command", "patchText").flatMap((patch) =>
    [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm)].map(([, path = ""]) => path.trim()),
  )
  return [...texts("file_path", "notebook_path", "filePath"), ...inPatch]
}
