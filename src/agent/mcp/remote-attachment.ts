import type { Duties } from "../../contract/duties.js"
import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../shared/clients/adapter.js"
import type { ResolvedAdapter } from "../../shared/clients/defaults.js"
import { hookLogPath } from "../../shared/clients/hook-log.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { windowId } from "../hooks/remote-signal.js"
import { createCaller } from "../sdk/connect.js"
import { hubOfFolder } from "../sdk/hub-finder.js"
import { relayWakes, repeatUntilAborted } from "./relay.js"
import { WindowWatcher } from "./window-watcher.js"

/** Ties an MCP server to a hub on another machine, in a folder that has accepted an invitation. */
export class RemoteAttachment {
  private hub: Caller | undefined

  constructor(
    private readonly adapter: ResolvedAdapter,
    private readonly env: Environment,
    private readonly location: TeamLocation,
  ) {}

  /** Reports on the window, and wakes it, until aborted. */
  async start(signal: AbortSignal): Promise<void> {
    const { adapter, env, location } = this
    const cwd = process.cwd()
    const first = adapter.serverWindows(cwd, env)
    // A client that hides its windows from its servers may open more while this one runs.
    const windows = () => (adapter.findWindows ? adapter.serverWindows(cwd, env) : first)
    const hub: Caller = { call: async (...args) => this.callerFor().call(...args) }
    const watcher = new WindowWatcher({ adapter, cwd, location, hub, windows })

    const loop = { log: hookLogPath(location.dir, env), client: adapter.name, signal }
    const [own] = first
    const wake = own && !own.isHeadless && adapter.serverWaker?.(env)
    const window = windowId(own)
    const listen = async () => {
      await watcher.untilHeldBy(window, signal)
      return hub.call("remoteListen", { window, isFallback: false, wait: true }, { signal })
    }
    await Promise.all([repeatUntilAborted(loop, () => watcher.poll(signal)), wake && relayWakes(loop, listen, wake)])
    await watcher.reportIfGone({ isParting: true, signal: AbortSignal.timeout(2 * SECOND) }).catch(() => {})
  }

  /** A token may not start or remove a worktree. */
  async duties(): Promise<Duties[]> {
    const own = await this.callerFor().call("instructions", {})
    return [{ ...own, uses: own.uses.filter((feature) => feature !== "worktrees") }]
  }

  /** Every window in the folder speaks as the token's member. */
  callerFor(): Caller {
    this.hub ??= createCaller({ finder: hubOfFolder(this.location), via: "mcp" })
    return this.hub
  }
}
