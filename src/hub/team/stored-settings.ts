import { settingsChanged } from "../../contract/events/team.js"
import type { SettingsFiles, settingsOperations } from "../../contract/operations/settings.js"
import type { Settings } from "../../contract/settings.js"
import { EarshotError } from "../../core/errors.js"
import { canonicalJson } from "../../core/json.js"
import { nameKey } from "../../core/names.js"
import { quoted } from "../../core/text.js"
import { SETTINGS_FILE } from "../../shared/local/location.js"
import { parseSettings } from "../../shared/local/parse-settings.js"
import { query } from "../store/query.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Handlers } from "./context.js"
import { applyDeclaredMembers } from "./membership.js"

// On a shared database a team's settings are a row, read in each transaction that uses them, so all hubs agree.

const select = query(({ selectFrom }) => selectFrom("settings").select("files"))

const update = query(({ updateTable }, p: { files: string }) => updateTable("settings").set({ files: p.files }))

function parseFiles(files: SettingsFiles): Promise<Settings> {
  return parseSettings(files[SETTINGS_FILE] ?? "", SETTINGS_FILE, (path) => {
    if (Object.hasOwn(files, path)) return files[path] ?? ""
    throw new Error("it was not sent along.")
  })
}

async function load(tx: ReadTransaction): Promise<{ stored: { files: SettingsFiles; settings: Settings } | null }> {
  const files = JSON.parse((await tx.first(select))?.files ?? "null")
  return { stored: files && { files, settings: await parseFiles(files) } }
}

export async function storedSettings(tx: ReadTransaction): Promise<Settings> {
  return (await tx.cached(load)).stored?.settings ?? parseFiles({})
}

/** Compares the parsed settings, so comments and layout don't count. */
export function areSameSettings(...both: [Settings, Settings]): boolean {
  const [a, b] = both.map(({ dataChecks, voices, ...rest }) => canonicalJson([rest, [...voices]]))
  return a === b
}

export function requireTeamName({ name }: Settings): string {
  if (name !== undefined) return nameKey(name)
  throw new EarshotError(
    "invalid_settings",
    "a team on PostgreSQL needs a name, since it shares the database with others.",
    `Add a line such as "name: shop" to ${SETTINGS_FILE}.`,
  )
}

export const settingsHandlers: Handlers<typeof settingsOperations> = {
  appliedSettings: { run: async ({ tx }) => ({ files: (await tx.cached(load)).stored?.files ?? null }) },

  applySettings: {
    async run(call, { files }) {
      const { tx, speaker } = call
      const [settings, cache] = [await parseFiles(files), await tx.cached(load)]
      if (!cache.stored) return { changed: false, isStored: false }
      if (requireTeamName(settings) !== tx.team.name) {
        throw new EarshotError(
          "conflict",
          `these settings are for the team ${quoted(settings.name ?? "")}, and this is ${quoted(tx.team.name)}.`,
          "Nothing was changed. Check the name.",
        )
      }
      if (canonicalJson(files) === canonicalJson(cache.stored.files)) return { changed: false, isStored: true }
      await tx.run(update, { files: JSON.stringify(files) })
      tx.emit(settingsChanged, { actor: speaker }, {})
      await applyDeclaredMembers({ ...call, settings })
      cache.stored = { files, settings }
      return { changed: true, isStored: true }
    },
  },
}
