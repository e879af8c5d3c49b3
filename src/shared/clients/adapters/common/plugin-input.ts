import { isWakeText } from "../../../../contract/wording/wake.js"
import { asText } from "../../../../core/json.js"
import { oneLine } from "../../../../core/text.js"
import type { HookAnswer, HookInput, HookRequest, HookSignal } from "../../adapter.js"
import { dig, fractionOf, numberOf, textOf } from "../../loose-json.js"
import { classifyApiError } from "./errors.js"
import { denyTakingMail, type EventMap, mapEvent } from "./hooks.js"

// What a plugin of earshot's gives the hook through plugin-hook.js, and gets back. Its events have earshot's own names.

const PASSED_ON = [
  "start",
  "prompt",
  "tool",
  "beforeEdit",
  "dialog",
  "dialogClosed",
  "retrying",
  "answering",
  "stop",
  "halt",
  "compacted",
  "end",
] as const
const EVENTS: EventMap = { listen: "attach", ...Object.fromEntries(PASSED_ON.map((event) => [event, event])) }

/** `own` is the part of the signal that each client gives in its own way. */
export function parsePluginHook(input: HookInput, own: Omit<HookSignal, "event">): HookRequest | null {
  if (input.event === "subagentTool") return denyTakingMail(input.tool, input.args)
  const signal: HookSignal = {
    event: mapEvent(asText(input.event), EVENTS),
    nativeId: textOf(input.session_id),
    hasNoRoom: input.hasNoRoom === true,
    isWake: isWakeText(input.prompt),
    isAutomatic: input.isAutomatic === true,
    hasBackgroundJob: input.hasBackgroundJob === true,
    wasQuit: typeof input.wasQuit === "boolean" ? input.wasQuit : undefined,
    lastText: textOf(input.lastText),
    ...errorIn(input),
    usage: { context: fractionOf(input.tokens, input.contextWindow) },
    ...own,
  }
  return input.event === "listen" ? { signal, listen: "main" } : { signal }
}

export function formatPluginOutput(_: HookInput, answer: HookAnswer): object {
  return "text" in answer ? { text: answer.text, isStale: answer.isStale } : answer
}

/** `details` has what is known of the API's answer. `next` is the time at which the client will try again. */
function errorIn({ error: name, details, next }: HookInput): Partial<HookSignal> {
  const error = oneLine(textOf(name) ?? "", 80)
  if (!error) return {}
  const errorText = textOf(dig(details, "message"))
  const answer = [errorText, textOf(dig(details, "responseBody"))].join("\n")
  const status = numberOf(dig(details, "statusCode"))
  const errorKind = error === "ProviderAuthError" ? "account" : classifyApiError(status, answer)
  const header = (key: string) => numberOf(dig(details, "responseHeaders", key))
  const resetsAt = Math.ceil(numberOf(next) || Date.now() + (header("retry-after-ms") || header("retry-after") * 1000))
  return { error, errorKind, errorText, resetsAt: isTime(resetsAt) ? resetsAt : undefined }
}

/** A server may name any number, and the hub would refuse the whole signal for it. */
function isTime(time: number): boolean {
  return !Number.isNaN(new Date(time).getTime())
}
