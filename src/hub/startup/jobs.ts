import type { Store } from "../store/store.js"

// What this hub is doing for members at the moment, which `up` shows and `down` breaks off.
// Between hubs, the claim on a launch keeps a program from starting twice.

interface Preparation {
  member: number
  controller: AbortController
  done: Promise<unknown>
}

class Jobs {
  private readonly steps = new Map<string, string>()
  private readonly preparations = new Set<Preparation>()
  private readonly queues = new Map<number, Promise<unknown>>()

  progress(): { name: string; step: string }[] {
    return [...this.steps].map(([name, step]) => ({ name, step }))
  }

  setStep(name: string, step: string | null): void {
    if (step === null) this.steps.delete(name)
    else this.steps.set(name, step)
  }

  isPreparing(member: number): boolean {
    return [...this.preparations].some((one) => one.member === member)
  }

  /** Runs the making of a member's worktree, so that it can be cancelled. */
  async prepare<Result>(member: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController()
    const preparation = { member, controller, done: work(controller.signal) }
    this.preparations.add(preparation)
    const result = await preparation.done.finally(() => this.preparations.delete(preparation))
    controller.signal.throwIfAborted()
    return result
  }

  /** Returns whether there were any, once they have ended. */
  async cancelPreparations(member: number, reason: Error): Promise<boolean> {
    const running = [...this.preparations].filter((one) => one.member === member)
    for (const { controller } of running) controller.abort(reason)
    await Promise.allSettled(running.map(({ done }) => done))
    return running.length > 0
  }

  /** Runs one member's starts and stops one at a time. */
  inTurn<Result>(member: number, work: () => Promise<Result>): Promise<Result> {
    const done = (this.queues.get(member) ?? Promise.resolve()).then(work, work)
    this.queues.set(member, done)
    return done
  }
}

const byTeam = new WeakMap<Store, Jobs>()

export function jobsOf(store: Store): Jobs {
  const jobs = byTeam.get(store) ?? new Jobs()
  byTeam.set(store, jobs)
  return jobs
}
