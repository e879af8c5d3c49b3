import { trustChanged } from "../../contract/events/team.js"
import type { TrustEntry, teamOperations } from "../../contract/operations/team.js"
import { sha256 } from "../../core/digest.js"
import { EarshotError } from "../../core/errors.js"
import { canonicalJson } from "../../core/json.js"
import { query } from "../store/query.js"
import type { Context, Handlers, WriteContext } from "./context.js"
import { type GuardedEntry, guardedEntries } from "./guarded-entries.js"
import { unsetVariables } from "./variables.js"

// earshot.yaml comes with a repository, and agents can edit it. So an entry that starts a program, or sends a key or a
// message to an address, does nothing until a human has allowed that exact entry.

const selectAll = query(({ selectFrom }) => selectFrom("trusted").select("hash"))
const removeAll = query(({ deleteFrom }) => deleteFrom("trusted"))
const remove = query(({ deleteFrom }, p: { hash: string }) => deleteFrom("trusted").where("hash", "=", p.hash))

export function hashEntry({ path, value }: GuardedEntry): string {
  return sha256(canonicalJson([path, value]))
}

async function trustedHashes({ tx }: Context): Promise<Set<string>> {
  return new Set((await tx.all(selectAll)).map(({ hash }) => hash))
}

export async function isTrusted(context: Context, entry: GuardedEntry): Promise<boolean> {
  return (await trustedHashes(context)).has(hashEntry(entry))
}

export async function dropTrust(change: WriteContext, entry: GuardedEntry): Promise<void> {
  if (await isTrusted(change, entry)) await change.tx.run(remove, { hash: hashEntry(entry) })
}

export async function viewGuardedEntries(context: Context): Promise<TrustEntry[]> {
  const entries = guardedEntries(context.settings)
  const trusted = entries.length > 0 ? await trustedHashes(context) : new Set()
  return entries.map((entry) => {
    const id = hashEntry(entry)
    const unset = unsetVariables(context.root === null ? [] : entry.variables)
    return { id, path: entry.path, effect: entry.effect, trusted: trusted.has(id), unset }
  })
}

export const trustHandlers = {
  trustEntries: { run: async (call) => ({ entries: await viewGuardedEntries(call) }) },

  trust: {
    async prepare(context, { revoke }) {
      // On a shared database the file need not be what the team goes by.
      const problem = context.settingsProblem()
      if (problem && !revoke && !context.store.isShared)
        throw new EarshotError("invalid_settings", problem, "Mend that first. Nothing was allowed.")
    },
    async run(call, { ids, revoke = false }) {
      const { tx, speaker } = call
      const entries = await viewGuardedEntries(call)
      if (ids?.some((id) => !entries.some((entry) => entry.id === id))) {
        throw new EarshotError(
          "conflict",
          "earshot.yaml has changed since its entries were shown, so nothing was allowed.",
          "Run earshot trust again.",
        )
      }
      const kept = entries.filter(({ id, trusted }) => (!ids || ids.includes(id) ? !revoke : trusted))
      // Trust in an entry that the file no longer has is dropped, so that an agent can't bring the entry back.
      await tx.run(removeAll)
      const rows = kept.map(({ id }) => ({ hash: id }))
      await tx.insert("trusted", rows)
      tx.emit(trustChanged, { actor: speaker }, { entries: kept.map(({ path }) => path) })
      return { trusted: kept.map((entry) => ({ ...entry, trusted: true })) }
    },
  },
} satisfies Partial<Handlers<typeof teamOperations>>
