import { graceOf, now } from "../history.js"
import { sleep } from "../waiting.js"
import { requireAccepted, type ScenarioClients } from "./scenario-clients.js"
import { uniqueText } from "./texts.js"
import { Window } from "./window.js"

/** It gives all the work, and reads its mail, but never decides anything. */
export const LEAD = "lead"

/** What the scenarios of one team share. */
export class Stage {
  /** When each member was last given work. */
  private readonly givenAt = new Map<string, number>()

  constructor(
    readonly clients: ScenarioClients,
    readonly stop: AbortSignal,
    /** When the faults ended, or infinity while they go on. */
    private readonly calmSince: () => number,
  ) {}

  /** True once the hub has had more than its grace, with no fault, to act on what happens now. */
  patience(): () => boolean {
    const since = now()
    return () => this.stop.aborted || now() > Math.max(since, this.calmSince()) + graceOf(this.clients.team.plan) + 2000
  }

  /**
   * Waits until the lead has read these words in a notice, so that a hub which says nothing breaks the promise.
   * Meanwhile the `idle` windows take a turn for each wake, and do nothing in it.
   */
  async untilTold(member: string, words = `${member} `, idle: Window[] = []): Promise<void> {
    const [since, giveUp] = [this.givenAt.get(member), this.patience()]
    const isNotice = ({ kind, via, text }) => kind === "flag" && via === "hub" && text.includes(words)
    const isTold = () =>
      this.clients.team.calls.some((call) => call.op === "take" && call.ended > since && call.got?.some(isNotice))
    while (!isTold() && !giveUp()) {
      for (const window of idle) if (await window.wake(() => true)) await window.endTurn()
      await sleep(200, this.stop)
    }
  }

  async give(owner: string): Promise<string> {
    this.givenAt.set(owner, now())
    return requireAccepted(await this.clients.task(LEAD, "add", { title: uniqueText("Title"), owner })).task.id
  }

  async step(member: string, verb: "claim" | "finish", id: string): Promise<void> {
    requireAccepted(
      await this.clients.task(member, verb, { id, ...(verb === "finish" && { result: uniqueText("Result") }) }),
    )
  }

  async ask(from: string, to: string): Promise<string> {
    this.givenAt.set(to, now())
    return (await this.clients.send(from, { to, kind: "request", text: uniqueText("Question") })).receipt.id
  }

  async answer(from: string, to: string, replyTo: string): Promise<void> {
    await this.clients.send(from, { to, kind: "response", replyTo, text: uniqueText("Answer") })
  }

  async open(member: string): Promise<Window> {
    const window = new Window(this.clients, member, this.stop)
    await window.hook("start")
    return window
  }

  /** A window in the middle of a turn, with a task that it has claimed. */
  async atWork(member: string): Promise<{ window: Window; task: string }> {
    const window = await this.open(member)
    const task = await this.give(member)
    await window.wake(this.patience())
    await this.step(member, "claim", task)
    return { window, task }
  }

  /** A person's prompt gets the agent going again, and it finishes its task. */
  async finish({ window, task }: { window: Window; task: string }): Promise<void> {
    await window.hook("prompt")
    await this.step(window.member, "finish", task)
    await window.endTurn()
  }
}
