import type { Store } from "../store/store.js"

// What this hub is doing for members at the moment. Two calls of `up` share one set-up, and `down` breaks it off.
// Between hubs, the claim on a launch keeps a program from starting twice.

interface Preparation {
  controller: AbortController
  done: Promise<Prepared>
}

export interface Prepared {
  folder: string
  notes: string[]
}

export class Jobs {
  private readonly steps = new Map<string, string>()
  private readonly preparations = new Map<number, Preparation>()
  private readonly queues = new Map<number, Promise<unknown>>()

  progress(): { name: string; step: string }[] {
    return [...this.steps].map(([name, step]) => ({ name, step }))
  }

  setStep(name: string, step: string | null): void {
    if (step === null) this.steps.delete(name)
    else this.steps.set(name, step)
  }

  isPreparing(member: number): boolean {
    return this.preparations.has(member)
  }

  /** Joins the member's preparation if one is under way. */
  prepare(member: number, work: (signal: AbortSignal) => Promise<Prepared>): Promise<Prepared> {
    const known = this.preparations.get(member)
    if (known) return known.done
    const controller = new AbortController()
    const done = work(controller.signal)
      .then((prepared) => (controller.signal.aborted ? Promise.reject(controller.signal.reason) : prepared))
      .finally(() => this.preparations.delete(member))
    this.preparations.set(member, { controller, done })
    return done
  }

  /** Returns whether there was a preparation, once it has ended. */
  async cancelPreparation(member: number, reason: Error): Promise<boolean> {
    const known = this.preparations.get(member)
    known?.controller.abort(reason)
    await known?.done.catch(() => {})
    return known !== undefined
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
