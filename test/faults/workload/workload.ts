import { setMaxListeners } from "node:events"
import type { Rig } from "../cluster/cluster.js"
import type { Verify } from "../history.js"
import { Random } from "../random.js"
import { rest, until, within } from "../waiting.js"
import type { Connection, Team } from "./connection.js"
import { FATES, followLog, type Mood, readInLoop, readOnce, readPages } from "./reading.js"
import { Crew, LEAVER } from "./scenario-clients.js"
import { playScenarios } from "./scenarios.js"
import { type Action, MIX, Sender, SLEEPER } from "./sending.js"
import { textFor } from "./texts.js"

/** The members of every team at work, from their first call until each promise has had its time to be kept. */
export class Workload {
  private readonly sending = new AbortController()
  private readonly reading = new AbortController()
  private readonly mood: Mood
  private readonly senders: Sender[] = []
  private readonly sendingWork = new Set<Promise<unknown>>()
  private readonly readingWork: Promise<unknown>[] = []

  constructor(
    private readonly rig: Rig,
    private readonly teams: Team[],
    private readonly seed: number,
  ) {
    const nextFate = new Random(seed, "fates").deck(FATES, { eachFirst: true })
    this.mood = { isUnreliable: false, nextFate, stop: this.reading.signal }
    setMaxListeners(0, this.sending.signal, this.reading.signal)
  }

  get accepted(): number {
    return this.teams.reduce((sum, team) => sum + team.accepted, 0)
  }

  /** Each agent gets a sender and several readers that compete for its mail, each on a connection of its own. */
  async connectRivals(): Promise<void> {
    for (const team of this.teams) {
      const human = await this.connectHuman(team)
      for (const [index, name] of Object.keys(team.plan.agents).entries()) {
        const readPagesAs = async (how: "wait" | "pull") => {
          const me = await team.connect(name)
          this.readingWork.push(readPages(me, how, this.mood, this.randomFor(me)))
        }
        await readPagesAs("wait")
        await readPagesAs("pull")
        if (name === SLEEPER || name === LEAVER) continue
        this.addSender(await team.connect(name, index), human)
        if (index % 3 === 0) this.addLoop(await team.connect(name))
        else if (index % 3 === 1) await readPagesAs("wait")
      }
    }
    this.mood.isUnreliable = true
  }

  /** Each agent gets one connection, on which it sends and loops over its inbox. */
  async connectPrograms(): Promise<void> {
    for (const team of this.teams) {
      const human = await this.connectHuman(team)
      const connect = async (name: string, index: number) => {
        const me = await team.connect(name, index + this.teams.indexOf(team))
        this.addLoop(me)
        if (name !== SLEEPER) this.addSender(me, human)
      }
      await Promise.all(Object.keys(team.plan.agents).map(connect))
    }
  }

  /** Each team works through tasks, and has some of its words erased. */
  async startScenarios(): Promise<void> {
    const crews = await Promise.all(this.teams.map((team) => Crew.connect(team, this.reading.signal)))
    this.track(playScenarios(crews, new Random(this.seed, "scenarios"), this.sending.signal))
  }

  /** Every sender sends as fast as the hub takes it, with many calls in flight. Together they do at most `rate` things a second. */
  flood(mix: Partial<Record<Action, number>>, mostInFlight: number, rate: number): void {
    const nextAction = new Random(this.seed, "actions").deck<Action>(mix, { eachFirst: true })
    this.eachSender(async (sender, random) => {
      const actions = Array.from({ length: random.between(1, mostInFlight) }, nextAction)
      const started = actions.map((action) => this.track(sender.do(action)))
      const pause = rest((1000 * actions.length * this.senders.length) / rate, this.sending.signal)
      await Promise.all([pause, ...started.filter((_, index) => actions[index] !== "asked")])
      // Refusals come much faster than receipts.
      if (sender.wasRefused) await rest(100, this.sending.signal)
    })
  }

  /** The first sender does each of these once. After the faults, this makes up for any that they always spoiled. */
  doEach(actions: Action[]): void {
    for (const action of actions) this.track(this.senders[0].do(action))
  }

  /** Every sender does one thing about every `interval` milliseconds, however slow the hubs are. */
  chat(interval: number): void {
    const nextAction = new Random(this.seed, "actions").deck<Action>(MIX)
    this.eachSender(async (sender, random) => {
      const before = random.between(0, interval)
      await rest(before, this.sending.signal)
      if (!this.sending.signal.aborted) this.track(sender.do(nextAction()))
      await rest(interval - before, this.sending.signal)
    })
  }

  /**
   * For when the faults are over. Each step waits for what the hub owes, but no longer than `patience`. The
   * checker then says what is missing.
   */
  async finish(patience: number): Promise<void> {
    this.sending.abort()
    this.mood.isUnreliable = false
    const { incidents } = this.rig
    if (!(await within(Promise.all(this.sendingWork), patience))) incidents.push("the last sends did not end in time")
    const eachTeam = async (step: (team: Team, patience: number) => Promise<boolean>) => {
      const areDone = await Promise.all(this.teams.map((team) => step(team, patience)))
      if (!areDone.every(Boolean)) incidents.push(`the step ${step.name} did not end in time`)
    }

    await eachTeam(outlastDeadlines)
    await eachTeam(emptyInboxes)
    for (const { back } of this.rig.nodes) if (back) back.dropsNotification = () => true
    await eachTeam(wakeEveryone)
    await eachTeam(emptyInboxes)
    await Promise.all(this.teams.map(verifyLog))
    await this.stop(patience)
  }

  async stop(patience: number): Promise<void> {
    this.sending.abort()
    this.reading.abort()
    const closed = this.teams.flatMap(({ connections }) => connections.map(({ client }) => client.close()))
    await within(Promise.all([...closed, ...this.readingWork]), patience)
  }

  private async connectHuman(team: Team): Promise<Connection> {
    const human = await team.connect("human")
    this.readingWork.push(readPages(human, "wait", this.mood, this.randomFor(human)), followLog(human, this.mood))
    return human
  }

  private addSender(me: Connection, human: Connection): void {
    this.senders.push(new Sender(me, human, this.teams, this.randomFor(me, "sends")))
  }

  private addLoop(me: Connection): void {
    this.readingWork.push(readInLoop(me, this.mood, this.randomFor(me)))
  }

  private eachSender(step: (sender: Sender, random: Random) => Promise<void>): void {
    const keepSending = async (sender: Sender, random: Random) => {
      while (!this.sending.signal.aborted) await step(sender, random)
    }
    for (const [index, sender] of this.senders.entries())
      this.track(keepSending(sender, new Random(this.seed, `pace ${index}`)))
  }

  private track(work: Promise<unknown>): Promise<unknown> {
    this.sendingWork.add(work)
    return work.then(() => this.sendingWork.delete(work))
  }

  private randomFor({ team, number }: Connection, purpose = "reads"): Random {
    return new Random(this.seed, `${team.plan.name} ${number} ${purpose}`)
  }
}

function wakefulAgents({ plan }: Team): string[] {
  return Object.keys(plan.agents).filter((name) => name !== SLEEPER)
}

/** Deadlines pass in order, so once one more request has timed out, none should be open. */
function outlastDeadlines(team: Team, patience: number): Promise<boolean> {
  const [asker, to] = wakefulAgents(team)
  const me = team.connectionOf(asker)
  let id: string
  const hasTimedOut = async () => {
    id ??= (await me.send({ to, kind: "request", text: textFor("ignore") })).receipt?.id
    return id && (await me.client.call("show", { id }).catch(() => null))?.request.state === "timed_out"
  }
  return until(hasTimedOut, team.plan.reply + patience, 250)
}

/** Quiet and passive mail wakes nobody, so it has to be fetched. Reading can bring more mail, to anyone. */
function emptyInboxes(team: Team, patience: number): Promise<boolean> {
  const wasEmpty = async (member: string) => {
    const me = team.connectionOf(member)
    if ((await me.client.call("inbox", { limit: 1 }).catch(() => null))?.messages.length === 0) return true
    await Promise.all([readOnce(me, "read"), readOnce(me, "pull")])
    return false
  }
  let emptyRounds = 0
  const staysEmpty = async () => {
    const areEmpty = await Promise.all(["human", ...Object.keys(team.plan.agents)].map(wasEmpty))
    emptyRounds = areEmpty.every(Boolean) ? emptyRounds + 1 : 0
    return emptyRounds === 2
  }
  return until(staysEmpty, team.plan.lease + patience, 100)
}

/** Every reader is blocked by now, and no notification gets through. */
async function wakeEveryone(team: Team, patience: number): Promise<boolean> {
  const since = team.calls.findIndex(({ op, ended }) => op === "take" && ended === undefined)
  const human = team.connectionOf("human")
  const letters = wakefulAgents(team).map((to) => ({ to, kind: "message", text: textFor("read"), mustWake: true }))
  await Promise.all(letters.map((letter) => human.send(letter)))
  const unseen = new Set(letters.map(({ text }) => text))
  const haveAllCome = () => {
    for (const call of team.calls.slice(since))
      if (call.op === "take") for (const { text } of call.got ?? []) unseen.delete(text)
    return unseen.size === 0
  }
  return until(haveAllCome, patience, 250)
}

function verifyLog(team: Team): Promise<Verify> {
  const human = team.connectionOf("human")
  return human.record<Verify>({ op: "verify" }, async () => ({
    problem: (await human.client.call("verify", {})).problem,
  }))
}
