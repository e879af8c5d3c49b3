import { appendFileSync } from "node:fs"
import type { Fault } from "./faults.js"

// What the harness did and saw. Every time is taken here, when the harness sees the thing, and none is the hub's.

export class Stall {
  readonly causedAt = Date.now()
  /** From when the time to notice counts. */
  clockAt = this.causedAt
  noticedAt?: number
  /** When the lead's model or the human had word of it. */
  toldAt?: number
  /** When the worker took its next step. */
  overAt?: number
  /** When the harness gave up on it, and began to unstick it. */
  givenUpAt?: number
  humanActs = 0
  /** A person has removed its cause, as by signing in. */
  isMended = false

  constructor(
    readonly worker: string,
    readonly fault: Fault,
    readonly task: string,
  ) {}

  /** For a stall that only now holds, as when a client retried by itself until now. */
  restartClock(): void {
    if (this.noticedAt === undefined && this.givenUpAt === undefined) this.clockAt = Date.now()
  }

  notice(): void {
    if (this.givenUpAt === undefined) this.noticedAt ??= Date.now()
  }

  tell(): void {
    this.notice()
    if (this.givenUpAt === undefined) this.toldAt ??= Date.now()
  }
}

export class Ledger {
  readonly stalls: Stall[] = []
  readonly timeline: { at: number; about: string; line: string }[] = []
  readonly began = Date.now()
  humanActs = 0

  /** The timeline goes to `file` as it happens. */
  constructor(private readonly file: string) {}

  stamp(at: number): string {
    return `${((at - this.began) / 1000).toFixed(1).padStart(6)} s`
  }

  /** `about` has the names of the members that it concerns. */
  note(about: string, text: string): void {
    const at = Date.now()
    const line = `${this.stamp(at)}  ${text}`
    this.timeline.push({ at, about, line })
    appendFileSync(this.file, `${line}\n`)
  }

  open(worker: string, fault: Fault, task: string): Stall {
    const stall = new Stall(worker, fault, task)
    this.stalls.push(stall)
    this.note(worker, `CAUSED in ${worker}: ${fault.kind}, ${fault.name}`)
    return stall
  }

  close(stall: Stall): void {
    stall.overAt = Date.now()
    this.note(stall.worker, `${stall.worker} GOES ON`)
  }

  /** The worker's stall, if it has one that is older than `since`. Word of an earlier stall must not count for it. */
  stallOf(worker: string, since = Date.now()): Stall | undefined {
    return this.stalls.find((one) => one.worker === worker && one.overAt === undefined && one.causedAt <= since)
  }
}
