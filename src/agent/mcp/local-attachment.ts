import type { Duties } from "../../contract/duties.js"
import type { Caller } from "../../contract/operations.js"
import type { Window } from "../../contract/signal.js"
import { errorCode, errorMessage } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import type { Environment } from "../../shared/clients/adapter.js"
import type { ResolvedAdapter } from "../../shared/clients/defaults.js"
import { hookLogPath, logHookError, stateFolderOf } from "../../shared/clients/hook-log.js"
import { locateTeam } from "../../shared/local/location.js"
import { buildSignal } from "../hooks/hook.js"
import { callerFolder } from "../sdk/caller-folder.js"
import { callerLocationOf } from "../sdk/caller-location.js"
import { createCaller } from "../sdk/connect.js"
import { localHub } from "../sdk/hub-finder.js"
import { restartKilledHub } from "./hub-keeper.js"
import { relayWakes, repeatUntilAborted } from "./relay.js"

/** Ties an MCP server to the session of the client that started it, with a hub on this machine. */
export class LocalAttachment {
  private readonly cwd = callerFolder(process.cwd(), process.env)
  private readonly windows: Window[]
  /** One caller for each session, so that a session's concurrent calls take effect in order. */
  private readonly callers = new Map<string, Caller>()
  private announced = Promise.resolve()

  constructor(
    private readonly adapter: ResolvedAdapter,
    private readonly env: Environment,
  ) {
    this.windows = adapter.serverWindows(this.cwd, env)
  }

  /** Announces the window, so that it can get mail before its first prompt, and relays wakes until aborted. */
  async start(signal: AbortSignal): Promise<void> {
    const { adapter, env, windows } = this
    const log = () => hookLogPath(stateFolderOf(this.cwd, env), env)
    try {
      this.announced = this.announceEachWindow()
      await this.announced
      const loop = { log: log(), client: adapter.name, signal }
      // Any other client has a listener that is blocked on the hub, and so starts it again.
      if (adapter.wake) {
        const location = locateTeam(this.cwd, env)
        return await repeatUntilAborted(loop, () => restartKilledHub(location, signal))
      }
      const wake = adapter.serverWaker?.(env)
      if (!wake || windows[0]?.isHeadless) return
      const caller = createCaller({ finder: this.finder(), via: "mcp" })
      const session = { client: adapter.name, ...adapter.toolCaller(windows, env, {}) }
      const listen = () => caller.call("listen", { session, isFallback: false, wait: true }, { signal })
      await relayWakes(loop, listen, wake)
    } catch (cause) {
      if (!signal.aborted) logHookError(log(), adapter.name, errorMessage(cause))
    }
  }

  callerFor(meta: Record<string, unknown>, window?: Window): Caller {
    const { adapter, env, cwd } = this
    const session = {
      client: adapter.name,
      ...adapter.toolCaller(this.windows, env, meta),
      ...(window?.process && { pid: window.process.pid }),
    }
    const callerLocation = callerLocationOf(cwd, { ...session, mustBeKnown: true }, false)
    const key = JSON.stringify(session)
    const caller = this.callers.get(key) ?? createCaller({ finder: this.finder(), via: "mcp", callerLocation })
    this.callers.set(key, caller)
    return {
      call: (name, input, options) =>
        caller.call(name, input, options).catch(async (cause: unknown) => {
          if (errorCode(cause) !== "not_joined") throw cause
          // The client's hooks may not be trusted yet, or the hub's state is new.
          await this.announce(adapter.serverWindows(cwd, env), session.id)
          return caller.call(name, input, options)
        }),
    }
  }

  /** For all candidate windows, since the list of tools is requested before any call shows which is asking. */
  async duties(): Promise<Duties[]> {
    await this.announced
    const all = await Promise.allSettled(
      this.windows.map((window) => this.callerFor({}, window).call("instructions", {})),
    )
    return all.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []))
  }

  private finder() {
    return localHub(locateTeam(this.cwd, this.env))
  }

  private async announceEachWindow(): Promise<void> {
    for (const window of this.windows) await this.announce([window], this.adapter.toolCaller([window], this.env, {}).id)
  }

  private async announce(windows: Window[], nativeId?: string): Promise<void> {
    const signal = buildSignal(this.adapter, { event: "attach", windows, nativeId }, this.cwd, this.env)
    const { root } = locateTeam(this.cwd, this.env)
    await createCaller({ finder: this.finder(), via: "mcp" }).call("hook", { signal, root, reader: uniqueKey() })
  }
}
