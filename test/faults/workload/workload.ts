import { setMaxListeners } from "node:events"
import type { Cluster } from "../cluster/cluster.js"
import type { Verify } from "../history.js"
import { Random } from "../random.js"
import { finishesWithin, pollUntil, sleep } from "../waiting.js"
import { followLog, READER_BEHAVIOURS, type ReaderControl, readInLoop, readOnce, readPages } from "./reading.js"
import type { RecordingClient, TeamClients } from "./recording-client.js"
import { LEAVER, ScenarioClients } from "./scenario-clients.js"
import { playScenarios } from "./scenarios.js"
import { ACTION_WEIGHTS, type Action, Sender, SLEEPER } from "./sending.js"
import { messageText } from "./texts.js"

/** Drives the senders and readers of every team, from their first call to the final drain. */
export class Workload {
  private readonly sending = new AbortController()
  private readonly reading = new AbortController()
  private readonly control: ReaderControl
  private readonly senders: Sender[] = []
  private readonly sendingWork = new Set<Promise<unknown>>()
  private readonly readingWork: Promise<unknown>[] = []

  constructor(
    private readonly cluster: Cluster,
    private readonly teams: TeamClients[],
    private readonly seed: number,
  ) {
    const nextBehaviour = new Random(seed, "fates").deck(READER_BEHAVIOURS, { eachFirst: true })
    this.control = { isUnreliable: false, nextBehaviour, stop: this.reading.signal }
    setMaxListeners(0, this.sending.signal, this.reading.signal)
  }

  get accepted(): number {
    return this.teams.reduce((sum, team) => sum + team.accepted, 0)
  }

  /** Gives each agent a sender and several readers that compete for its mail, each on its own connection. */
  async connectCompetingReaders(): Promise<void> {
    for (const team of this.teams) {
      const human = await this.connectHuman(team)
      for (const [index, name] of Object.keys(team.plan.agents).entries()) {
        const readPagesAs = async (how: "wait" | "pull") => {
          const me = await team.connect(name)
          this.readingWork.push(readPages(me, how, this.control, this.randomFor(me)))
        }
        await readPagesAs("wait")
        await readPagesAs("pull")
        if (name === SLEEPER || name === LEAVER) continue
        this.addSender(await team.connect(name, index), human)
        if (index % 3 === 0) this.addLoop(await team.connect(name))
        else if (index % 3 === 1) await readPagesAs("wait")
      }
    }
    this.control.isUnreliable = true
  }

  /** Gives each agent one connection, on which it both sends and loops over its inbox. */
  async connectInboxLoops(): Promise<void> {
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

  /** Starts the scenarios for tasks and erasing in every team. */
  async startScenarios(): Promise<void> {
    const allClients = await Promise.all(this.teams.map((team) => ScenarioClients.connect(team, this.reading.signal)))
    this.track(playScenarios(allClients, new Random(this.seed, "scenarios"), this.sending.signal))
  }

  /** Every sender keeps many calls in flight, up to a total of `rate` actions per second. */
  flood(mix: Partial<Record<Action, number>>, maxInFlight: number, rate: number): void {
    const nextAction = new Random(this.seed, "actions").deck<Action>(mix, { eachFirst: true })
    this.eachSender(async (sender, random) => {
      const actions = Array.from({ length: random.between(1, maxInFlight) }, nextAction)
      const started = actions.map((action) => this.track(sender.do(action)))
      const pause = sleep((1000 * actions.length * this.senders.length) / rate, this.sending.signal)
      await Promise.all([pause, ...started.filter((_, index) => actions[index] !== "asked")])
      // Back off, since refusals come much faster than receipts and would swamp the history.
      if (sender.wasRefused) await sleep(100, this.sending.signal)
    })
  }

  /** Runs each action once. Called after the faults, it covers any action that a fault hit every time. */
  runEachOnce(actions: Action[]): void {
    for (const action of actions) this.track(this.senders[0].do(action))
  }

  /** Every sender runs one action about every `interval` milliseconds, however slow the hubs are. */
  sendSteadily(interval: number): void {
    const nextAction = new Random(this.seed, "actions").deck<Action>(ACTION_WEIGHTS)
    this.eachSender(async (sender, random) => {
      const before = random.between(0, interval)
      await sleep(before, this.sending.signal)
      if (!this.sending.signal.aborted) this.track(sender.do(nextAction()))
      await sleep(interval - before, this.sending.signal)
    })
  }

  /**
   * Drains the run once the faults are over. A step that times out is recorded as an incident, and the checker then
   * reports what is missing.
   */
  async finish(timeoutMs: number): Promise<void> {
    this.sending.abort()
    this.control.isUnreliable = false
    const { incidents } = this.cluster
    if (!(await finishesWithin(Promise.all(this.sendingWork), timeoutMs)))
      incidents.push("the last sends did not end in time")
    const eachTeam = async (step: (team: TeamClients, timeoutMs: number) => Promise<boolean>) => {
      const areDone = await Promise.all(this.teams.map((team) => step(team, timeoutMs)))
      if (!areDone.every(Boolean)) incidents.push(`the step ${step.name} did not end in time`)
    }

    await eachTeam(waitOutDeadlines)
    await eachTeam(emptyInboxes)
    for (const { databaseProxy } of this.cluster.nodes)
      if (databaseProxy) databaseProxy.shouldDropNotification = () => true
    await eachTeam(wakeEveryone)
    await eachTeam(emptyInboxes)
    await Promise.all(this.teams.map(verifyLog))
    await this.stop(timeoutMs)
  }

  async stop(timeoutMs: number): Promise<void> {
    this.sending.abort()
    this.reading.abort()
    const closed = this.teams.flatMap(({ connections }) => connections.map(({ client }) => client.close()))
    await finishesWithin(Promise.all([...closed, ...this.readingWork]), timeoutMs)
  }

  private async connectHuman(team: TeamClients): Promise<RecordingClient> {
    const human = await team.connect("human")
    this.readingWork.push(readPages(human, "wait", this.control, this.randomFor(human)), followLog(human, this.control))
    return human
  }

  private addSender(me: RecordingClient, human: RecordingClient): void {
    this.senders.push(new Sender(me, human, this.teams, this.randomFor(me, "sends")))
  }

  private addLoop(me: RecordingClient): void {
    this.readingWork.push(readInLoop(me, this.control, this.randomFor(me)))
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

  private randomFor({ team, number }: RecordingClient, purpose = "reads"): Random {
    return new Random(this.seed, `${team.plan.name} ${number} ${purpose}`)
  }
}

function activeAgents({ plan }: TeamClients): string[] {
  return Object.keys(plan.agents).filter((name) => name !== SLEEPER)
}

/** Deadlines expire in order, so once a new request has timed out, no earlier one should be open. */
function waitOutDeadlines(team: TeamClients, timeoutMs: number): Promise<boolean> {
  const [asker, to] = activeAgents(team)
  const me = team.connectionOf(asker)
  let id: string
  const hasTimedOut = async () => {
    id ??= (await me.send({ to, kind: "request", text: messageText("ignore") })).receipt?.id
    return id && (await me.client.call("show", { id }).catch(() => null))?.request.state === "timed_out"
  }
  return pollUntil(hasTimedOut, team.plan.reply + timeoutMs, 250)
}

/** Quiet and passive mail wakes nobody, so it must be fetched. Reading can cause more mail, hence two empty rounds. */
export function emptyInboxes(team: TeamClients, timeoutMs: number): Promise<boolean> {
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
  return pollUntil(staysEmpty, team.plan.lease + timeoutMs, 100)
}

/** Sends each blocked reader a message while all notifications are dropped. Each message must still arrive. */
async function wakeEveryone(team: TeamClients, timeoutMs: number): Promise<boolean> {
  const since = team.calls.findIndex(({ op, ended }) => op === "take" && ended === undefined)
  const human = team.connectionOf("human")
  const envelopes = activeAgents(team).map((to) => ({ to, kind: "message", text: messageText("read"), mustWake: true }))
  await Promise.all(envelopes.map((envelope) => human.send(envelope)))
  const unseen = new Set(envelopes.map(({ text }) => text))
  const haveAllCome = () => {
    for (const call of team.calls.slice(since))
      if (call.op === "take") for (const { text } of call.got ?? []) unseen.delete(text)
    return unseen.size === 0
  }
  return pollUntil(haveAllCome, timeoutMs, 250)
}

export function verifyLog(team: TeamClients): Promise<Verify> {
  const human = team.connectionOf("human")
  return human.record<Verify>({ op: "verify" }, async () => ({
    problem: (await human.client.call("verify", {})).problem,
  }))
}
