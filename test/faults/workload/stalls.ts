import { sleep } from "../waiting.js"
import { LEAD, type Stage } from "./stage.js"

function failing(error: string) {
  return async (stage: Stage, member: string) => {
    const work = await stage.atWork(member)
    await work.window.fail(error)
    await work.window.wake(stage.patience())
    await stage.finish(work)
  }
}

/** Each scenario has a member of its own name, and a partner if it needs one. */
export const STALLS = {
  async stopper(stage, member) {
    const work = await stage.atWork(member)
    await work.window.endTurn()
    await stage.untilTold(member)
    await stage.finish(work)
  },
  overloaded: failing("overloaded"),
  limited: failing("rate_limit"),
  async dying(stage, member) {
    const { window, task } = await stage.atWork(member)
    await window.die()
    await stage.untilTold(member)
    await stage.finish({ window: await stage.open(member), task })
  },
  async hanging(stage, member) {
    const work = await stage.atWork(member)
    await stage.untilTold(member)
    await stage.finish(work)
  },
  async prompting(stage, member) {
    const work = await stage.atWork(member)
    await work.window.hook("dialog")
    await sleep(3000, stage.stop)
    await stage.finish(work)
  },
  async mumbler(stage, member) {
    const window = await stage.open(member)
    const request = await stage.ask(LEAD, member)
    await window.wake(stage.patience())
    await window.endTurn()
    await stage.untilTold(member)
    await sleep(1000, stage.stop)
    await stage.answer(member, LEAD, request)
  },
  /** A program with no hooks, which claims a task and is not heard of again. */
  async program(stage, member) {
    const task = await stage.give(member)
    await stage.step(member, "claim", task)
    await stage.untilTold(member)
    await stage.step(member, "finish", task)
  },
  async deadlocked(stage, member) {
    const pair = [member, partnerOf(member)]
    const works = await Promise.all(pair.map((one) => stage.atWork(one)))
    const requests = await Promise.all(pair.map((one, index) => stage.ask(one, pair[1 - index])))
    const windows = works.map(({ window }) => window)
    await Promise.all(windows.map((window) => window.endTurn()))
    await stage.untilTold(member, `${member} waits for`, windows)
    for (const [index, one] of pair.entries()) await stage.answer(one, pair[1 - index], requests[1 - index])
    await Promise.all(works.map((work) => stage.finish(work)))
  },
  /** No stall: it waits for a partner that is at work. */
  async waiting(stage, member) {
    const [work, partners] = await Promise.all([stage.atWork(member), stage.atWork(partnerOf(member))])
    const request = await stage.ask(member, partnerOf(member))
    await work.window.endTurn()
    for (let tools = 0; tools < 20; tools++) await Promise.all([partners.window.hook("tool"), sleep(200, stage.stop)])
    await stage.answer(partnerOf(member), member, request)
    await Promise.all([stage.finish(work), stage.finish(partners)])
  },
} satisfies Record<string, (stage: Stage, member: string) => Promise<void>>

function partnerOf(member: string): string {
  return `${member}-partner`
}

export const STALLING_AGENTS = [...Object.keys(STALLS), ...["deadlocked", "waiting"].map(partnerOf)]
