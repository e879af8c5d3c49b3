import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { openTeam } from "../../../src/hub/server/teams/open-team.js"
import { openSqlite } from "../../../src/hub/store/sqlite.js"
import { createCaller } from "../../../src/hub/team/gateway.js"
import { SettingsFile } from "../../../src/shared/local/settings-file.js"
import { type Folder, newRepository } from "../../support/cli.js"
import { ManualClock } from "../../support/manual-clock.js"
import { connectAs } from "../../support/sdk.js"

export const TEAM = `name: shop
members:
  ralph: { role: lead, voice: ralph, profile: Plans the work and sets priorities. }
  tess: { role: tester, voice: tess, groups: [qa], profile: Writes and runs tests. }
  ira: { role: operations, voice: ira, buffer: sam, profile: Deploys releases and runs the database. }
  sam: { role: developer, profile: Writes the checkout and the cart. }
`

/** Starts a hub process in a new repository, and connects an SDK client for each member. */
export async function newTeam(settings = TEAM) {
  return connectTeam(newRepository(settings))
}

export async function connectTeam(repo: Folder) {
  await repo.json("info")
  const names = ["human", "ralph", "tess", "ira", "sam"]
  const [human, ralph, tess, ira, sam] = await Promise.all(names.map((name) => connectAs(repo, name)))
  return { repo, human, ralph, tess, ira, sam }
}

/**
 * Runs `play` against an in-process hub whose clock starts `ago` milliseconds back. The real hub must not be running.
 */
export async function seedHistory(repo: Folder, ago: number, play) {
  const dir = join(repo.path, ".git", "earshot")
  mkdirSync(dir, { mode: 0o700 })
  const clock = new ManualClock(Date.now() - ago)
  const database = openSqlite(join(dir, "earshot.db"))
  const settingsFile = new SettingsFile(join(repo.path, "earshot.yaml"))
  const { dispatcher } = await openTeam(database, "default", { settingsFile, dir, clock, log: console })
  await play(
    (as, ...call) => createCaller(dispatcher, { token: null, as, via: "api", hubUrl: "" }).call(...call),
    clock,
  )
  await dispatcher.close()
  await database.close()
}

/** Sends the hub the event that a coding client's hook would send. No client runs. */
export function sendHookEvent({ repo, human }, name: string, event: string, rest = {}) {
  const windows = [{ process: null, name, isHeadless: false, env: {}, whyNoWake: "it is a stand-in" }]
  const signal = { event, client: "claude", cwd: repo.path, nativeId: name, inheritedName: name, windows, ...rest }
  return human.call("hook", { root: repo.path, reader: "hook", signal })
}
