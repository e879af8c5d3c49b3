import { SECOND } from "../../src/core/duration.js"
import { createStore } from "../lib/store.js"
import { call, connectionStore } from "./client.js"
import { addPendingAlert, markAlerted, takePendingAlerts } from "./pending-alerts.js"
import { refetchAll } from "./queries.js"
import type { Entry } from "./types.js"

// Live updates work by invalidation. The page keeps no model of the team to patch: it long-polls `news` until the event
// log moves past its cursor, and then refetches every query that is on screen. Catching up after a restart or a suspend
// is therefore the same as any other update.
//
// A browser opens at most six connections to a host, so only one tab long-polls. That tab, the leader, holds a Web Lock
// and broadcasts after every change, which makes the other tabs poll at once. They also poll on a slow timer, in case
// the leader is frozen. When the leader closes, the browser gives the lock to the next tab.

const LONG_POLL_WAIT = 15 * SECOND
const FOLLOWER_POLL_INTERVAL = 5 * SECOND
const RETRY_DELAY = SECOND
const THROTTLE = 200

/** True once the hub runs a different release than it did when this page loaded. */
export const outdatedStore = createStore(false)

const otherTabs = new BroadcastChannel("news")
// Web Locks need https or loopback. Without them, every tab is its own leader.
let isLeader = !navigator.locks
let currentPoll = new AbortController()

function pollNow(): void {
  currentPoll.abort()
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    setTimeout(resolve, ms)
    signal?.addEventListener("abort", () => resolve())
  })
}

type EntryHandler = (entry: Entry) => void

function alertAndBroadcast(onAlert: EntryHandler): void {
  const entries = takePendingAlerts()
  for (const entry of entries) onAlert(entry)
  otherTabs.postMessage(entries.map(({ id }) => id))
}

function addPollTriggers(onElected: () => void): void {
  void navigator.locks?.request("leader", () => {
    isLeader = true
    onElected()
    pollNow()
    return new Promise(() => {})
  })
  otherTabs.onmessage = ({ data: alertedIds }: MessageEvent<string[]>) => {
    for (const id of alertedIds) markAlerted(id)
    pollNow()
  }
  for (const type of ["online", "offline"]) addEventListener(type, pollNow)
  document.addEventListener("visibilitychange", pollNow)
}

/** Polls until the tab closes. For each new message to the user, every tab calls `onArrival`, and one tab calls `onAlert`. */
export async function startLiveUpdates(onArrival: EntryHandler, onAlert: EntryHandler): Promise<void> {
  addPollTriggers(() => alertAndBroadcast(onAlert))
  let after: number | undefined
  let firstRelease: string | undefined
  for (;;) {
    currentPoll = new AbortController()
    const { signal } = currentPoll
    const wasLive = connectionStore.get() === "live"
    const wait = wasLive && isLeader ? LONG_POLL_WAIT : undefined
    const news = await call("news", { after, wait }, wait ? signal : undefined).catch(({ code }) => {
      if (code !== "unauthorized" && !signal.aborted) connectionStore.set("offline")
    })
    if (!news) {
      await sleep(connectionStore.get() === "signed_out" ? FOLLOWER_POLL_INTERVAL : RETRY_DELAY, signal)
      continue
    }
    const hasChanged = news.cursor !== after
    after = news.cursor
    firstRelease ??= news.release
    outdatedStore.set(news.release !== firstRelease)
    connectionStore.set("live")
    for (const entry of news.arrivals.filter(({ withdrawn }) => !withdrawn)) {
      onArrival(entry)
      addPendingAlert(entry)
    }
    if (hasChanged && isLeader) alertAndBroadcast(onAlert)
    if (hasChanged || !wasLive) await refetchAll()
    // A hidden tab's timers may fire only once a minute, so throttling there would delay speech.
    if (!document.hidden) await sleep(THROTTLE)
    if (!isLeader) await sleep(FOLLOWER_POLL_INTERVAL, signal)
  }
}
