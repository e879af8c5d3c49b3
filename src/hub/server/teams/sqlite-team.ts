import { openSqlite } from "../../store/sqlite.js"
import { type OpenTeamDependencies, openTeam, type Teams } from "./open-team.js"

/** The name of the one team in an SQLite file. */
export const SQLITE_TEAM = "default"

export async function openSqliteTeam(path: string, dependencies: Omit<OpenTeamDependencies, "store">): Promise<Teams> {
  const database = openSqlite(path)
  const own = await openTeam(database, SQLITE_TEAM, dependencies)
  return {
    isShared: false,
    own,
    open: [own],
    gatewayFor: async () => own.dispatcher,
    checkReady: async () => own.dispatcher.refuseIfClosing(),
    refuseNewCalls: () => own.dispatcher.refuseNewCalls(),
    async close() {
      await own.dispatcher.close()
      await database.close()
    },
  }
}
