import { expect } from "vitest"
import { startStallTeam } from "./stalls.js"

// A lead and two workers whose windows take any steps in any order, for property tests. A step that makes no sense in
// the state that it meets does nothing.

export const AGENTS = ["lena", "ada", "bob"]

const SETTINGS = `
character: false
timing: { nudge: 5s, silent: 20s, offline: 10s, reply: 1d }
`
/** In steps of five seconds. Being quiet for longer than `timing.silent` and twice `timing.nudge` is being at rest. */
const [QUIET_ROUNDS, MAX_ROUNDS] = [8, 400]

type Play = Awaited<ReturnType<typeof startPlay>>
export type Outcome = Awaited<ReturnType<Play["outcome"]>>

interface Step {
  step: string
  who: string
  other: string
  /** Chooses among the tasks, requests or variants that there are. */
  pick: number
}

const choose = <Item>(items: Item[], pick: number) => items[pick % items.length]

/** Changes a task as `who`, who may well be refused. */
const onTask =
  (operation: string, input = {}) =>
  async (play: Play, { who, pick }: Step) => {
    const task = choose(await play.tasks(), pick)
    if (task) await play.act(who, (agent) => agent.call(operation, { id: task.id, ...input }))
  }

export const STEPS: Record<string, (play: Play, step: Step) => Promise<unknown>> = {
  async startWork(play, { who, other }) {
    const task = await play.act(other, (giver) => giver.call("addTask", { title: "Work", owner: who }))
    if (task) await play.act(who, (agent) => agent.call("claimTask", { id: task.id }))
  },
  async assign(play, { who, other, pick }) {
    const after = (await play.tasks()).slice(pick, pick + 1).map(({ id }) => id)
    await play.act(other, (giver) => giver.call("addTask", { title: "Later", owner: who, after }))
  },
  offer: (play, { other }) => play.act(other, (giver) => giver.call("addTask", { title: "For anyone" })),
  claim: onTask("claimTask"),
  finish: onTask("finishTask", { result: "Done." }),
  block: onTask("blockTask", { why: "No key" }),
  cancel: onTask("cancelTask"),
  ask: (play, { who, other }) => play.ask(who, other),
  async answer(play, { pick }) {
    const request = choose(await play.openRequests(), pick)
    if (request) await play.act(request.to, (reader) => reader.reply(request.id, "Use the old schema."))
  },

  work: (play, { who }) => play.signal(who, "tool", "working"),
  stop: (play, { who, pick }) => play.stop(who, { hasBackgroundJob: pick === 5 }),
  interrupt: (play, { who }) => play.signal(who, "halt", "idle"),
  fail: (play, { who, pick }) => {
    const errors = [{ error: "server_error" }, { error: "rate_limit" }, { error: "billing", errorKind: "account" }]
    return play.signal(who, "halt", "idle", choose(errors, pick))
  },
  retry: (play, { who }) => play.signal(who, "retrying", "working", { error: "rate_limit" }),
  dialog: (play, { who }) => play.signal(who, "dialog", "working"),
  end: (play, { who, pick }) => play.end(who, { isKilled: pick % 2 === 0 }),
  reopen: (play, { who }) => play.reopen(who),

  pause: (play, { who, pick }) => play.team.human.call(pick % 2 === 0 ? "resume" : "pause", { name: who }),
  wait: (play, { pick }) => play.team.advance(choose(["1s", "2s", "3s", "6s", "11s", "25s"], pick)),
  restartHub: (play) => play.team.restart(),
}

export async function startPlay() {
  const team = await startStallTeam("sqlite", SETTINGS)
  const windows = { lena: team.lead, ada: await team.open("ada"), bob: await team.open("bob") }
  const states: Record<string, "idle" | "working" | "closed"> = { lena: "idle", ada: "idle", bob: "idle" }
  const requests: { id: string; from: string; to: string }[] = []
  let turns = 0

  /** Begins a turn if there is mail to wake the agent. */
  async function wake(name: string): Promise<boolean> {
    if (states[name] !== "idle") return false
    const { isStale } = await windows[name].hook("prompt", { isWake: true })
    if (!isStale) states[name] = "working"
    return !isStale
  }

  /** With no mail, a person and the client take turns at prompting. False if the window is closed. */
  async function enterTurn(name: string): Promise<boolean> {
    if (states[name] === "closed") return false
    if (states[name] === "idle" && !(await wake(name)))
      await windows[name].hook("prompt", { isAutomatic: turns++ % 2 === 0 })
    states[name] = "working"
    return true
  }

  const play = {
    team,
    take: (step: Step) => STEPS[step.step](play, step),
    tasks: async () =>
      (await team.human.call("tasks", {})).tasks.filter(({ state }) => ["open", "active", "blocked"].includes(state)),
    countMessages: async () => (await team.sql("select count(*) as count from messages"))[0].count,

    async act(name: string, call) {
      if (name !== "human" && !(await enterTurn(name))) return null
      return call(team.as(name)).catch((error) => {
        expect(["conflict", "forbidden", "invalid"], error.message).toContain(error.code)
        return null
      })
    },
    async ask(from: string, to: string) {
      const receipt =
        from !== to && (await play.act(from, (asker) => asker.request(to, `Question ${requests.length}?`)))
      if (receipt) requests.push({ id: receipt.id, from, to })
    },
    async openRequests() {
      const states = await Promise.all(requests.map(({ id }) => team.human.requestState(id)))
      return requests.filter((_, index) => states[index] === "open")
    },

    async signal(name: string, event: string, state: "idle" | "working", rest = {}) {
      if (!(await enterTurn(name))) return
      await windows[name].hook(event, rest)
      states[name] = state
    },
    /** Ends the turn, whatever the stop hook says. */
    async stop(name: string, { hasBackgroundJob = false } = {}) {
      if (!(await enterTurn(name))) return
      while (await windows[name].told("stop", { lastText: "That is all.", hasBackgroundJob }));
      states[name] = "idle"
    },
    async end(name: string, { isKilled = true } = {}) {
      if (states[name] === "closed") return
      if (!isKilled) await windows[name].hook("end", { wasQuit: true })
      await windows[name].kill()
      states[name] = "closed"
    },
    async reopen(name: string) {
      if (states[name] !== "closed") return
      windows[name] = await team.open(name)
      states[name] = "idle"
    },

    /** Lets time pass until nothing happens any more. An agent in a turn hangs, and one that is woken only stops. */
    async settle() {
      for (let round = 0, quiet = 0; quiet < QUIET_ROUNDS; round++) {
        expect(round, "rounds with no end of mail").toBeLessThan(MAX_ROUNDS)
        const sent = await play.countMessages()
        await team.advance("5s")
        const rows = await team.sql("select name, stall from members")
        const isTryAhead = rows.some(({ stall }) => JSON.parse(stall ?? "{}").until)
        let hasWoken = false
        for (const name of await play.beingWoken()) {
          if (!(await wake(name))) continue
          await play.stop(name)
          hasWoken = true
        }
        quiet = hasWoken || isTryAhead || (await play.countMessages()) !== sent ? 0 : quiet + 1
      }
    },
    /** Read from inside the hub, since a call of an agent's would be a sign of life. */
    beingWoken: () =>
      team.hub.runtime.transactions.read(async ({ sessions, roster }) =>
        sessions.all.filter(({ wake }) => wake).map(({ member }) => roster.get(member).name),
      ),

    async outcome() {
      const { members, pending } = await team.human.call("status", {})
      const [tasks, open] = [await play.tasks(), await play.openRequests()]
      return { members, pending, tasks, requests: open }
    },
    async endAllWork() {
      await team.human.call("resume", {})
      for (const { id } of (await play.tasks()).reverse()) await team.human.call("cancelTask", { id })
      for (const { id, from } of await play.openRequests()) await team.as(from).withdraw(id)
      for (const name of AGENTS) await play.reopen(name).then(() => play.stop(name))
      await team.advance("2s")
    },
    /** The notices of stalls that have not been taken back. */
    standingNotices: () => team.sql("select id from messages where withdrawn = 0 and content like '%What helps:%'"),
    async close() {
      for (const name of AGENTS) await play.end(name)
    },
  }
  return play
}
