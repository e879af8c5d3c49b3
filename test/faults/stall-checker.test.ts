import { join } from "node:path"
import { beforeAll, expect, test } from "vitest"
import { CHECKOUT } from "../support/cli.js"
import { check, INVARIANTS } from "./checker/check.js"
import { type Evidence, IndexedRun } from "./checker/evidence.js"
import { stallRun } from "./stall-run.js"

// As checker.test.ts, for the evidence of a run whose workers stall.

let realEvidence: Evidence

beforeAll(async () => {
  const options = { database: "sqlite", dist: join(CHECKOUT, "dist"), seed: 1, duration: 1, faults: 0, deck: {} }
  ;[realEvidence] = (await stallRun(options)).evidence
}, 10 * 60_000)

const A_MINUTE = 60_000

function cloneEvidence() {
  const evidence = structuredClone(realEvidence)
  const { calls, records } = evidence
  const { messages } = new IndexedRun(evidence)
  const noticesOf = (member: string) => messages.filter(({ stalled }) => stalled.includes(member))
  const rowOf = ({ id }) => records.messages.find((row) => row.id === id)
  const sentEventOf = ({ seq }) => records.events.find((event) => event.seq === seq)
  return {
    evidence,
    calls,
    records,
    noticesOf,
    rowOf,
    sentEventOf,
    violations: (promise = "Never stalled") => [...INVARIANTS[promise](new IndexedRun(evidence))],
    /** Lets a minute pass in which nothing happens, from the member's last notice on. Returns when it begins. */
    standStill(member: string): number {
      const { at } = sentEventOf(noticesOf(member).at(-1))
      for (const event of records.events) if (event.at > at) event.at += A_MINUTE
      for (const call of calls) if (call.ended > at) call.ended += A_MINUTE
      return at
    },
    /** Leaves the member out of its notices, and off the humans' list. */
    tellNobodyOf(...members: string[]) {
      const ids = records.members.filter(({ name }) => members.includes(name)).map(({ id }) => id)
      for (const row of members.flatMap(noticesOf).map(rowOf)) {
        const content = JSON.parse(row.content)
        row.content = JSON.stringify({ ...content, parties: content.parties.filter((id) => !ids.includes(id)) })
      }
      records.events = records.events.filter(
        ({ type, data }) => type !== "stall.reported" || !members.includes(JSON.parse(data).member),
      )
    },
  }
}

const lyingWith = (member: string) => expect.stringMatching(`^t\\d+ lay with ${member} for`)

test("the evidence of a real run with stalls has no violations", () => {
  expect(check(realEvidence)).toEqual([])
})

test.each([["stopper"], ["dying"], ["hanging"], ["program"], ["deadlocked", "deadlocked-partner"]])(
  "the task of %s may lie for as long as a notice stands, and not without one",
  (...members) => {
    const run = cloneEvidence()
    run.standStill(members[0])
    expect(run.violations()).not.toContainEqual(lyingWith(members[0]))
    run.tellNobodyOf(...members)
    expect(run.violations()).toContainEqual(lyingWith(members[0]))
  },
)

test("an open request may not lie either", () => {
  const run = cloneEvidence()
  run.standStill("deadlocked")
  run.tellNobodyOf("deadlocked", "deadlocked-partner")
  const asked = run.calls.filter(({ kind, member }) => kind === "request" && member.startsWith("deadlocked"))
  const lying = run.violations().map((what) => what.split(" ")[0])
  expect(asked.filter(({ receipt }) => lying.includes(receipt.id))).not.toEqual([])
})

test("work may lie while a fault lasts, or while what it waits for is worked on", () => {
  const untold = () => {
    const run = cloneEvidence()
    const at = run.standStill("deadlocked")
    run.tellNobodyOf("deadlocked", "deadlocked-partner")
    return { ...run, at }
  }
  const disturbed = untold()
  disturbed.evidence.outages.push({ began: disturbed.at, ended: disturbed.at + A_MINUTE })
  expect(disturbed.violations()).not.toContainEqual(lyingWith("deadlocked"))

  const { calls, at, violations } = untold()
  for (let time = at; time < at + A_MINUTE; time += 5000)
    calls.push({ op: "hook", event: "tool", member: "deadlocked-partner", client: 0, began: time, ended: time })
  expect(violations()).not.toContainEqual(lyingWith("deadlocked"))
})

test("the checker reports a stall that is told twice", () => {
  const { records, noticesOf, rowOf, sentEventOf, calls, evidence, violations } = cloneEvidence()
  const [notice] = noticesOf("hanging")
  const [event, seq] = [sentEventOf(notice), records.head.seq + 1]
  records.messages.push({ ...rowOf(notice), seq, id: "second" })
  records.deliveries.push({ ...records.deliveries.find(({ message }) => message === notice.seq), message: seq })
  records.events.splice(records.events.indexOf(event) + 1, 0, { ...event, seq, message: seq })
  evidence.calls = calls.filter(({ began, ended }) => began > event.at || ended < event.at)
  expect(violations()).toContainEqual(expect.stringContaining("lead was told twice of one stall of hanging's"))
})

test("the checker reports a notice that is never taken back", () => {
  const { noticesOf, rowOf, violations } = cloneEvidence()
  const [notice] = noticesOf("stopper")
  rowOf(notice).withdrawn = 0
  expect(violations()).toEqual([expect.stringContaining(`${notice.id} was never taken back`)])
})

test("the checker reports mail that a dead turn keeps, and mail that comes again for no reason", () => {
  const kept = cloneEvidence()
  kept.records.events = kept.records.events.filter(({ data }) => !data.includes("turn_died"))
  expect(kept.violations("At least once")).toContainEqual(expect.stringContaining("and didn't come again"))

  const again = cloneEvidence()
  for (const call of again.calls) call.lost = undefined
  expect(again.violations("At least once")).toContainEqual(expect.stringContaining("no turn had died with it"))
})
