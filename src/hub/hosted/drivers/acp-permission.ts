import type { PermissionOption, RequestPermissionOutcome, ToolCallUpdate } from "@agentclientprotocol/sdk"
import type { Message } from "../../../contract/message.js"
import { formatDuration } from "../../../core/duration.js"
import { isRecord } from "../../../core/json.js"
import { counted, oneLine, truncate } from "../../../core/text.js"
import { endDelivery } from "../../mail/deliveries.js"
import { loadMessage } from "../../mail/messages.js"
import { isUnanswered } from "../../mail/requests.js"
import { withdrawMessage } from "../../mail/withdraw.js"
import { updateOpenTurn } from "../../turns/engine.js"
import type { AcpTurn } from "../driver.js"
import { redactSecrets } from "../secrets.js"

const MAX_DETAILS_LENGTH = 20_000
const ONCE = "Allow once"
const YES = /^(y|yes|ok|okay|allow|allowed|approve|approved)[.!]?$/i

/** Asks the humans, as an ordinary request. Anything but their clear yes denies the call: silence, a refusal, an error. */
export async function decidePermission(
  turn: AcpTurn,
  call: ToolCallUpdate,
  offered: readonly PermissionOption[],
  cancelled: AbortSignal,
): Promise<RequestPermissionOutcome> {
  const once = offered.find(({ kind }) => kind === "allow_once")
  const grants = new Map(
    offered
      .filter((option) => option === once || option.kind === "allow_always")
      .sort((a, b) => Number(b === once) - Number(a === once))
      .slice(0, 5)
      .map((option) => [option === once ? ONCE : `Allow from now on: ${oneLine(option.name, 100)}`, option]),
  )
  const isAllowed = once && turn.run.allow.some((kind) => kind === call.kind)
  const ask = () => askHumans(turn, call, [...grants.keys(), "Deny"], AbortSignal.any([turn.signal, cancelled]))
  const choice = isAllowed ? ONCE : await turn.untimed(ask).then(parseChoice, () => "")
  const option = grants.get(choice) ?? offered.find(({ kind }) => kind === "reject_once")
  return option && !turn.signal.aborted ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" }
}

function parseChoice({ choice, kind, text }: Message): string {
  if (kind === "rejection") return ""
  return choice ?? (kind === "approval" || YES.test(text.trim()) ? ONCE : "")
}

async function askHumans(
  turn: AcpTurn,
  call: ToolCallUpdate,
  options: string[],
  signal: AbortSignal,
): Promise<Message> {
  const { member, run } = turn
  const shown = redactSecrets(call, run)
  const subject = `May I ${shown.kind && shown.kind !== "other" ? shown.kind : "use"}: ${oneLine(shown.title ?? "a tool", 300)}`
  const text = [...describeCall(shown), `With no answer in ${formatDuration(run.patience)}, it is denied.`].join("\n\n")
  const { id, event: seq } = await turn.change(async (change) => {
    const { roster } = change
    const to = roster.humans.map(({ name }) => name)
    const receipt = await change.sendMessage(
      { ...change, speaker: roster.get(member), via: "hub" },
      { to, kind: "request", priority: "high", subject, text, options, tags: ["permission"] },
    )
    await updateOpenTurn(change, turn, ({ asking }) => ({ asking: [...asking, receipt.event] }))
    return receipt
  })
  try {
    return await turn.caller.call("answer", { id, wait: run.patience, reader: turn.id }, { signal })
  } finally {
    await turn.change(async (change) => {
      const { tx, roster } = change
      const request = await loadMessage(tx, seq)
      if (isUnanswered(request)) await withdrawMessage(change, request, roster.get(member))
      // The human's answer has had its effect, and must not start a turn of its own.
      if (request.answer !== null) await endDelivery(tx, { message: request.answer, recipient: member }, "read")
      await updateOpenTurn(change, turn, ({ asking }) => ({ asking: asking.filter((one) => one !== seq) }))
    })
  }
}

/** All that the agent says about the call, since a title may leave out what matters. */
function describeCall({ rawInput, content, locations }: ToolCallUpdate): string[] {
  const hasInput =
    rawInput !== undefined && rawInput !== null && !(isRecord(rawInput) && Object.keys(rawInput).length === 0)
  const parts = [
    ...(hasInput ? [JSON.stringify(rawInput, null, 2)] : []),
    ...(content ?? []).flatMap((part) => {
      if (part.type === "diff") return hasInput ? [] : [`${part.path} would become:\n${part.newText}`]
      return part.type === "content" && part.content.type === "text" ? [part.content.text] : []
    }),
    ...(hasInput || content?.length ? [] : (locations ?? []).map(({ path }) => path)),
  ]
  const all = parts.join("\n\n")
  if (!all) return []
  const shown = truncate(all, MAX_DETAILS_LENGTH)
  // The page shows messages as Markdown, in which a part of a command could be hidden.
  const fence = "`".repeat(Math.max(3, ...(shown.match(/`+/g) ?? []).map(({ length }) => length + 1)))
  const rest = all.length - shown.length
  return [
    `${fence}\n${shown}\n${fence}`,
    ...(rest > 0 ? [`${counted(rest, "more character")} of it can't be shown.`] : []),
  ]
}
