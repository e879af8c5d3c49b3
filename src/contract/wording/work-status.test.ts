import { expect, test } from "vitest"
import { describeWork } from "./work-status.js"

const IDLE = { human: false, state: "idle", stall: null, paused: false, down: false, active: 0, assigned: 0 }
const NO_TASKS = { unowned: 0, checking: 0, blocked: 0, unfinished: 0 }
const working = { state: "working", active: 1 }
const stalled = (cause: string, active = 1) => ({ stall: { cause }, active })

function said(agents: Record<string, object>, tasks = {}, conflicts = []): string {
  const members = Object.entries(agents).map(([name, facts]) => ({ name, ...IDLE, ...facts }))
  const { level, headline, remarks } = describeWork({ members, tasks: { ...NO_TASKS, ...tasks }, conflicts })
  return [level, headline, ...remarks].join(" | ")
}

test("only agents that are at work on a task count as moving it", () => {
  const agents = { ada: working, bob: { ...working, active: 2 }, cy: { state: "working" }, dan: { active: 1 } }
  expect(said({ ...agents, human: { ...working, human: true } }, { blocked: 1, unowned: 2 })).toBe(
    "moving | Work is moving: 2 agents are working on 3 tasks | 1 task is blocked | 1 task has an idle owner | 2 tasks are yet to start",
  )
})

test.for([
  [{}, {}, "The team has no agents yet"],
  [{ ada: {} }, {}, "No task is left to do"],
  [{ ada: { paused: true } }, {}, "The team is paused"],
  [{ ada: { state: "offline" } }, {}, "No agent is running"],
  [{ ada: { state: "working" } }, {}, "ada is busy, with no task active"],
  [{ ada: { assigned: 1 } }, { unfinished: 1 }, "No agent is working on a task | 1 task is yet to start"],
  [{ ada: {} }, { unfinished: 1, checking: 1 }, "No agent is working on a task | 1 task waits for its check"],
])("with nothing under way, %j and %j read as: %s", ([agents, tasks, words]) => {
  expect(said(agents, tasks)).toBe(`quiet | ${words}`)
})

test.for([
  [{ ...working, paused: true }, "is paused"],
  [{ state: "offline", down: true, assigned: 1 }, "is down"],
  [{ state: "offline", active: 1 }, "is offline"],
  [{ state: "resting", active: 1 }, "is resting"],
  [{ state: "waiting", active: 1 }, "waits for an answer"],
  [stalled("dialog"), "waits at a dialog"],
])("an owner with %j holds work up, though others go on", ([sam, words]) => {
  expect(said({ ada: working, sam })).toBe(`held | sam ${words}, and 1 task waits | ada is working on 1 task`)
})

test("a stall leads, and conflicts come before the other holdups", () => {
  const agents = { ira: { paused: true, active: 1 }, sam: stalled("stopped", 2), tess: { paused: true } }
  expect(said(agents, {}, [{}])).toBe(
    "stalled | sam has stopped, and 2 tasks wait | 1 merge conflict | ira is paused | no other task is moving",
  )
  expect(said({ ada: working }, {}, [{}, {}])).toBe(
    "held | Work is moving: ada is working on 1 task | 2 merge conflicts",
  )
})

test("stalls of several causes share the headline, so that it doesn't make light of them", () => {
  const agents = { ada: stalled("stopped"), bob: stalled("api_error", 2), cy: stalled("dialog"), dan: working }
  expect(said(agents)).toBe(
    "stalled | ada and bob have stalled, and 3 tasks wait | cy waits at a dialog | dan is working on 1 task",
  )
})

test("many agents, and long names, are counted", () => {
  const forty = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`w${index}`, stalled("api_error")]))
  expect(said(forty)).toContain("| 40 agents have API errors, and 40 tasks wait |")
  expect(said({ ["x".repeat(64)]: stalled("silent", 0) })).toContain("| 1 agent has gone silent |")
})
