import type { Caller } from "../../contract/operations.js"
import type { Window } from "../../contract/signal.js"
import { errorCode, errorMessage } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import type { Adapter, Environment } from "../../shared/clients/adapter.js"
import { hookLogPath, logHookError } from "../../shared/clients/hook-log.js"
import { locateTeam } from "../../shared/local/location.js"
import { buildSignal } from "../hooks/hook.js"
import { callerFolder } from "../sdk/caller-folder.js"
import { callerLocationOf } from "../sdk/caller-location.js"
import { createCaller } from "../sdk/connect.js"
import { localHub } from "../sdk/hub-finder.js"
import { relayWake, repeatUntilAborted } from "./relay.js"

/** An MCP server that a connected client has started. It speaks as that client's session, and may be what wakes it. */
export class LocalAttachment {
  private readonly cwd = callerFolder(process.cwd(), process.env)
  private readonly windows: Window[]
  /** One for each session, so that calls that it makes together take effect in order. */
  private readonly callers = new Map<string, Caller>()
  private announced = Promise.resolve()

  constructor(
    private readonly adapter: Adapter,
    private readonly env: Environment,
  ) {
    this.windows = adapter.serverWindows(this.cwd, env)
  }

  /** Announces the window, so that it can be written to before its first prompt, and listens until `signal`. */
  async start(signal: AbortSignal): Promise<void> {
    try {
      this.announced = this.announceEachWindow()
      await this.announced
      if (this.adapter.canWakeFromServer?.(this.env)) await this.relayWakes(signal)
    } catch (cause) {
      if (!signal.aborted) logHookError(this.logPath(), this.adapter.name, errorMessage(cause))
    }
  }

  callerFor(meta: Record<string, unknown>, window?: Window): Caller {
    const { adapter, env, cwd } = this
    const clue = {
      ...adapter.toolCaller(this.windows, env, meta),
      ...(window?.process && { pid: window.process.pid }),
    }
    const whereabouts = callerLocationOf(cwd, { ...clue, mustBeKnown: true }, false)
    const session = JSON.stringify(clue)
    const caller =
      this.callers.get(session) ?? createCaller({ finder: this.finder(), via: "mcp", callerLocation: whereabouts })
    this.callers.set(session, caller)
    return {
      call: (name, input, options) =>
        caller.call(name, input, options).catch(async (cause: unknown) => {
          if (errorCode(cause) !== "not_joined") throw cause
          // Its hooks may not be trusted yet, or the hub's state is new.
          await this.announce(adapter.serverWindows(cwd, env), clue.id)
          return caller.call(name, input, options)
        }),
    }
  }

  /** For the list of tools, which is asked for before any call shows which of its windows is asking. */
  async roles(): Promise<(string | null)[]> {
    await this.announced
    const members = await Promise.allSettled(this.windows.map((window) => this.callerFor({}, window).call("me", {})))
    return members.flatMap((member) => (member.status === "fulfilled" ? [member.value.role] : []))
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

  private async relayWakes(signal: AbortSignal): Promise<void> {
    const caller = createCaller({ finder: this.finder(), via: "mcp" })
    const session = this.adapter.toolCaller(this.windows, this.env, {})
    if (this.windows[0]?.isHeadless) return
    const listen = () => caller.call("listen", { session, isFallback: false, wait: true }, { signal })
    await repeatUntilAborted({ log: this.logPath(), client: this.adapter.name, signal }, () =>
      relayWake(this.adapter, this.env, signal, listen()),
    )
  }

  private logPath(): string {
    try {
      return hookLogPath(locateTeam(this.cwd, this.env).dir, this.env)
    } catch {
      // Then the fault is that there is no team.
      return hookLogPath(undefined, this.env)
    }
  }
}
