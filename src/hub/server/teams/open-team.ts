import { HostedAgents } from "../../hosted/hosted-agents.js"
import { SINGLE_HUB_ID } from "../../hosted/hosting.js"
import { WebhookSender } from "../../reports/webhooks/sender.js"
import type { Database } from "../../store/database.js"
import { migrate } from "../../store/migrate.js"
import { Store } from "../../store/store.js"
import { findOrCreateTeam } from "../../store/team-row.js"
import type { TeamServices } from "../../team/team-services.js"
import { Dispatcher } from "../dispatch/dispatcher.js"
import { type TeamDependencies, TeamRuntime } from "../dispatch/team-runtime.js"

export interface OpenTeam {
  runtime: TeamRuntime
  dispatcher: Dispatcher
}

export async function openTeam(
  database: Database,
  name: string,
  parts: Omit<TeamDependencies, "store">,
): Promise<OpenTeam> {
  await migrate(database)
  const store = new Store(database, await findOrCreateTeam(database, name), parts.clock)
  return startTeam({ ...parts, store })
}

export async function startTeam(parts: TeamDependencies): Promise<OpenTeam> {
  const runtime = await TeamRuntime.start(parts)
  const dispatcher = new Dispatcher(runtime)
  const { store, clock, log, dir } = parts
  const { root } = runtime
  // A hub's machine and its variables are not for other teams' settings to use.
  if (root === null || dir === null) return { runtime, dispatcher }
  const inside: TeamServices = {
    clock,
    log,
    root,
    dir,
    hubId: parts.hub ?? (() => SINGLE_HUB_ID),
    gateway: dispatcher,
    ...runtime.transactions,
  }
  for (const part of [new HostedAgents(inside), new WebhookSender(inside)]) {
    store.onCommit((commit) => part.onCommit(commit))
    dispatcher.dependents.push(part)
    await part.start()
  }
  return { runtime, dispatcher }
}
