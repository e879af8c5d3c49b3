import { CoalescingWorker } from "../../core/coalescing-worker.js"
import type { Commit } from "../store/store.js"
import { notifiesWorkers, type TeamServices } from "../team/team-services.js"
import { Host } from "./host.js"

/** Runs a team's hosted members. For a team that has none, a commit costs it a few comparisons. */
export class HostedAgents {
  private readonly hosts = new Map<number, Host>()
  private readonly lookout: CoalescingWorker

  constructor(private readonly inside: TeamServices) {
    this.lookout = new CoalescingWorker(inside, () => this.start())
  }

  /** Finds the members, and their waiting mail. */
  async start(): Promise<void> {
    for (const { id, hosting } of await this.inside.read(async ({ roster }) => roster.all)) {
      if (hosting && !this.hosts.has(id)) this.hosts.set(id, new Host(this.inside, id))
      this.hosts.get(id)?.hint()
    }
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit)) this.lookout.trigger()
    if (this.hosts.size > 0) for (const id of commit.toNotify) this.hosts.get(id)?.hint()
  }

  /** Ends every turn and every program. Their mail goes back. */
  async stop(): Promise<void> {
    const stopAll = () => Promise.all([...this.hosts.values()].map((host) => host.stop()))
    // At once, before a turn can take the hub's refusals for a failure of its own.
    await Promise.all([stopAll(), this.lookout.stop()])
    await stopAll()
  }
}
