import { stallCheckDue } from "../../../contract/events/stalls.js"
import { isReadOnly, type Operation } from "../../../contract/operation.js"
import { type OperationName, operations } from "../../../contract/operations.js"
import type { Settings } from "../../../contract/settings.js"
import { EarshotError, errorCode, errorMessage, isRetryable, toFailure } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import { validate } from "../../../core/validate.js"
import { HiddenFolders } from "../../guests/hidden-folders.js"
import { findKeyedResult } from "../../store/call-keys.js"
import { isDatabaseFailure } from "../../store/database.js"
import type { ReadTransaction, Transaction } from "../../store/transaction.js"
import { maySeeFolders } from "../../team/access.js"
import type { Call, Context, Handler, PrepareContext, WriteCall } from "../../team/context.js"
import { authenticate, authorize, isSubagent } from "../../team/credentials.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"
import { storeHangUp } from "../../team/last-seen.js"
import { RateLimit } from "../../team/rate-limit.js"
import { isEndedByAnyCall } from "../../team/stall-state.js"
import { PARKED } from "../../team/waits.js"
import { rememberRefusal } from "./lost-refusals.js"
import { type Job, keyedCall, repeatedResult, runOnce, type ValidInput } from "./run-once.js"
import type { TeamRuntime } from "./team-runtime.js"
import { handlers } from "./wiring.js"

// Every call enters the hub here, whatever interface it came by:
//
//   1. Its input is validated, and its handler's `prepare` does any slow work outside the writer.
//   2. In a transaction, `admit` authenticates and authorizes the caller.
//   3. `runOnce` answers a repeated key, or runs the handler. The reactions to its events follow in that transaction.
//   4. If the handler parks the call, it sleeps until it is notified, and then goes back to step 2.

/** Refusals that get no event, since anyone could fill the log with them. */
const UNRECORDED_REFUSALS = new Set(["unauthorized", "rate_limited", "hub_stopping"])

export class Dispatcher implements Gateway {
  private readonly rateLimit = new RateLimit()
  private readonly running = new Set<Promise<unknown>>()
  /** Workers that make calls from inside the hub. They are stopped before the store closes. */
  readonly dependents: { stop(): Promise<void> }[] = []
  private readonly stopping = new AbortController()
  private readonly hiddenFolders: HiddenFolders

  constructor(private readonly team: TeamRuntime) {
    this.hiddenFolders = new HiddenFolders(team.root, team.parts.dir)
  }

  get settings(): Settings {
    return this.team.settings
  }

  get settingsProblem(): string | null {
    return this.team.settingsProblem
  }

  private get isClosing(): boolean {
    return this.stopping.signal.aborted
  }

  get openCalls(): number {
    return this.running.size
  }

  async call(name: OperationName, written: unknown, origin: CallOrigin): Promise<unknown> {
    const began = performance.now()
    const operation: Operation = operations[name]
    const input = validated(operation, written)
    const wait = this.team.waits.begin(input instanceof EarshotError ? 0 : (input.wait ?? 0))
    const handler = handlers[name] as Handler
    const job: Job = {
      name,
      operation,
      handler,
      rawInput: written,
      input,
      origin,
      wait,
      seesFolders: origin.token === null,
    }
    const result = this.serve(job)
    let outcome = "ok"
    this.running.add(result)
    try {
      const answer = await result
      return job.seesFolders ? answer : this.hiddenFolders.inAnswer(answer)
    } catch (err) {
      outcome = toFailure(err).error.code
      breakSequenceIfRetryable(origin, err)
      const error = err instanceof EarshotError ? err : this.internalError(name, err)
      throw job.seesFolders ? error : this.hiddenFolders.inError(error)
    } finally {
      this.running.delete(result)
      this.team.parts.meter?.onCall?.(
        name,
        outcome,
        isRecord(written) && written.wait ? null : performance.now() - began,
      )
    }
  }

  exportTeam(write: (text: string, stopping: AbortSignal) => Promise<void>): Promise<void> {
    const done = this.team.parts.store.export((text) => write(text, this.stopping.signal))
    this.running.add(done)
    return done.finally(() => this.running.delete(done))
  }

  refuseNewCalls(): void {
    this.stopping.abort(hubStopping())
  }

  refuseIfClosing(): void {
    if (this.isClosing) throw hubStopping()
  }

  /** Finishes the calls that are running, and ends those that are blocked. */
  async close(): Promise<void> {
    this.refuseNewCalls()
    await Promise.all([this.team.stop(), ...this.dependents.map((dependent) => dependent.stop())])
    this.team.waits.notifyAll()
    await Promise.allSettled(this.running)
    await this.team.parts.store.close()
  }

  private internalError(operation: OperationName, err: unknown): EarshotError {
    this.team.parts.log.error({ err, operation }, "an operation failed")
    return new EarshotError(
      "internal",
      `${operation} failed inside the hub: ${errorMessage(err)}.`,
      "This is a bug. The hub's log has the details.",
    )
  }

  private async serve(job: Job): Promise<unknown> {
    const { origin, wait } = job
    this.refuseIfOver(origin)
    await this.team.followSettings()
    if (job.handler.prepare) await this.prepare(job)

    const hangUp = () => wait.notify()
    if (!wait.isOver) origin.signal?.addEventListener("abort", hangUp)
    try {
      for (;;) {
        const outcome = job.served ? job.served.outcome : await this.attempt(job)
        if (outcome instanceof EarshotError) throw outcome
        if (outcome !== PARKED) return outcome
        if (!origin.signal?.aborted && !this.isClosing) await wait.sleep((tx) => this.serveIn(tx, job))
        if (!job.served) this.refuseIfOver(origin)
      }
    } finally {
      wait.end()
      origin.signal?.removeEventListener("abort", hangUp)
      const hasHungUp = origin.signal?.aborted && wait.member !== null && !job.handler.skipsPresence
      if (hasHungUp && job.speaker) this.recordHangUp(job.speaker.id)
    }
  }

  private attempt(job: Job): Promise<unknown> {
    if (!isReadOnly(job.operation)) return this.commit(job)
    return this.read(job, (call, input) => job.handler.run(call as WriteCall, input, job.prepared))
  }

  /** Runs a sleeping call in another call's transaction. Unless it gets a result that is committed, it sleeps on. */
  private async serveIn(tx: Transaction, job: Job): Promise<void> {
    if (this.isClosing) return
    const outcome = await tx
      .savepoint(() => this.write(tx, job), { isLazy: job.handler.refusesBeforeWriting })
      .catch((cause) => (isDatabaseFailure(errorCode(cause)) ? Promise.reject(cause) : PARKED))
    if (outcome === PARKED) return
    tx.onEnd.push((error) => {
      // A commit whose connection broke may have succeeded, so the reader must hear of that and repeat its call.
      if (error && errorCode(error) !== "database_unavailable") return
      job.served = { outcome: error ?? outcome }
      job.wait.notify()
    })
  }

  private recordHangUp(member: number): void {
    const { lastSeen, parts, transactions } = this.team
    lastSeen.record(member, parts.clock.now(), { hungUp: true })
    // Only a later hub needs the hang-up stored, and no caller is left to tell of a failure.
    transactions.change((change) => storeHangUp(change, member)).catch(() => {})
  }

  /** In a transaction of its own, since the call may only be reading. The stalled member's next call tries again. */
  private checkStalls(): void {
    this.team.transactions.change(async ({ tx }) => tx.emit(stallCheckDue, {}, {})).catch(() => {})
  }

  private async prepare(job: Job): Promise<void> {
    const { team } = this
    const { store } = team.parts
    const { input, isRepeat } = await this.read(job, async (call, input) => {
      const keyed = keyedCall(job, call, input)
      return { input, isRepeat: keyed !== null && (await findKeyedResult(call.tx, keyed)) !== null }
    })
    if (isRepeat) return

    const context: PrepareContext = {
      store,
      phone: team.parts.phone,
      pollClients: () => team.waker.pollClients(),
      read: (work) => this.read(job, work),
      change: (work) => team.transactions.change(async (change) => work((await this.admit(change, job))[0])),
      mayWait: () => !job.wait.isOver && !job.origin.signal?.aborted && !this.isClosing,
      signal: () => AbortSignal.any([this.stopping.signal, ...(job.origin.signal ? [job.origin.signal] : [])]),
      keepOpenFor: (work) => {
        this.running.add(work)
        void work.finally(() => this.running.delete(work))
      },
      settingsProblem: () => team.settingsProblem,
    }
    job.prepared = await job.handler.prepare?.(context, input)
  }

  private refuseIfOver({ signal }: CallOrigin): void {
    this.refuseIfClosing()
    if (signal?.aborted) throw new EarshotError("wait_over", "the caller has hung up.")
  }

  /** Finds out who is calling, and refuses the call unless that member may make it and its input is valid. */
  private async admit<Tx extends ReadTransaction>(context: Context<Tx>, job: Job): Promise<[Call<Tx>, ValidInput]> {
    const { origin, operation, handler, input, wait } = job
    const { now } = context.tx
    if (origin.sequence?.brokenBy) throw origin.sequence.brokenBy
    const isWaiting = !(input instanceof EarshotError) && Boolean(input.wait)
    const { speaker, token } = await authenticate(context, origin, operation)
    job.speaker = speaker
    if (!job.isCounted && origin.token !== null) this.spend(origin.token, origin, context)
    job.isCounted = true
    if (!handler.skipsPresence) context.lastSeen.record(speaker.id, now)
    if (!handler.skipsPresence && isEndedByAnyCall(speaker.stall)) this.checkStalls()
    // Reading, and waiting again, leave a member as idle as it was.
    if (!handler.skipsPresence && !isReadOnly(operation) && !isWaiting) context.lastSeen.markBusy(speaker.id)

    // The spread comes last, here and elsewhere on a send's path. Node 20 takes 30 times as long to add fields after one.
    const call = {
      speaker,
      via: origin.via,
      isLocal: origin.token === null,
      token,
      isSubagent: isSubagent(context, speaker, origin),
      hubUrl: origin.hubUrl,
      place: origin.callerLocation?.place,
      wait,
      key: undefined,
      ...context,
    }
    job.seesFolders = maySeeFolders(call)
    authorize(call, job.name, operation)
    if (input instanceof EarshotError) throw input
    return [call, input]
  }

  private spend(token: string, origin: CallOrigin, { tx, settings }: Context): void {
    try {
      this.rateLimit.spend(token, tx.now, settings.limits)
    } catch (cause) {
      // At once, since the next call of the same list may run in this very transaction.
      breakSequenceIfRetryable(origin, cause)
      throw cause
    }
  }

  private read<Result>(job: Job, work: (call: Call, input: ValidInput) => Promise<Result>): Promise<Result> {
    return this.team.transactions.read(async (context) => work(...(await this.admit(context, job))))
  }

  /** A refusal that is recorded is returned, not thrown, so that its record is committed. */
  private async write(tx: Transaction, job: Job): Promise<unknown> {
    const { team } = this
    const { handler, origin } = job
    const run = () => team.change(tx, async (change) => runOnce(job, ...(await this.admit(change, job))))
    if (!handler.onRefusal) return run()
    try {
      return await tx.savepoint(run, { isLazy: handler.refusesBeforeWriting })
    } catch (error) {
      const isRefusal = error instanceof EarshotError && !isDatabaseFailure(error.code)
      if (!isRefusal || UNRECORDED_REFUSALS.has(error.code)) throw error
      handler.onRefusal(await team.contextOf(tx), { error, input: job.rawInput, actor: job.speaker, via: origin.via })
      if (job.speaker) await rememberRefusal(tx, job.speaker.id, origin, error)
      return error
    }
  }

  private async commit(job: Job): Promise<unknown> {
    const { sequence = {} } = job.origin
    // A full disk also fails the later calls of a `/v1/calls` list. If they were stored, a repeat of this call would come after it.
    const catchDiskFull = (cause: unknown) => {
      if (errorCode(cause) !== "disk_full") throw cause
      sequence.diskFull ??= cause as EarshotError
      return cause
    }
    // A blocked reader may have been given its mail inside the sender's transaction, and must not take a second page.
    const work = async (tx: Transaction) =>
      job.served ? job.served.outcome : (sequence.diskFull ?? this.write(tx, job))
    const outcome = await this.team.parts.store.write(work, job.handler).catch(catchDiskFull)
    return errorCode(outcome) === "disk_full" ? this.firstResultOr(job, outcome) : outcome
  }

  /** A full disk fails all that share a commit. A repeat among them must not hear that nothing was changed. */
  private firstResultOr(job: Job, cause: unknown): Promise<unknown> {
    return this.read(job, async (call, input) => {
      const keyed = keyedCall(job, call, input)
      const first = keyed && (await findKeyedResult(call.tx, keyed))
      if (!first) throw cause
      return repeatedResult(job, call, input, first.kept)
    })
  }
}

export function hubStopping(): EarshotError {
  return new EarshotError("hub_stopping", "the hub is stopping.", "Try again in a moment.")
}

/** Once a call of a `/v1/calls` list must be sent again, no later one may take effect before it. */
function breakSequenceIfRetryable({ sequence }: CallOrigin, cause: unknown): void {
  if (sequence && cause instanceof EarshotError && isRetryable(cause.code)) sequence.brokenBy ??= cause
}

function validated(operation: Operation, written: unknown): ValidInput | EarshotError {
  if (written instanceof EarshotError) return written
  const result = validate(operation.input, written)
  return "problem" in result ? new EarshotError("invalid_input", result.problem.message) : (result.value as ValidInput)
}
