import fc from "fast-check"
import { expect, test } from "vitest"
import { PATIENTLY, withCheck } from "../../../test/support/checks.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../../../test/support/properties.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

// Random histories of a lead, two workers in worktrees and a reviewer, with real commits and a real check.

const WORKERS = ["dev", "ira"]
const WEIGHTS = {
  add: 5,
  work: 12,
  check: 6,
  review: 6,
  handOff: 2,
  block: 1,
  unblock: 2,
  cancel: 1,
  accept: 1,
  retire: 0.3,
}
const action = fc.oneof(
  ...Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight: weight * 10 })),
)
/** `choice` picks among the tasks that the action suits. */
const steps = fc.array(fc.record({ action, choice: fc.nat(59) }), { minLength: 40, maxLength: 40 })

async function startPlay() {
  const team = await startWorkTeam("sqlite")
  const { ralph, tess, human } = team
  const { check, worker, main } = await withCheck(team)
  const workers = Object.fromEntries(WORKERS.map((name) => [name, worker(name)]))
  const members = { ...workers, ralph, tess }
  const list = async () => (await human.call("tasks", {})).tasks
  const record = { meantFor: new Map(), accepted: new Set(), mail: [] }
  const hasBug = (commit: string) => main.git("ls-tree", "--name-only", commit, "bug") !== ""
  const isReady = ({ state, waitingFor }) => state === "active" || (state === "open" && waitingFor.length === 0)
  const isUnfinished = ({ finishedAt }) => finishedAt === null
  const isWorkers = (task) => task.owner in workers && task.owner in members
  const present = () => WORKERS.filter((name) => name in members)
  check.hold()

  /** Each action is a test for the tasks that it suits, and what it does to one. */
  const onTask = {
    work: [
      (task) => isWorkers(task) && isReady(task),
      async ({ id, owner }, choice) => {
        const agent = workers[owner]
        await claim(agent, id)
        if (choice % 4 === 0) agent.write("bug")
        else agent.git("rm", "--ignore-unmatch", "bug")
        agent.git("add", "--all")
        record.meantFor.set(agent.commit(`file${record.meantFor.size}`), id)
        if (choice % 5 > 0) await finish(agent, id)
      },
    ],
    review: [
      (task) => task.owner === "tess" && "tess" in members && isReady(task),
      ({ id }, choice) => finish(tess, id, { verdict: choice % 3 ? "needs_iteration" : "approved" }),
    ],
    handOff: [
      (task) => isWorkers(task) && isUnfinished(task) && present().length > 1,
      ({ id, owner }, choice) => {
        const to = WORKERS.find((name) => name !== owner)
        return choice % 2
          ? workers[owner].call("handOffTask", { id, to, text: "Yours." })
          : ralph.call("editTask", { id, owner: to })
      },
    ],
    block: [isUnfinished, ({ id }) => human.call("blockTask", { id, why: "Wait." })],
    unblock: [({ state }) => state === "blocked", ({ id }) => ralph.call("unblockTask", { id })],
    cancel: [isUnfinished, ({ id }) => ralph.call("cancelTask", { id })],
    accept: [
      (task) => isUnfinished(task) && task.result !== null,
      ({ id }) => record.accepted.add(id) && human.call("finishTask", { id }),
    ],
  }
  const onTeam = {
    async add(choice) {
      const after = choice % 3 === 0 ? (await list()).slice(-1).map(({ id }) => id) : []
      const { id } = await team.add("Work", { owner: present()[choice % present().length], after })
      if ("tess" in members) await team.add("Review", { owner: "tess", reviews: id })
    },
    async check() {
      check.release()
      await expect.poll(async () => (await list()).filter(({ state }) => state === "checking"), PATIENTLY).toEqual([])
      check.hold()
    },
    async retire(choice) {
      const name = choice % 2 ? "ira" : "tess"
      if (name in members) await human.call("retire", { name })
      delete members[name]
    },
  }

  /** Returns the waking mail that the step has caused. */
  async function play({ action, choice }) {
    if (action in onTeam) await onTeam[action](choice)
    else {
      const [suits, act] = onTask[action]
      const suited = (await list()).filter(suits)
      if (suited.length > 0) await act(suited[choice % suited.length], choice)
    }
    const mail = []
    for (const [reader, member] of Object.entries(members))
      for (const { id, text, ref } of await member.read()) {
        const { mode } = (await human.show(id)).deliveries.find(({ to }) => to === reader)
        if (mode === "wake") mail.push({ reader, text, task: ref?.value })
      }
    record.mail.push(...mail)
    return mail
  }
  return { ...record, play, list, hasBug, isReady, task: team.task }
}

test("done means checked, a task has its own commits, and no work stops untold", PROPERTY_TEST_OPTIONS, () =>
  assertProperty(3, steps, async (history) => {
    const { play, list, task: show, hasBug, isReady, meantFor, accepted, mail } = await startPlay()
    const wasWoken = (reader, id, words = /./) =>
      mail.some((one) => one.reader === reader && one.task === id && words.test(one.text))
    const leadKnowsOf = (id) => mail.some(({ reader, text }) => reader === "ralph" && text.split(/\W/).includes(id))

    // The last step leaves no check running beside the next history.
    for (const step of [...history, { action: "check", choice: 0 }]) {
      const news = await play(step)
      for (const { reader, text } of step.action === "check" ? news : [])
        if (WORKERS.includes(reader)) expect(text).toMatch(/is active again|is yours/)

      const tasks = await list()
      for (const task of tasks) {
        const { id, owner, state, reviews, revises } = task
        if (isReady(task)) expect(owner ? wasWoken(owner, id) : leadKnowsOf(id), `${id} waits untold`).toBe(true)
        if (state === "blocked") expect(wasWoken("ralph", id, /is blocked/), `${id} is blocked untold`).toBe(true)
        if (state === "active" || state === "checking")
          for (const earlier of task.after) expect(tasks.find((one) => one.id === earlier).finishedAt).not.toBeNull()
        if (state !== "done" || revises === null || reviews !== null) continue
        const rounds = tasks.filter((one) => one.reviews === id)
        expect(rounds.length, `reviews of the revision ${id}`).toBe(wasWoken("ralph", id, /no review yet/) ? 0 : 1)
        for (const round of rounds) expect(["tess", null]).toContain(round.owner)
      }
    }

    for (const { id } of (await list()).filter(({ state, reviews }) => state === "done" && reviews === null)) {
      const { code, check } = await show(id)
      const outcome = accepted.has(id) ? "skipped" : "passed"
      expect(check.attempts.at(-1), id).toMatchObject({ commit: code.head, outcome })
      if (outcome === "passed") expect(hasBug(code.head), id).toBe(false)
      const meant = [...meantFor].flatMap(([hash, task]) => (task === id ? [hash] : []))
      const isUnsure = code.caveats.some((caveat) => /may/.test(caveat))
      if (!isUnsure) expect(code.commits.map(({ hash }) => hash).sort(), id).toEqual(meant.sort())
    }
  }),
)
