import { ONLY_HUB } from "../hosted/hosting.js"
import { Runner } from "../hosted/runner.js"
import { Courier } from "../reports/webhooks/courier.js"
import type { Database } from "../store/database.js"
import { migrate } from "../store/migrate.js"
import { Store } from "../store/store.js"
import { findOrCreateTeam } from "../store/team-row.js"
import type { Inside } from "../team/team-services.js"
import { Dispatcher } from "./dispatcher.js"
import { type TeamParts, TeamRuntime } from "./team-runtime.js"

export interface OpenTeam {
  runtime: TeamRuntime
  dispatcher: Dispatcher
}

export async function openTeam(database: Database, name: string, parts: Omit<TeamParts, "store">): Promise<OpenTeam> {
  await migrate(database)
  const store = new Store(database, await findOrCreateTeam(database, name), parts.clock)
  return startTeam({ ...parts, store })
}

export async function startTeam(parts: TeamParts): Promise<OpenTeam> {
  const runtime = await TeamRuntime.start(parts)
  const dispatcher = new Dispatcher(runtime)
  const { store, clock, log, dir } = parts
  const { root } = runtime
  // A hub's machine and its variables are not for other teams' settings to use.
  if (root === null || dir === null) return { runtime, dispatcher }
  const inside: Inside = {
    clock,
    log,
    root,
    dir,
    hub: parts.hub ?? (() => ONLY_HUB),
    gateway: dispatcher,
    ...runtime.transactions,
  }
  for (const part of [new Runner(inside), new Courier(inside)]) {
    store.onCommit((commit) => part.onCommit(commit))
    dispatcher.dependents.push(part)
    await part.start()
  }
  return { runtime, dispatcher }
}
