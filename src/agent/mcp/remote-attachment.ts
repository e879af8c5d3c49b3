import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import type { Adapter, Environment } from "../../shared/clients/adapter.js"
import { hookLogPath } from "../../shared/clients/hook-log.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { windowId } from "../hooks/remote-signal.js"
import { createCaller } from "../sdk/connect.js"
import { hubOfFolder } from "../sdk/hub-finder.js"
import { relayWake, repeatUntilAborted } from "./relay.js"
import { WindowWatcher } from "./window-watcher.js"

/** An MCP server that a connected client has started, in a folder that has accepted an invitation. */
export class RemoteAttachment {
  private hub: Caller | undefined

  constructor(
    private readonly adapter: Adapter,
    private readonly env: Environment,
    private readonly location: TeamLocation,
  ) {}

  /** Watches over the window, and wakes it, until `signal`. */
  async start(signal: AbortSignal): Promise<void> {
    const { adapter, env, location } = this
    const cwd = process.cwd()
    const first = adapter.serverWindows(cwd, env)
    // A client that hides its windows from its servers may open more while this one runs.
    const windows = () => (adapter.findWindows ? adapter.serverWindows(cwd, env) : first)
    const hub: Caller = { call: async (...args) => this.callerFor().call(...args) }
    const lookout = new WindowWatcher({ adapter, env, cwd, location, hub, windows })

    const where = { log: hookLogPath(location.dir, env), client: adapter.name, signal }
    const [own] = first
    const relay = async (window: string) => {
      await lookout.untilItHolds(window, signal)
      const listening = hub.call("remoteListen", { window, isFallback: false, wait: true }, { signal })
      await relayWake(adapter, env, signal, listening)
    }
    await Promise.all([
      repeatUntilAborted(where, () => lookout.round(signal)),
      own &&
        !own.isHeadless &&
        adapter.canWakeFromServer?.(env) &&
        repeatUntilAborted(where, () => relay(windowId(own))),
    ])
    await lookout.reportIfGone({ isBestEffort: true, signal: AbortSignal.timeout(2 * SECOND) }).catch(() => {})
  }

  /** Every window there speaks as the token's member. */
  callerFor(): Caller {
    this.hub ??= createCaller({ finder: hubOfFolder(this.location), via: "mcp" })
    return this.hub
  }

  async roles(): Promise<(string | null)[]> {
    // Its role would only add the worktree tools, and no token may start or remove one.
    return []
  }
}
