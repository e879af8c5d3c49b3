import { EventEmitter, once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import type { WindowStatus } from "../../contract/operations/remote-sessions.js"
import type { Caller, Output } from "../../contract/operations.js"
import type { OpenWindow } from "../../contract/session.js"
import type { Window } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { isStillRunning } from "../../core/processes.js"
import { oneLine } from "../../core/text.js"
import type { Adapter, Environment } from "../../shared/clients/adapter.js"
import { placeOf, type TeamLocation } from "../../shared/local/location.js"
import { parseWindowId, toRemoteSignal, windowId } from "../hooks/remote-signal.js"

const HEARTBEAT = 30 * SECOND
// While mail waits, the client is looked at more often, but ever more rarely.
const FIRST_SWEEP = 2 * SECOND
const SLOWEST_SWEEP = 15 * SECOND
const WHILE_WITHOUT_THE_NAME = 5 * SECOND

type News = Output<"remoteWatch">
type Holder = NonNullable<News["holder"]>

interface Post {
  adapter: Adapter
  env: Environment
  cwd: string
  location: TeamLocation
  hub: Caller
  /** The windows that this MCP server may be running for. */
  windows(): Window[]
}

/** Does in a client's MCP server what a hub on the same machine would: it sees that the window is open, looks at it, and wakes it. */
export class WindowWatcher {
  private holder: Holder | null = null
  private hasMail = false
  private sweeps = 0
  private fault: string | undefined
  private readonly rounds = new EventEmitter()

  constructor(private readonly post: Post) {}

  /** One exchange with the hub, which blocks while there is nothing to do. */
  async round(signal: AbortSignal): Promise<void> {
    const { hub } = this.post
    const watched = this.watchedWindow()
    const sight = watched && (await this.sightOf(watched))
    const wait = this.hasMail ? Math.round(Math.min(FIRST_SWEEP * 1.5 ** this.sweeps++, SLOWEST_SWEEP)) : HEARTBEAT
    const news = await hub.call("remoteWatch", { sight, hasMail: this.hasMail, wait }, { signal })
    this.fault = undefined
    this.holder = news.holder
    this.hasMail = news.hasMail
    this.rounds.emit("news")
    if (!news.hasMail) this.sweeps = 0

    if (news.pointer && watched) return this.wake({ ...watched, nativeId: news.holder?.nativeId ?? null }, news.pointer)
    if (this.watchedWindow() || (await this.reportIfGone())) return
    // A window that has just said goodbye takes a moment to exit, and must not be announced again in it.
    if (watched || news.isHeld || !(await this.announce())) await delay(WHILE_WITHOUT_THE_NAME, undefined, { signal })
  }

  /** Resolves once this window has the member's name. */
  async untilItHolds(window: string, signal: AbortSignal): Promise<void> {
    while (this.holder?.window !== window) await once(this.rounds, "news", { signal })
  }

  /** A window that is killed runs no last hook. Returns whether the one that has the name was. */
  async reportIfGone(options?: { isBestEffort: boolean; signal: AbortSignal }): Promise<boolean> {
    const { holder } = this
    const process = holder && parseWindowId(holder.window)
    if (!holder || !process || isStillRunning(process)) return false
    const windows = [{ id: holder.window, isHeadless: false, isNamed: false, whyNoWake: null }]
    const signal = { event: "end" as const, client: holder.client, windows }
    await this.post.hub.call("remoteHook", { signal, reader: uniqueKey() }, options)
    this.holder = null
    return true
  }

  /** Returns whether one of its windows has the name now. */
  private async announce(): Promise<boolean> {
    const { adapter, cwd, location, hub } = this.post
    const windows = this.openWindows()
    const signal = toRemoteSignal({ event: "attach", client: adapter.name, cwd, windows }, location)
    return (await hub.call("remoteHook", { signal, reader: uniqueKey() })).member !== null
  }

  private openWindows(): Window[] {
    return this.post.windows().filter(({ process }) => !process || isStillRunning(process))
  }

  private watchedWindow(): (OpenWindow & Window) | undefined {
    const { holder, post } = this
    if (holder?.client !== post.adapter.name) return undefined
    const window = this.openWindows().find((one) => windowId(one) === holder.window)
    const worktree = placeOf(post.cwd)?.worktree ?? post.location.root
    return window && { ...window, client: holder.client, nativeId: holder.nativeId, cwd: post.cwd, worktree }
  }

  private async sightOf(window: OpenWindow & Window): Promise<WindowStatus> {
    const { adapter } = this.post
    const look = window.isHeadless ? {} : await adapter.inspect?.(window, [])
    const whyNoWake = window.isHeadless ? "it is a headless run" : (adapter.whyNoWake?.(window) ?? null)
    return { ...look, window: windowId(window), whyNoWake, fault: this.fault }
  }

  private async wake(window: OpenWindow, pointer: string): Promise<void> {
    const { adapter } = this.post
    try {
      // The hub's answer may have taken long, and a person may have begun to type meanwhile.
      if ((await adapter.inspect?.(window, []))?.isOffLimits) throw new Error("its window was in use")
      await adapter.wake?.(window, pointer)
    } catch (cause) {
      this.fault = oneLine(errorMessage(cause), 200) || undefined
    }
  }
}
