import { expect, test } from "vitest"
import { threadOnScreen } from "./codex-threads.js"

const OPENED_AT = Date.parse("2030-01-07T09:00:00Z")

/** A thread that was made this many seconds after the window opened. */
function thread(seconds: number, rest = {}) {
  const time = (OPENED_AT + seconds * 1000).toString(16).padStart(12, "0")
  return { id: `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-000000000000`, cwd: "/shop", state: "idle", ...rest }
}

function onScreen(
  threads,
  { own = null, others = [], windowsHere = 1 + others.length, argv = ["codex"], age = 10, latest = undefined } = {},
) {
  const sessionOf = (shown) => ({ client: "codex", cwd: "/shop", nativeId: shown?.id ?? null })
  const facts = { session: sessionOf(own), argv, others: others.map(sessionOf), windowsHere, latest: latest?.id }
  return threadOnScreen(threads, { ...facts, openedAt: OPENED_AT, now: OPENED_AT + age * 1000 })
}

test("a window with no prompt yet shows the one thread that was made with it", () => {
  const made = thread(1)
  const threads = [thread(-30), made, thread(2, { cwd: "/elsewhere" })]
  expect(onScreen(threads)).toEqual({ nativeId: made.id, state: "idle" })
})

test("a thread that a closed window left behind is not taken for a new window's", () => {
  expect(onScreen([thread(-30)])).toEqual({ isOffLimits: true })
})

test("a thread that another session has is not taken", () => {
  const theirs = thread(1)
  expect(onScreen([theirs], { others: [theirs] })).toEqual({ isOffLimits: true })
})

test("of two windows with no prompt yet, the earlier gets the earlier thread", () => {
  const [first, second] = [thread(1), thread(9)]
  expect(onScreen([second, first], { others: [null] }).nativeId).toBe(first.id)
})

test("with more new threads than windows, nothing is woken", () => {
  expect(onScreen([thread(1), thread(9)])).toEqual({ isOffLimits: true })
})

test("a window that resumes by id, or the last conversation, shows that thread", () => {
  const [old, recent] = [thread(-3600, { updatedAt: 2 }), thread(-30, { updatedAt: 1 })]
  expect(onScreen([old, recent], { argv: ["codex", "resume", recent.id] }).nativeId).toBe(recent.id)
  expect(onScreen([recent, old], { argv: ["codex", "resume", "--last"] }).nativeId).toBe(old.id)
})

test("while the last conversation is being loaded again, one that was cleared is not taken for it", () => {
  const [cleared, latest] = [thread(-30, { updatedAt: 1 }), thread(-20, { updatedAt: 2 })]
  const argv = ["codex", "resume", "--last"]
  expect(onScreen([cleared], { argv, latest })).toEqual({ isOffLimits: true })
  expect(onScreen([cleared, latest], { argv, latest }).nativeId).toBe(latest.id)
})

test("a window that resumed over a minute ago keeps its thread when another conversation has become the last", () => {
  const [resumed, latest] = [thread(-30), thread(100)]
  expect(onScreen([resumed], { argv: ["codex", "resume", "--last"], latest, age: 300 }).nativeId).toBe(resumed.id)
})

test("a window that resumes from the list shows the one older thread that is still loaded after a minute", () => {
  const [argv, old] = [["codex", "resume"], thread(-3600)]
  expect(onScreen([old], { argv })).toEqual({ isOffLimits: true })
  expect(onScreen([old], { argv, age: 70 }).nativeId).toBe(old.id)
  expect(onScreen([old, thread(-30)], { argv, age: 70 })).toEqual({ isOffLimits: true })
})

test("a known thread gives its state", () => {
  const own = thread(1, { state: "waiting" })
  expect(onScreen([thread(-30), own], { own })).toEqual({ state: "waiting", isOffLimits: false })
})

test("after a clear, nothing is woken until the old thread has been unloaded, and then the new one is", () => {
  const [cleared, next] = [thread(1), thread(60)]
  expect(onScreen([cleared, next], { own: cleared }).isOffLimits).toBe(true)
  expect(onScreen([next], { own: cleared })).toEqual({ nativeId: next.id, state: "idle" })
})

test("a newer thread that a second window accounts for is not taken for a clear", () => {
  const own = thread(1)
  expect(onScreen([own, thread(60)], { own, windowsHere: 2 }).isOffLimits).toBe(false)
})

test("a known thread that has been unloaded is not woken", () => {
  expect(onScreen([], { own: thread(1) })).toEqual({ isOffLimits: true })
})
