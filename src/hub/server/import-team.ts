import { join } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { type DatabaseChoice, SQLITE } from "../../shared/local/database-choice.js"
import { SETTINGS_FILE, type TeamLocation } from "../../shared/local/location.js"
import { SettingsFile } from "../../shared/local/settings-file.js"
import { type ImportTarget, importTeam } from "../store/import.js"
import { openPostgres } from "../store/postgres.js"
import { openSqlite } from "../store/sqlite.js"
import { requireTeamName } from "../team/stored-settings.js"
import { StateFolder } from "./process/state-folder.js"
import { SQLITE_TEAM } from "./teams/sqlite-team.js"

// The entry point of `earshot import`. It writes to the database itself, since the new team has no token yet with
// which to call a hub.

const ON_SQLITE: ImportTarget = { name: () => SQLITE_TEAM, settings: () => null }

/** `stopHub` is called if the import is this repository's team, since a running hub would have stale caches. */
export async function importInto(
  chosen: DatabaseChoice | undefined,
  location: TeamLocation | null,
  lines: AsyncIterable<string>,
  stopHub: (location: TeamLocation) => Promise<unknown>,
) {
  const folder = location && new StateFolder(location.dir)
  const choice = chosen ?? folder?.lastDatabase() ?? SQLITE
  const { target, isOwn } = choice === SQLITE ? { target: ON_SQLITE, isOwn: true } : await targetOnPostgres(location)
  const database = folder && choice === SQLITE ? openSqlite(folder.database) : openPostgres(choice)
  const result = await importTeam(database, lines, target).finally(() => database.close())
  if (location && isOwn) {
    await stopHub(location)
    folder?.rememberDatabase(choice)
  }
  return { result, choice }
}

/** A backup of the same team keeps its applied settings. Any other export takes the repository's. */
async function targetOnPostgres(location: TeamLocation | null): Promise<{ target: ImportTarget; isOwn: boolean }> {
  const own = location && (await new SettingsFile(join(location.root, SETTINGS_FILE)).readWithFiles())
  const ownName = own?.settings.name === undefined ? null : requireTeamName(own.settings)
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
