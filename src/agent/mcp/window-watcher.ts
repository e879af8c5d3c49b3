import { EventEmitter, once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import type { Caller, Output } from "../../contract/operations.js"
import type { OpenWindow } from "../../contract/session.js"
import type { Window } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { uniqueKey } from "../../core/ids.js"
import type { Adapter } from "../../shared/clients/adapter.js"
import { inspect, pollDelay, sendWake } from "../../shared/clients/waking.js"
import { placeOf } from "../../shared/local/location.js"
import { hasExited, toRemoteSignal, windowId } from "../hooks/remote-signal.js"

const HEARTBEAT = 30 * SECOND
/** The pause between tries while none of this server's windows has the member's name. */
const RETRY_NAME_AFTER = 5 * SECOND

interface WatcherOptions {
  adapter: Adapter
  cwd: string
  root: string
  hub: Caller
  /** The windows that this MCP server may be running for. */
  windows(): Window[]
}

/** Inspects and wakes a window for a hub on another machine, and tells that hub that it is still open. See waking.ts. */
export class WindowWatcher {
  /** The window that has the member's name, if it belongs to this folder's token. */
  private holder: Output<"remoteWatch">["holder"] = null
  private hasMail = false
  private polls = 0
  private wakeError: string | undefined
  private readonly events = new EventEmitter()

  constructor(private readonly options: WatcherOptions) {}

  /** One exchange with the hub, which blocks while there is nothing to do. */
  async poll(signal: AbortSignal): Promise<void> {
    const { adapter, hub } = this.options
    const watched = this.watchedWindow()
    const sight = watched && { ...(await inspect(adapter, watched)), window: windowId(watched), fault: this.wakeError }
    const wait = this.hasMail ? pollDelay(this.polls++) : HEARTBEAT
    const answer = await hub.call("remoteWatch", { sight, hasMail: this.hasMail, wait }, { signal })
    this.wakeError = undefined
    this.holder = answer.holder
    this.hasMail = answer.hasMail
    this.events.emit("polled")
    if (!answer.hasMail) this.polls = 0

    if (answer.pointer && watched) {
      const window = { ...watched, nativeId: answer.holder?.nativeId ?? null }
      // The hub's answer may have taken long, and a person may have begun to type meanwhile.
      const { isOffLimits } = await inspect(adapter, window)
      this.wakeError = isOffLimits ? "its window was in use" : await sendWake(adapter, window, answer.pointer)
    } else if (!this.watchedWindow() && !(await this.reportIfGone())) {
      // A window whose session has just ended takes a moment to exit, and must not be announced again meanwhile.
      if (watched || answer.isHeld || !(await this.announce())) await delay(RETRY_NAME_AFTER, undefined, { signal })
    }
  }

  /** Resolves once this window has the member's name. */
  async untilHeldBy(window: string, signal: AbortSignal): Promise<void> {
    while (this.holder?.window !== window) await once(this.events, "polled", { signal })
  }

  /** Ends the holder's session if its window was killed, and so ran no last hook. Returns whether it was. */
  async reportIfGone(options?: { isParting: boolean; signal: AbortSignal }): Promise<boolean> {
    const { holder } = this
    if (!holder || !hasExited(holder.window)) return false
    const windows = [{ id: holder.window, isHeadless: false, isNamed: false, whyNoWake: null }]
    const signal = { event: "end" as const, client: holder.client, windows }
    await this.options.hub.call("remoteHook", { signal, reader: uniqueKey() }, options)
    this.holder = null
    return true
  }

  /** Returns whether one of this server's windows has the name now. */
  private async announce(): Promise<boolean> {
    const { adapter, cwd, root, hub } = this.options
    const signal = toRemoteSignal({ event: "attach", client: adapter.name, cwd, windows: this.openWindows() }, root)
    return (await hub.call("remoteHook", { signal, reader: uniqueKey() })).member !== null
  }

  private openWindows(): Window[] {
    return this.options.windows().filter((window) => !hasExited(windowId(window)))
  }

  private watchedWindow(): (OpenWindow & Window) | undefined {
    const { adapter, cwd, root } = this.options
    if (this.holder?.client !== adapter.name) return undefined
    const { window: id, client, nativeId } = this.holder
    const window = this.openWindows().find((one) => windowId(one) === id)
    return window && { ...window, client, nativeId, cwd, worktree: placeOf(cwd)?.worktree ?? root }
  }
}
