import type { ClientRun } from "../../contract/settings/run.js"
import { nameKey } from "../../core/names.js"
import type { Context } from "./context.js"
import { clientEntry, type GuardedEntry } from "./guarded-entries.js"
import type { Teammate } from "./teammate.js"

export interface DeclaredClient {
  run: ClientRun
  entry: GuardedEntry
}

/** The member's `run: { client }`, which may stand under a former name. */
export function declaredClientOf({ settings }: Context, member: Teammate): DeclaredClient | null {
  const written = declaredNameOf(settings, member)
  const { declared } = member
  if (!declared?.client || written === undefined) return null
  return { run: declared.client, entry: clientEntry(written, declared.client, settings.members) }
}

/** The name under which the settings have the member, which a rename doesn't change. */
export function declaredNameOf({ members }: Context["settings"], { name, formerNames }: Teammate): string | undefined {
  return [name, ...formerNames].flatMap((own) => Object.keys(members).filter((one) => nameKey(one) === nameKey(own)))[0]
}
