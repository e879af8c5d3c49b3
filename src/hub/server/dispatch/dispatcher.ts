import { isReadOnly, type Operation } from "../../../contract/operation.js"
import { type OperationName, operations } from "../../../contract/operations.js"
import type { Settings } from "../../../contract/settings.js"
import { EarshotError, errorCode, errorMessage, isRetryable, toFailure } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import { validate } from "../../../core/validate.js"
import { HiddenFolders } from "../../guests/hidden-folders.js"
import { claimKey, type KeyedCall, recallCall, rememberCall } from "../../store/call-keys.js"
import { isDatabaseFailure } from "../../store/database.js"
import type { ReadTransaction, Transaction } from "../../store/transaction.js"
import { maySeeFolders, recordAccess } from "../../team/access.js"
import type { Call, Context, Handler, PrepareContext, WriteCall } from "../../team/context.js"
import { authenticate, authorize, isSubagent } from "../../team/credentials.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"
import { storeHangUp, storeLastSeen } from "../../team/last-seen.js"
import { RateLimit } from "../../team/rate-limit.js"
import type { Teammate } from "../../team/teammate.js"
import { PARKED, type Wait } from "../../team/waits.js"
import { refuseIfRefusedBefore, rememberRefusal } from "./lost-refusals.js"
import type { TeamRuntime } from "./team-runtime.js"
import { handlers } from "./wiring.js"

type CheckedInput = { key?: string; wait?: number }

/** One call, from its arrival to its answer. A call that blocks is tried several times. */
interface Job {
  name: OperationName
  operation: Operation
  handler: Handler
  written: unknown
  input: CheckedInput | EarshotError
  origin: CallOrigin
  /** A token sees no folders until it is known to be one that may. */
  caller: { seesFolders: boolean }
  wait: Wait
  speaker?: Teammate
  prepared?: unknown
  /** Set once the call has been run, while it slept, in the transaction that brought its mail. */
  served?: { outcome: unknown }
}

// Anyone could fill the log with these.
const NOT_WORTH_RECORDING = new Set(["unauthorized", "rate_limited", "hub_stopping"])

/** The one way into the hub: who is calling, may they, has this been done before, and then the handler. */
export class Dispatcher implements Gateway {
  private readonly rateLimit = new RateLimit()
  private readonly running = new Set<Promise<unknown>>()
  /** What makes calls from inside the hub. It is stopped before the store closes. */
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
    const caller: Job["caller"] = { seesFolders: origin.token === null }
    const result = this.serve(name, written, origin, caller)
    let outcome = "ok"
    this.running.add(result)
    try {
      const answer = await result
      return caller.seesFolders ? answer : this.hiddenFolders.inAnswer(answer)
    } catch (err) {
      outcome = toFailure(err).error.code
      noteIfPassing(origin, err)
      const error = err instanceof EarshotError ? err : this.internalError(name, err)
      throw caller.seesFolders ? error : this.hiddenFolders.inError(error)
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
    this.stopping.abort()
  }

  refuseIfClosing(): void {
    if (this.isClosing) throw hubStopping()
  }

  /** Finishes what is under way, and sends blocked calls away. */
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

  private async serve(
    name: OperationName,
    written: unknown,
    origin: CallOrigin,
    caller: Job["caller"],
  ): Promise<unknown> {
    const { team } = this
    this.refuseIfOver(origin)
    await team.followSettings()
    const operation: Operation = operations[name]
    const input = checked(operation, written)
    const wait = team.waits.begin(input instanceof EarshotError ? 0 : (input.wait ?? 0))
    const job: Job = { name, operation, handler: handlers[name] as Handler, written, input, origin, caller, wait }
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
      if (hasHungUp && job.speaker) this.noteHangUp(job.speaker.id)
    }
  }

  private attempt(job: Job): Promise<unknown> {
    return isReadOnly(job.operation) ? this.team.parts.store.read((tx) => this.read(tx, job)) : this.commit(job)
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

  private noteHangUp(member: number): void {
    const { lastSeen, parts, transactions } = this.team
    lastSeen.record(member, parts.clock.now(), { hungUp: true })
    // Only a later hub needs it stored, and there is no caller left to tell of a failure.
    transactions.change((change) => storeHangUp(change, member)).catch(() => {})
  }

  private async prepare(job: Job): Promise<void> {
    const { team } = this
    const { store } = team.parts
    const { input, isRepeat } = await store.read(async (tx) => {
      const [call, input] = await this.admit(await team.contextOf(tx), job)
      const keyed = keyedCall(job, call, input)
      return { input, isRepeat: keyed !== null && (await recallCall(tx, keyed)) !== null }
    })
    if (isRepeat) return

    const services: PrepareContext = {
      store,
      pollClients: () => team.waker.pollClients(),
      read: (work) => store.read(async (tx) => work((await this.admit(await team.contextOf(tx), job))[0])),
      change: (work) =>
        store.write((tx) => team.change(tx, async (change) => work((await this.admit(change, job))[0]))),
      mayWait: () => !job.wait.isOver && !job.origin.signal?.aborted && !this.isClosing,
    }
    job.prepared = await job.handler.prepare?.(services, input)
  }

  private refuseIfOver({ signal }: CallOrigin): void {
    this.refuseIfClosing()
    if (signal?.aborted) throw new EarshotError("wait_over", "the caller has hung up.")
  }

  private async admit<Tx extends ReadTransaction>(context: Context<Tx>, job: Job): Promise<[Call<Tx>, CheckedInput]> {
    const { origin, operation, handler, input, wait } = job
    const { now } = context.tx
    if (origin.sequence?.brokenBy) throw origin.sequence.brokenBy
    const isFirstTry = !job.speaker
    const isWaiting = !(input instanceof EarshotError) && Boolean(input.wait)
    const { speaker, token } = await authenticate(context, origin, operation)
    job.speaker = speaker
    if (isFirstTry && origin.token !== null) this.spend(origin.token, origin, context)
    if (!handler.skipsPresence) context.lastSeen.record(speaker.id, now)
    // Looking, and waiting again, leave a member as idle as it was.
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
    job.caller.seesFolders = maySeeFolders(call)
    authorize(call, job.name, operation)
    if (input instanceof EarshotError) throw input
    return [call, input]
  }

  private spend(token: string, origin: CallOrigin, { tx, settings }: Context): void {
    try {
      this.rateLimit.spend(token, tx.now, settings.limits)
    } catch (cause) {
      // At once, since the next call of its list may be in this very transaction.
      noteIfPassing(origin, cause)
      throw cause
    }
  }

  private async read(tx: ReadTransaction, job: Job): Promise<unknown> {
    const [call, input] = await this.admit(await this.team.contextOf(tx), job)
    return job.handler.run(call as WriteCall, input, job.prepared)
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
      if (
        !(error instanceof EarshotError) ||
        isDatabaseFailure(errorCode(error)) ||
        NOT_WORTH_RECORDING.has(error.code)
      )
        throw error
      handler.onRefusal(await team.contextOf(tx), { error, input: job.written, actor: job.speaker, via: origin.via })
      if (job.speaker) await rememberRefusal(tx, job.speaker.id, origin, error)
      return error
    }
  }

  private async commit(job: Job): Promise<unknown> {
    const { sequence = {} } = job.origin
    // The rest of the list fails too. Were it stored and the reply lost, this call would be repeated and come after it.
    const noteIfDiskIsFull = (cause: unknown) => {
      if (errorCode(cause) !== "disk_full") throw cause
      sequence.diskFull ??= cause as EarshotError
      return cause
    }
    // A call whose sleep ended while it was being served is queued all the same, and must not take a second page.
    const work = async (tx: Transaction) =>
      job.served ? job.served.outcome : (sequence.diskFull ?? this.write(tx, job))
    const outcome = await this.team.parts.store.write(work, job.handler).catch(noteIfDiskIsFull)
    return errorCode(outcome) === "disk_full" ? this.firstResultOr(job, outcome) : outcome
  }

  /** A full disk fails all that share a commit. A repeat among them must not hear that nothing was changed. */
  private firstResultOr(job: Job, cause: unknown): Promise<unknown> {
    return this.team.parts.store.read(async (tx) => {
      const [call, input] = await this.admit(await this.team.contextOf(tx), job)
      const first = await firstResult(job, call, input)
      if (!first) throw cause
      return first.output
    })
  }
}

export function hubStopping(): EarshotError {
  return new EarshotError("hub_stopping", "the hub is stopping.", "Try again in a moment.")
}

function noteIfPassing({ sequence }: CallOrigin, cause: unknown): void {
  if (sequence && cause instanceof EarshotError && isRetryable(cause.code)) sequence.brokenBy ??= cause
}

function checked(operation: Operation, written: unknown): CheckedInput | EarshotError {
  if (written instanceof EarshotError) return written
  const result = validate(operation.input, written)
  return "problem" in result
    ? new EarshotError("invalid_input", result.problem.message)
    : (result.value as CheckedInput)
}

/** How long a caller waits is no part of what it asked for. */
function keyedCall({ name, origin }: Job, { speaker }: Call, { key, wait, ...asked }: CheckedInput): KeyedCall | null {
  if (key === undefined) return null
  return { member: speaker.id, key, operation: name, input: asked, listed: origin.sequence?.keys }
}

/** What this key gave before, if it has been used. It only reads. */
async function firstResult(job: Job, call: Call, input: CheckedInput): Promise<{ output: unknown } | null> {
  const keyed = keyedCall(job, call, input)
  const first = keyed && (await recallCall(call.tx, keyed))
  const { restore } = job.handler.repeat ?? {}
  return first && { output: restore ? await restore(call as WriteCall, first.kept, input) : first.kept }
}

/** Runs the handler, unless this key has had its result already. */
async function runOnce(job: Job, call: WriteCall, input: CheckedInput): Promise<unknown> {
  const { handler } = job
  const keyed = keyedCall(job, call, input)
  const { keep = (output: unknown) => output, neverExpires = false, storesKey } = handler.repeat ?? {}

  const first = await firstResult(job, call, input)
  if (first) return first.output

  if (keyed && storesKey) call.key = claimKey(call.tx, keyed)
  const writesBefore = call.tx.writes
  const output = await handler.run(call, input, job.prepared)
  // After the handler, so that a cause that still stands is named.
  if (handler.onRefusal && job.origin.listed?.isRepeat)
    await refuseIfRefusedBefore(call.tx, call.speaker.id, job.origin)
  if (!handler.skipsPresence) await recordAccess(call)
  if (output === PARKED) return output
  const kept = keep(output)
  if (keyed && !storesKey && kept !== undefined) await rememberCall(call.tx, keyed, kept, neverExpires)
  if (call.tx.writes > writesBefore && !handler.skipsPresence) await storeLastSeen(call, call.speaker.id)
  return output
}
