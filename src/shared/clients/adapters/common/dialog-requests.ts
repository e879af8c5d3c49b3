import type { DialogAnswer, DialogRequest } from "../../../../contract/dialog.js"
import { MAX_DIALOG_LENGTH } from "../../../../contract/wording/dialog.js"
import { DAY, SECOND } from "../../../../core/duration.js"
import { isRecord } from "../../../../core/json.js"
import { oneLine, truncate } from "../../../../core/text.js"
import type { HookInput } from "../../adapter.js"
import { dig, textOf } from "../../loose-json.js"

// Builders for the dialogs that a human answers from elsewhere, and for the answers.

/** The hook limits its own time unless it holds a dialog. So its entry is the same whatever `dialogs` is set to. */
export function holdingHook<Hook extends { command: string }>(hook: Hook): Hook {
  return { ...hook, command: `${hook.command} --hold`, timeout: (7 * DAY) / SECOND }
}

/** Keeps every argument, since one that earshot doesn't know may be the one that matters. */
export function permissionRequest(tool: unknown, args: unknown, subagent?: string): DialogRequest {
  const input: { name: string; text: string }[] = []
  let room = MAX_DIALOG_LENGTH
  for (const [name, value] of Object.entries(isRecord(args) ? args : { input: args })) {
    if (value === undefined) continue
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2)
    const fitted = (part: string) => {
      const shown = part.length > room ? truncate(part, room) : part
      room -= part.length
      return shown
    }
    input.push({ name: fitted(name), text: fitted(text) })
    if (room < 0) break
  }
  return { kind: "permission", tool: oneLine(textOf(tool) ?? "", 200) || "a tool", input, isCut: room < 0, subagent }
}

/** Null if there are no questions, or they are too long. `severalField` is the client's name for multiple choice. */
export function questionRequest(asked: unknown, severalField: string): DialogRequest | null {
  if (!Array.isArray(asked) || asked.length === 0 || JSON.stringify(asked).length > MAX_DIALOG_LENGTH) return null
  const questions = asked.map((one) => ({
    text: textOf(dig(one, "question")) ?? "",
    options: [dig(one, "options")].flat().flatMap((option) => {
      const label = textOf(dig(option, "label"))
      return label ? [{ label, description: textOf(dig(option, "description")) }] : []
    }),
    allowsSeveral: dig(one, severalField) === true,
    allowsText: dig(one, "custom") !== false,
  }))
  return { kind: "question", questions }
}

/** The request of a `PermissionRequest` hook in the standard format. */
export function standardPermissionRequest({ tool_name, tool_input, agent_id, agent_type }: HookInput): DialogRequest {
  return permissionRequest(tool_name, tool_input, agent_id === undefined ? undefined : (textOf(agent_type) ?? ""))
}

/** What the model is told. */
export function describeDenial({ by, reason }: Extract<DialogAnswer, { decision: "deny" }>): string {
  return `Denied by your user (${by})${reason ? `: ${reason}` : "."}`
}

export function formatStandardDecision(answer: DialogAnswer, updatedInput?: unknown): object {
  const decision =
    answer.decision === "deny"
      ? { behavior: "deny", message: describeDenial(answer) }
      : { behavior: "allow", updatedInput }
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } }
}
