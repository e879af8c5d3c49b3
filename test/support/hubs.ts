import { randomUUID } from "node:crypto"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, inject, onTestFinished } from "vitest"
import { SharedTeams } from "../../src/hub/server/teams/shared-teams.js"
import { openPostgres } from "../../src/hub/store/postgres.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import { SettingsFile } from "../../src/shared/local/settings-file.js"
import { type Folder, MEMBERS, newFolder, newRepository } from "./cli.js"
import { ManualClock } from "./manual-clock.js"
import { testClient } from "./team.js"
import { temporaryFolder } from "./temporary-folder.js"

export const SHOP = `name: shop\n${MEMBERS}`

/** An empty schema on the tests' PostgreSQL, and a way to run SQL on it directly. */
export async function newPostgres() {
  const schema = `test_${randomUUID().replaceAll("-", "")}`
  const url = `${inject("postgres")}&options=${encodeURIComponent(`-c search_path=${schema}`)}`
  const database = openPostgres(url)
  onTestFinished(() => database.close())
  await database.write((connection) => connection.script(`create schema ${schema}`))
  const sql = (statement: string) => database.write((connection) => connection.query(statement))
  return { url, sql, database }
}

/**
 * Two hubs in this process on one PostgreSQL, with a clock that the test moves. `home` is in the team's repository,
 * and `away` has none. `at(hub, name)` calls a hub with that member's token.
 */
export async function startHubs(settings = SHOP) {
  const postgres = await newPostgres()
  const clock = new ManualClock()
  const loggedErrors: object[] = []
  const log = { info() {}, error: (entry: object) => void loggedErrors.push(entry) }

  async function startHub(ownSettings?: string) {
    const root = temporaryFolder()
    const settingsFile = new SettingsFile(join(root, "earshot.yaml"))
    if (ownSettings) writeFileSync(settingsFile.path, ownSettings)
    const home = ownSettings ? { settingsFile, dir: join(root, ".earshot") } : null
    const teams = await SharedTeams.open(postgres.url, { clock, log, home })
    let closing: Promise<void> | undefined
    const close = () => (closing ??= teams.close())
    onTestFinished(close)
    const clientFor = (token: string | null, as?: string) =>
      testClient({
        call: async (...args) =>
          createCaller(await teams.gatewayFor(token), { token, as, via: "api", hubUrl: "http://hub.test" }).call(
            ...args,
          ),
      })
    return { teams, close, settingsFile, withToken: clientFor, as: (name: string) => clientFor(null, name) }
  }

  onTestFinished(() => expect(loggedErrors, "errors that the hubs logged").toEqual([]))
  const [home, away] = [await startHub(settings), await startHub()]
  const tokens: Record<string, string> = {}
  for (const { name } of (await home.as("human").call("status", {})).members)
    tokens[name] = (await home.as("human").call("createToken", { name })).token
  return {
    ...postgres,
    clock,
    loggedErrors,
    home,
    away,
    tokens,
    startHub,
    at: (hub, name) => hub.withToken(tokens[name]),
  }
}

/** A real `earshot serve --database`, by default outside any repository. */
export async function serveOn(url: string, folder: Folder = newFolder(), ...args: string[]) {
  const running = folder.start("serve", "--database", url, "--json", ...args)
  await expect.poll(() => running.stdout() || (running.hasEnded() && running.stderr())).toBeTruthy()
  return { ...running, ...JSON.parse(running.stdout() || running.stderr()) }
}

/** A repository whose commands use this PostgreSQL. */
export function repositoryOn(url: string, settings = SHOP): Folder {
  return newRepository(settings).withEnv({ EARSHOT_DATABASE_URL: url })
}
