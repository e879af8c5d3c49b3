import { createReadStream, statSync } from "node:fs"
import { join } from "node:path"
import { decodeLines } from "../core/decode.js"
import { EarshotError } from "../core/errors.js"
import { percent, printable } from "../core/text.js"
import { SQLITE_TEAM } from "../hub/server/single-team.js"
import { StateFolder } from "../hub/server/state-folder.js"
import { type ImportTarget, importTeam } from "../hub/store/import.js"
import { openPostgres } from "../hub/store/postgres.js"
import { openSqlite } from "../hub/store/sqlite.js"
import { requireName } from "../hub/team/stored-settings.js"
import { chosenDatabase, describeDatabase, locateTeamFor, SQLITE } from "../shared/local/database-choice.js"
import { SETTINGS_FILE, type TeamLocation } from "../shared/local/location.js"
import { SettingsFile } from "../shared/local/settings-file.js"
import { sourceName, unreadable } from "./input-file.js"
import type { Invocation } from "./invocation.js"
import { megabytes, progress } from "./progress.js"
import { stopOwnHub } from "./stop-hub.js"
import { viewCounts } from "./views/counts.js"

/** It writes to the database itself, since the team that it makes has no token yet for a hub to go by. */
export async function importFrom(cli: Invocation, file: string, option: string | undefined): Promise<void> {
  const { env } = process
  const chosen = chosenDatabase(env, option)
  if (!chosen && !cli.finder.location) {
    throw new EarshotError(
      "usage",
      "an import goes into a database, not through a hub elsewhere.",
      "Give --database, or run it in the team's repository on the hub's machine.",
    )
  }
  const location = locateTeamFor(chosen, process.cwd(), env)
  const folder = location && new StateFolder(location.dir)
  const choice = chosen ?? folder?.lastDatabase() ?? SQLITE
  const { target, isOwn } = choice === SQLITE ? { target: ON_SQLITE, isOwn: true } : await targetOnPostgres(location)
  const database = folder && choice === SQLITE ? openSqlite(folder.database) : openPostgres(choice)
  const bar = progress()
  const result = await importTeam(database, decodeLines(bytesOf(file, bar), sourceName(file)), target).finally(() => {
    bar.end()
    return database.close()
  })
  if (location && isOwn) {
    // Its hub may be on another database, and knows the team as it was.
    await stopOwnHub(location)
    folder?.rememberDatabase(choice)
  }
  await cli.show(result, ({ head }) =>
    [
      `Imported ${viewCounts(result)} into ${printable(describeDatabase(choice))}.`,
      `earshot audit verify --head ${printable(head)} checks the log.`,
      "Tokens go on working. Programs and addresses in the settings need earshot trust again.",
    ].join("\n"),
  )
}

const ON_SQLITE: ImportTarget = { name: () => SQLITE_TEAM, settings: () => null }

/** A backup brings the settings that were applied. Any other export takes the repository's. */
async function targetOnPostgres(location: TeamLocation | null): Promise<{ target: ImportTarget; isOwn: boolean }> {
  const own = location && (await new SettingsFile(join(location.root, SETTINGS_FILE)).readWithFiles())
  const ownName = own?.settings.name === undefined ? null : requireName(own.settings)
  let isSameTeam = false
  const target: ImportTarget = {
    name(exported) {
      if (ownName === null && exported === SQLITE_TEAM) {
        throw new EarshotError(
          "invalid_settings",
          "this team comes from SQLite, and needs a name and settings to live on PostgreSQL.",
          `Run this in its repository, with a line such as "name: shop" in ${SETTINGS_FILE}.`,
        )
      }
      isSameTeam = (ownName ?? exported) === exported
      return ownName ?? exported
    },
    settings: (exported) => (isSameTeam && exported) || JSON.stringify(own?.files ?? {}),
  }
  return { target, isOwn: ownName !== null }
}

async function* bytesOf(file: string, bar: ReturnType<typeof progress>): AsyncIterable<Uint8Array> {
  try {
    const total = file === "-" ? 0 : statSync(file).size
    let size = 0
    for await (const bytes of file === "-" ? process.stdin : createReadStream(file)) {
      size += bytes.length
      bar.show(() => `Importing: ${megabytes(size)}${total > 0 ? ` (${percent(size / total)})` : ""}`)
      yield bytes
    }
  } catch (cause) {
    throw unreadable(file, cause)
  }
}
