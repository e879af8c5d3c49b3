import { EventEmitter, once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import type { Holder, WindowStatus } from "../../contract/operations/remote-sessions.js"
import type { Caller } from "../../contract/operations.js"
import type { OpenWindow } from "../../contract/session.js"
import type { Window } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { uniqueKey } from "../../core/ids.js"
import type { Adapter, Inspection } from "../../shared/clients/adapter.js"
import { inspect, pollDelay, sendWake, whyNoWake } from "../../shared/clients/waking.js"
import { type Poll, pollInterval, WindowPoller } from "../../shared/clients/window-poller.js"
import { placeOf, type TeamLocation } from "../../shared/local/location.js"
import { hasExited, toRemoteSignal, windowId } from "../hooks/remote-signal.js"
import { savedTranscriptPath } from "../hooks/remote-transcript.js"
import { isWorthReporting, toRemotePoll } from "./remote-poll.js"

const HEARTBEAT = 30 * SECOND
/** The pause between tries while none of this server's windows has the member's name. */
const RETRY_NAME_AFTER = 5 * SECOND

interface WatcherOptions {
  adapter: Adapter
  cwd: string
  location: TeamLocation
  hub: Caller
  /** The windows that this MCP server may be running for. */
  windows(): Window[]
}

type WatchedWindow = OpenWindow & Window

/**
 * Does for a hub on another machine what its Waker and its SessionMonitor do for a local window, and tells it that the
 * window is still open. See waking.ts.
 */
export class WindowWatcher {
  /** The window that has the member's name, if it belongs to this folder's token. */
  private holder: Holder | null = null
  /** When the hub last said that the holder's state had changed. */
  private changedAt = 0
  /** What a poll has found, until the hub has it. */
  private news: Poll | undefined
  private readonly poller: WindowPoller
  private hasMail = false
  private polls = 0
  private wakeError: string | undefined
  private readonly events = new EventEmitter()

  constructor(private readonly options: WatcherOptions) {
    this.poller = new WindowPoller(options.adapter)
  }

  /** One exchange with the hub, which blocks while there is nothing to do. */
  async poll(signal: AbortSignal): Promise<void> {
    const { adapter } = this.options
    const watched = this.watchedWindow()
    const answer = await this.exchange(watched, signal)
    if ("news" in answer) {
      this.news = answer.news
      await this.reportIfGone()
      return
    }
    if (answer.holder?.state !== this.holder?.state) this.changedAt = Date.now()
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
    const signal = { event: "end" as const, client: holder.client, windows, wasQuit: false }
    await this.options.hub.call("remoteHook", { signal, reader: uniqueKey() }, options)
    this.holder = null
    return true
  }

  /** Reports on the window and waits for the hub. Gives up that wait if the window has news first, or has gone. */
  private async exchange(watched: WatchedWindow | undefined, stopped: AbortSignal) {
    const { hasMail, holder } = this
    const sight = watched && (await this.statusOf(watched))
    const wait = hasMail ? pollDelay(this.polls++) : HEARTBEAT
    const over = new AbortController()
    const signal = AbortSignal.any([stopped, over.signal])
    const call = this.options.hub.call("remoteWatch", { sight, hasMail, wait }, { signal })
    this.news = undefined
    this.wakeError = undefined
    try {
      // An older hub doesn't say what it believes.
      return await (watched && holder?.state ? Promise.race([call, this.untilNews(watched, holder, signal)]) : call)
    } finally {
      over.abort()
    }
  }

  private async statusOf(window: WatchedWindow): Promise<WindowStatus> {
    const { adapter } = this.options
    // News can come every two seconds, and only a wake needs more than it says.
    const report =
      this.news && !this.hasMail ? { whyNoWake: whyNoWake(adapter, window) } : await inspect(adapter, window)
    const { nativeId, isOffLimits }: Inspection = report
    const status = { window: windowId(window), nativeId, isOffLimits, whyNoWake: report.whyNoWake }
    return { ...toRemotePoll({ ...this.news, ...report }), ...status, knownState: window.state, fault: this.wakeError }
  }

  private async untilNews(
    window: WatchedWindow,
    holder: Holder,
    signal: AbortSignal,
  ): Promise<{ news: Poll | undefined }> {
    const { state, longCall } = holder
    for (;;) {
      await delay(pollInterval(longCall), undefined, { signal })
      if (hasExited(holder.window)) return { news: undefined }
      const facts = { now: Date.now(), isInTurn: state !== "idle", seenAt: this.changedAt, longCall }
      const poll = await this.poller.poll({ ...window, transcript: this.transcriptOf(holder) }, facts)
      if (isWorthReporting(holder, poll)) return { news: poll }
    }
  }

  /** Returns whether one of this server's windows has the name now. */
  private async announce(): Promise<boolean> {
    const { adapter, cwd, location, hub } = this.options
    const signal = toRemoteSignal(
      { event: "attach", client: adapter.name, cwd, windows: this.openWindows() },
      location.root,
    )
    return (await hub.call("remoteHook", { signal, reader: uniqueKey() })).member !== null
  }

  private openWindows(): Window[] {
    return this.options.windows().filter((window) => !hasExited(windowId(window)))
  }

  private watchedWindow(): WatchedWindow | undefined {
    const { adapter, cwd, location } = this.options
    if (this.holder?.client !== adapter.name) return undefined
    const { window: id, client, nativeId, state } = this.holder
    const window = this.openWindows().find((one) => windowId(one) === id)
    const worktree = placeOf(cwd)?.worktree ?? location.root
    return window && { ...window, client, nativeId, state, cwd, worktree, transcript: this.transcriptOf(this.holder) }
  }

  private transcriptOf({ nativeId }: Holder): string | undefined {
    return savedTranscriptPath(this.options.location.dir, nativeId)
  }
}
