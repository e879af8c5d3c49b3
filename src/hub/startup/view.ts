import type { StartedMember } from "../../contract/operations/startup.js"
import { noteOnLostArgs } from "../launches/arguments.js"
import { tmuxSessionOf } from "../launches/screen.js"
import type { Context } from "../team/context.js"
import { declaredClientOf } from "../team/declared-client.js"
import type { Teammate } from "../team/teammate.js"
import { hashEntry } from "../team/trust.js"
import type { Readiness } from "./readiness.js"
import { whereElseOpen } from "./selection.js"

/** `before` is the member as `up` has found it. */
export function viewStarted(
  context: Context,
  before: Teammate,
  { wasStarted, notes }: Pick<StartedMember, "wasStarted" | "notes">,
  readiness: Readiness,
): StartedMember {
  const member = context.roster.get(before.id)
  const { name, role } = member
  const { launch } = member.turns
  const declared = declaredClientOf(context, member)
  const elsewhere = whereElseOpen(context, member)
  const hasPane = !elsewhere && (wasStarted || readiness.state !== "failed")
  const isOutdated = hasPane && declared && launch?.state === "running" && launch.entry !== hashEntry(declared.entry)
  const remarks = [
    elsewhere && `${name} is ${elsewhere}, and is left as it is.`,
    isOutdated &&
      `${name} isn't running as earshot.yaml now says. To apply that: earshot down ${name} && earshot up ${name}`,
    wasStarted && !declared && noteOnLostArgs(before, member),
  ]
  const running = context.sessions.of(member.id)?.client ?? (hasPane ? launch?.program.client : undefined)
  return {
    name,
    role,
    client: running ?? declared?.run.client ?? launch?.program.client ?? null,
    ...readiness,
    wasStarted,
    resumed: wasStarted && launch?.resuming === "tried",
    tmuxSession: hasPane ? tmuxSessionOf(member) : null,
    notes: [...notes, ...remarks.filter((note) => typeof note === "string")],
  }
}
