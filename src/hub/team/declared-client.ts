import type { ClientName } from "../../contract/client-names.js"
import type { ClientRun } from "../../contract/settings/run.js"
import { nameKey } from "../../core/names.js"
import type { Context } from "./context.js"
import { clientEntry, firstWorkerOf, type GuardedEntry } from "./guarded-entries.js"
import type { Teammate } from "./teammate.js"
import { isTrusted } from "./trust.js"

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

/** The arguments for a worker that a lead creates: those of the client's first worker, if they are trusted. */
export async function trustedWorkerArgs(context: Context, client: ClientName): Promise<readonly string[]> {
  const { members } = context.settings
  const first = firstWorkerOf(client, members)
  return first && (await isTrusted(context, clientEntry(first.name, first.run, members))) ? first.run.args : []
}

/** The name under which the settings have the member, which a rename doesn't change. */
export function declaredNameOf({ members }: Context["settings"], { name, formerNames }: Teammate): string | undefined {
  return [name, ...formerNames].flatMap((own) => Object.keys(members).filter((one) => nameKey(one) === nameKey(own)))[0]
}
