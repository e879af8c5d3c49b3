import { CheckRunner } from "../../checks/runner.js"
import { HostedAgents } from "../../hosted/hosted-agents.js"
import { SINGLE_HUB_ID } from "../../hosted/hosting.js"
import { Restarter } from "../../launches/restarter.js"
import { OverlapWatcher } from "../../overlaps/watcher.js"
import { WebhookSender } from "../../reports/webhooks/sender.js"
import type { Database } from "../../store/database.js"
import { migrate } from "../../store/migrate.js"
import { Store } from "../../store/store.js"
import { findOrCreateTeam } from "../../store/team-row.js"
import type { Gateways } from "../../team/gateway.js"
import type { TeamServices } from "../../team/team-services.js"
import { UsageCollector } from "../../usage/collector.js"
import { Dispatcher } from "../dispatch/dispatcher.js"
import { type TeamDependencies, TeamRuntime } from "../dispatch/team-runtime.js"

/** One team that this hub serves. */
export interface OpenTeam {
  runtime: TeamRuntime
  dispatcher: Dispatcher
}

export interface OpenTeamDependencies extends TeamDependencies {
  /** Where other devices are most likely to reach the page if it isn't open to phones, once the hub listens. */
  pageUrl?: Promise<string>
}

/** What a hub serves: one team on SQLite, or every team on a PostgreSQL. */
export interface Teams extends Gateways {
  /** The team in whose repository the hub was started. */
  readonly own: OpenTeam | null
  readonly open: readonly OpenTeam[]
  refuseNewCalls(): void
  /** Waits for the calls under way, and closes the database. */
  close(): Promise<void>
}

/** Migrates the database, creates the team if it is new, and starts it. */
export async function openTeam(
  database: Database,
  name: string,
  dependencies: Omit<OpenTeamDependencies, "store">,
): Promise<OpenTeam> {
  await migrate(database)
  const store = new Store(database, await findOrCreateTeam(database, name), dependencies.clock)
  return startTeam({ ...dependencies, store })
}

export async function startTeam(dependencies: OpenTeamDependencies): Promise<OpenTeam> {
  const runtime = await TeamRuntime.start(dependencies)
  const dispatcher = new Dispatcher(runtime)
  const { store, clock, log, dir, phone, pageUrl } = dependencies
  const { root } = runtime
  // Hosted agents and webhooks use the hub's machine and environment, so only the hub's own team gets them.
  if (root === null || dir === null) return { runtime, dispatcher }
  const services: TeamServices = {
    clock,
    log,
    root,
    dir,
    hubId: dependencies.hub ?? (() => SINGLE_HUB_ID),
    gateway: dispatcher,
    ...runtime.transactions,
  }
  for (const worker of [
    new HostedAgents(services),
    new UsageCollector(services),
    new Restarter(services),
    new OverlapWatcher(services),
    new CheckRunner(services),
    new WebhookSender(services, async () => phone?.current?.url ?? pageUrl),
  ]) {
    store.onCommit((commit) => worker.onCommit(commit))
    dispatcher.dependents.push(worker)
    await worker.start()
  }
  return { runtime, dispatcher }
}
