import { EarshotError } from "../../core/errors.js"
import type { Context } from "../team/context.js"
import { declaredClientOf, trustedWorkerArgs } from "../team/declared-client.js"
import type { Teammate } from "../team/teammate.js"
import { hashEntry, isTrusted } from "../team/trust.js"
import type { Launched } from "./records.js"

// A client's arguments may be secret, so the hub stores none. When their tmux pane is gone, only the settings are left.

/** The arguments that the member was started with, as far as the settings have them. */
export async function argsFromSettings(context: Context, member: Launched): Promise<readonly string[]> {
  const { entry, program, hasWorkerArgs } = member.turns.launch
  if (hasWorkerArgs && program.client) return trustedWorkerArgs(context, program.client)
  const declared = declaredClientOf(context, member)
  if (!declared || entry === undefined) return []
  if (hashEntry(declared.entry) === entry && (await isTrusted(context, declared.entry))) return declared.run.args
  const message = "its run in earshot.yaml has changed, or is no longer trusted."
  throw new EarshotError("conflict", message, `earshot up ${member.name} starts it as that says.`)
}

/** Takes the member as it was before a start, and as it is after. */
export function noteOnLostArgs(before: Teammate, after: Teammate): string | null {
  const hasAny = ({ turns: { launch } }: Teammate) => launch?.hasArgs || launch?.hasWorkerArgs
  if (!hasAny(before) || hasAny(after)) return null
  return `${after.name} was started without its client's arguments, which went with its tmux session.`
}
