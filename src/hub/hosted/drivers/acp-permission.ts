import type { PermissionOption, RequestPermissionOutcome, ToolCallUpdate } from "@agentclientprotocol/sdk"
import { formatDuration } from "../../../core/duration.js"
import { isRecord } from "../../../core/json.js"
import { oneLine } from "../../../core/text.js"
import { MESSAGING_TOOLS } from "../../../shared/clients/adapters/common/settings.js"
import { askHumans, fenced } from "../ask-humans.js"
import type { AcpTurn } from "../driver.js"
import { redactSecrets } from "../secrets.js"

const MAX_TITLE_LENGTH = 300
const ONCE = "Allow once"

/** Asks the humans, as an ordinary request. Anything but their clear yes denies the call: silence, a refusal, an error. */
export async function decidePermission(
  turn: AcpTurn,
  call: ToolCallUpdate,
  earshotTool: string | undefined,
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
  // The same tools of earshot's need no permission as in a client that `connect` has set up.
  const isAllowed =
    once && (MESSAGING_TOOLS.includes(earshotTool ?? "") || turn.run.allow.some((kind) => kind === call.kind))
  const choice = isAllowed ? ONCE : await askAbout(turn, call, [...grants.keys(), "Deny"], cancelled).catch(() => "")
  const option = grants.get(choice) ?? offered.find(({ kind }) => kind === "reject_once")
  return option && !turn.signal.aborted ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" }
}

function askAbout(turn: AcpTurn, call: ToolCallUpdate, options: string[], cancelled: AbortSignal): Promise<string> {
  const { patience } = turn.run
  const shown = redactSecrets(call, turn.run)
  const subject = `May I ${shown.kind && shown.kind !== "other" ? shown.kind : "use"}: ${oneLine(shown.title ?? "a tool", MAX_TITLE_LENGTH)}`
  const text = [...describeCall(shown), `With no answer in ${formatDuration(patience)}, it is denied.`].join("\n\n")
  return askHumans(turn, { subject, text, options, yes: ONCE, patience }, cancelled)
}

/** All that the agent says about the call, since a title may leave out what matters. */
function describeCall({ title, rawInput, content, locations }: ToolCallUpdate): string[] {
  const hasInput =
    rawInput !== undefined && rawInput !== null && !(isRecord(rawInput) && Object.keys(rawInput).length === 0)
  const parts = [
    // Gemini CLI has a command only in the title, of which the subject holds no more than one line.
    ...(title && title !== oneLine(title, MAX_TITLE_LENGTH) ? [title] : []),
    ...(hasInput ? [JSON.stringify(rawInput, null, 2)] : []),
    ...(content ?? []).flatMap((part) => {
      if (part.type === "diff") return hasInput ? [] : [`${part.path} would become:\n${part.newText}`]
      return part.type === "content" && part.content.type === "text" ? [part.content.text] : []
    }),
    ...(hasInput || content?.length ? [] : (locations ?? []).map(({ path }) => path)),
  ]
  return fenced(parts.join("\n\n"))
}
