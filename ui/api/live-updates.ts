import { SECOND } from "../../src/core/duration.js"
import { createStore } from "../lib/store.js"
import { call, connection } from "./client.js"
import { noteArrival, noteSounded, takeUnsounded } from "./pending-alerts.js"
import { refresh } from "./queries.js"
import type { Entry } from "./types.js"

// The page keeps no copy of the team to patch. It waits for the log to move past its cursor, and then fetches what is
// on screen again. So a restart or a sleep needs no special case.
//
// A browser opens six connections to a host at most. So one tab, the leader, waits, and tells the others when to look.

const LONGEST_WAIT = 15 * SECOND
const FOLLOWERS_LOOK_EVERY = 5 * SECOND
const RETRY_EVERY = SECOND
const CALM = 200

/** The hub has been replaced by another release since this page was loaded. */
export const isOutdated = createStore(false)

const otherTabs = new BroadcastChannel("news")
// Locks need https or loopback. Without them each tab is on its own.
let isLeader = !navigator.locks
let round = new AbortController()

function lookNow(): void {
  round.abort()
}

function rest(length: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    setTimeout(resolve, length)
    signal?.addEventListener("abort", () => resolve())
  })
}

type OnEntry = (entry: Entry) => void

function soundAndTellOthers(sound: OnEntry): void {
  const entries = takeUnsounded()
  for (const entry of entries) sound(entry)
  otherTabs.postMessage(entries.map(({ id }) => id))
}

function watchForReasonsToLook(onLeading: () => void): void {
  void navigator.locks?.request("leader", () => {
    isLeader = true
    onLeading()
    lookNow()
    return new Promise(() => {})
  })
  otherTabs.onmessage = ({ data: soundedIds }: MessageEvent<string[]>) => {
    for (const id of soundedIds) noteSounded(id)
    lookNow()
  }
  for (const change of ["online", "offline"]) addEventListener(change, lookNow)
  document.addEventListener("visibilitychange", lookNow)
}

/** Every tab shows a message that has arrived for the person, and one of them sounds it. */
export async function followHub(show: OnEntry, sound: OnEntry): Promise<void> {
  watchForReasonsToLook(() => soundAndTellOthers(sound))
  let after: number | undefined
  let firstRelease: string | undefined
  for (;;) {
    round = new AbortController()
    const { signal } = round
    const wasLive = connection.get() === "live"
    const wait = wasLive && isLeader ? LONGEST_WAIT : undefined
    const news = await call("news", { after, wait }, wait ? signal : undefined).catch(({ code }) => {
      if (code !== "unauthorized" && !signal.aborted) connection.set("offline")
    })
    if (!news) {
      await rest(connection.get() === "signed_out" ? FOLLOWERS_LOOK_EVERY : RETRY_EVERY, signal)
      continue
    }
    const hasMoved = news.cursor !== after
    after = news.cursor
    firstRelease ??= news.release
    isOutdated.set(news.release !== firstRelease)
    connection.set("live")
    for (const entry of news.arrivals.filter(({ withdrawn }) => !withdrawn)) {
      show(entry)
      noteArrival(entry)
    }
    if (hasMoved && isLeader) soundAndTellOthers(sound)
    if (hasMoved || !wasLive) await refresh()
    // A hidden tab's timers are slowed to one a minute, which would hold up its speech.
    if (!document.hidden) await rest(CALM)
    if (!isLeader) await rest(FOLLOWERS_LOOK_EVERY, signal)
  }
}
