import { formatDuration } from "../../core/duration.js"
import { EarshotError, errorCode, errorMessage, withHint } from "../../core/errors.js"
import { isDatabaseFailure } from "../store/database.js"
import { createCaller } from "../team/gateway.js"
import type { TeamServices } from "../team/team-services.js"
import { abandoned, changeTurn, failTurn, finishTurn, renewTurn, turnOf } from "../turns/engine.js"
import { changeHosting, recordTokens } from "./hosting.js"
import { withoutSecrets } from "./secrets.js"
import { type Answer, type Claim, type Driver, type Turn, TurnError } from "./driver.js"

const LONGEST_DETAIL = 1000

/** A turn that this hub has claimed, from its start to the record of its end: its lease, its time limit, its tokens. */
export class RunningTurn {
  private readonly ended = new AbortController()
  private tokens = 0
  private cancelRenewal = () => {}
  private limit: { at: number; cancel(): void } | null = null
  private waits = { count: 0, timeLeft: 0 }
  private isOver = false

  constructor(
    private readonly inside: TeamServices,
    readonly claim: Claim,
  ) {}

  end(reason: TurnError): void {
    this.ended.abort(reason)
  }

  async run(driverFor: () => Promise<Driver>): Promise<void> {
    const { inside, claim } = this
    this.keepLease(inside.clock.now())
    this.limitTo(claim.run.timeout)
    try {
      const driver = await driverFor()
      this.ended.signal.throwIfAborted()
      await this.finish(await driver.take(this.forDriver()))
    } catch (cause) {
      const fault = this.faultOf(cause)
      await inside.change((change) => failTurn(change, claim, fault, this.tokens))
    } finally {
      this.isOver = true
      this.cancelRenewal()
      this.limit?.cancel()
      this.end(new TurnError("unwanted", "the turn is over"))
    }
  }

  private async finish(answer: Answer): Promise<void> {
    const { inside, claim } = this
    try {
      await inside.change((change) => finishTurn(change, claim, withoutSecrets(answer, claim.run), this.tokens))
    } catch (cause) {
      if (!(cause instanceof EarshotError) || isDatabaseFailure(cause.code)) throw cause
      throw new TurnError("answer", `its answer was refused (${cause.code})`, { detail: withHint(cause) })
    }
  }

  private faultOf(cause: unknown): TurnError {
    const { signal } = this.ended
    const own = cause instanceof TurnError ? cause : null
    const outside = signal.aborted ? (signal.reason as TurnError) : null
    const isStopping = errorCode(cause) === "hub_stopping"
    const fault =
      outside ??
      own ??
      new TurnError(isStopping ? "stopping" : "service", "its turn broke off", { detail: errorMessage(cause) })
    // It is cut only now, since half a key would not be recognised.
    const detail = withoutSecrets(fault.more.detail ?? own?.more.detail ?? "", this.claim.run).trim()
    const lastOfIt = detail.length > LONGEST_DETAIL ? `…${detail.slice(-LONGEST_DETAIL)}` : detail
    return new TurnError(fault.kind, fault.message, { ...fault.more, detail: lastOfIt })
  }

  /** A hub that can't renew its lease in time ends the turn, which by then is another hub's to have. */
  private keepLease(renewedAt: number): void {
    const { clock } = this.inside
    const { lease } = this.claim
    const renew = async () => {
      const now = clock.now()
      const isRenewed = await this.change((change) => renewTurn(change, this.claim)).then(
        () => true,
        () => false,
      )
      if (this.isOver) return
      this.cancelRenewal()
      this.keepLease(isRenewed ? now : renewedAt)
    }
    const cancels = [
      clock.at(clock.now() + Math.ceil(lease / 3), renew),
      clock.at(renewedAt + lease, () => this.end(abandoned())),
    ]
    this.cancelRenewal = () => {
      for (const cancel of cancels) cancel()
    }
  }

  private limitTo(length: number): void {
    const { clock } = this.inside
    const why = `it took longer than its timeout of ${formatDuration(this.claim.run.timeout)}`
    const at = clock.now() + length
    if (!this.isOver) this.limit = { at, cancel: clock.at(at, () => this.end(new TurnError("mail", why))) }
  }

  private readonly change: Turn["change"] = (work) =>
    this.inside.change((change) => {
      if (turnOf(change, this.claim)) return work(change)
      this.end(new TurnError("unwanted", "its lease ended"))
      throw this.ended.signal.reason
    })

  private forDriver(): Turn {
    const { inside, claim, change } = this
    const { clock, read, gateway } = inside
    return {
      ...claim,
      signal: this.ended.signal,
      clock,
      caller: createCaller(gateway, { token: null, as: claim.name, via: "mcp", hubUrl: "" }),
      read,
      change,
      remember: (memo) => change((one) => changeHosting(one, claim.member, { memo })),
      noteProgram: (program) => change((one) => changeTurn(one, claim, { program })),
      spend: (tokens) => {
        this.tokens += tokens
        // They are spent, whether or not the turn is still this hub's.
        return inside.change((one) => recordTokens(one, claim.member, tokens))
      },
      untimed: async (work) => {
        const { waits } = this
        if (waits.count++ === 0) waits.timeLeft = (this.limit?.at ?? 0) - clock.now()
        this.limit?.cancel()
        try {
          return await work()
        } finally {
          if (--waits.count === 0) this.limitTo(waits.timeLeft)
        }
      },
    }
  }
}
