import { formatDuration } from "../../core/duration.js"
import { errorCode, errorMessage } from "../../core/errors.js"
import { createCaller } from "../team/gateway.js"
import type { TeamServices } from "../team/team-services.js"
import { pendingAnswer } from "../turns/answers.js"
import { failTurn, findOpenTurn, finishTurn, processGone, renewTurn, updateOpenTurn } from "../turns/engine.js"
import { TurnError } from "../turns/turn-error.js"
import { addHostedTokens } from "../usage/spans.js"
import type { Claim, Driver, HostedTurn } from "./driver.js"
import { recordTokens, updateHosting } from "./hosting.js"
import { redactSecrets } from "./secrets.js"

/** Runs one turn on a driver and reports its end to the engine. Meanwhile it keeps the lease and the timeout. */
export class RunningTurn {
  private readonly ended = new AbortController()
  private readonly alarms = new Map<string, () => void>()
  private tokens = 0
  private timeoutAt = 0
  private readonly untimed = { count: 0, timeLeft: 0 }
  private isOver = false

  constructor(
    private readonly services: TeamServices,
    readonly claim: Claim,
  ) {}

  abort(reason: TurnError): void {
    this.ended.abort(reason)
  }

  async run(loadDriver: () => Promise<Driver>): Promise<void> {
    const { services, claim } = this
    this.keepLease(services.clock.now())
    this.startTimeout(claim.run.timeout)
    try {
      const driver = await loadDriver()
      this.ended.signal.throwIfAborted()
      const answer = redactSecrets(await driver.answer(this.forDriver()), claim.run)
      await services.change((change) => finishTurn(change, claim, answer, this.tokens))
    } catch (cause) {
      const error = this.toTurnError(cause)
      await services.change((change) => failTurn(change, claim, error, this.tokens))
    } finally {
      this.isOver = true
      for (const cancel of this.alarms.values()) cancel()
      this.abort(new TurnError("unwanted", "the turn is over"))
    }
  }

  /** The reason for an abort goes before whatever error the abort caused in the driver. */
  private toTurnError(cause: unknown): TurnError {
    const thrown = cause instanceof TurnError ? cause : undefined
    const fallbackKind = errorCode(cause) === "hub_stopping" ? "stopping" : "service"
    const { kind, message, more }: TurnError =
      this.ended.signal.reason ??
      thrown ??
      new TurnError(fallbackKind, "its turn broke off", { detail: errorMessage(cause) })
    const detail = redactSecrets(more.detail ?? thrown?.more.detail, this.claim.run)
    return new TurnError(kind, message, { ...more, detail })
  }

  /** A hub that can't renew the lease in time aborts the turn, since another hub may begin it again by then. */
  private keepLease(renewedAt: number): void {
    const { clock } = this.services
    const { lease } = this.claim
    this.setAlarm("expiry", renewedAt + lease, () => this.abort(processGone(true)))
    this.setAlarm("renewal", clock.now() + Math.ceil(lease / 3), () => {
      const now = clock.now()
      return this.change((change) => renewTurn(change, this.claim)).then(
        () => this.keepLease(now),
        () => this.keepLease(renewedAt),
      )
    })
  }

  private startTimeout(timeLeft: number): void {
    const why = `it took longer than its timeout of ${formatDuration(this.claim.run.timeout)}`
    this.timeoutAt = this.services.clock.now() + timeLeft
    this.setAlarm("timeout", this.timeoutAt, () => this.abort(new TurnError("mail", why)))
  }

  private setAlarm(name: "expiry" | "renewal" | "timeout", time: number, ring: () => Promise<void> | void): void {
    this.alarms.get(name)?.()
    if (!this.isOver) this.alarms.set(name, this.services.clock.at(time, ring))
  }

  private readonly change: HostedTurn["change"] = (work) =>
    this.services.change((change) => {
      if (findOpenTurn(change, this.claim)) return work(change)
      this.abort(new TurnError("unwanted", "its lease ended"))
      throw this.ended.signal.reason
    })

  private forDriver(): HostedTurn {
    const { services, claim, change, untimed } = this
    const { clock, read, gateway, root, dir } = services
    return {
      ...claim,
      root,
      dir,
      clock,
      read,
      change,
      signal: this.ended.signal,
      caller: createCaller(gateway, { token: null, as: claim.name, via: "mcp", hubUrl: "" }),
      saveMemo: (memo) => change((context) => updateHosting(context, claim.member, { memo })),
      recordProgram: (program) =>
        change((context) => updateOpenTurn(context, claim, ({ host }) => ({ host: host && { ...host, program } }))),
      isAnswerDue: () =>
        read(async (context) => (await pendingAnswer(context, context.roster.get(claim.member)))?.isDue ?? false),
      spend: (tokens, reported) => {
        this.tokens += tokens
        // The tokens are spent, whether or not the turn is still this hub's.
        return services.change(async (context) => {
          await addHostedTokens(context, claim.member, reported)
          return recordTokens(context, claim.member, tokens)
        })
      },
      untimed: async (work) => {
        if (untimed.count++ === 0) untimed.timeLeft = this.timeoutAt - clock.now()
        this.alarms.get("timeout")?.()
        try {
          return await work()
        } finally {
          if (--untimed.count === 0) this.startTimeout(untimed.timeLeft)
        }
      },
    }
  }
}
