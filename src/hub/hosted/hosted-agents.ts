import { CoalescingWorker } from "../../core/coalescing-worker.js"
import type { Commit } from "../store/store.js"
import { notifiesWorkers, type TeamServices } from "../team/team-services.js"
import { Host } from "./host.js"

/** Runs a team's hosted members. For a team that has none, a commit costs only a few comparisons. */
export class HostedAgents {
  private readonly hosts = new Map<number, Host>()
  private readonly worker: CoalescingWorker

  constructor(private readonly services: TeamServices) {
    this.worker = new CoalescingWorker(services, () => this.start())
  }

  /** Gives each hosted member a host, and has every host look for waiting mail. */
  async start(): Promise<void> {
    for (const { id, hosting } of await this.services.read(async ({ roster }) => roster.all)) {
      if (hosting && !this.hosts.has(id)) this.hosts.set(id, new Host(this.services, id))
      this.hosts.get(id)?.worker.trigger()
    }
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit)) this.worker.trigger()
    if (this.hosts.size > 0) for (const id of commit.toNotify) this.hosts.get(id)?.worker.trigger()
  }

  /** Ends every turn and every program. Their mail goes back. */
  async stop(): Promise<void> {
    const stopHosts = () => Promise.all([...this.hosts.values()].map((host) => host.stop()))
    // Hosts stop at once, before a turn can take the stopping hub's refusals for a failure of its own.
    await Promise.all([stopHosts(), this.worker.stop()])
    // The worker may have added a host meanwhile.
    await stopHosts()
  }
}
