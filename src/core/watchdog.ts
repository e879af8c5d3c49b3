import { SECOND } from "./duration.js"
import { EarshotError } from "./errors.js"

// A frozen hub keeps its connections open, and a busy one may take minutes to answer. To tell them apart, the hub is
// probed while an answer is outstanding, and only time without a good probe counts against the limit.
//
// That time is counted in ticks, not read from a clock, so a caller that was itself suspended doesn't blame the hub.

export const DEFAULT_HUB_TIMEOUT = 12 * SECOND

const TICKS_IN_LIMIT = 12
const TICKS_BETWEEN_PROBES = 4
const TICKS_BEFORE_FAILOVER = 4
/** How long a probe is given at least. Then another is sent, in case the first went down a dead connection. */
const TICKS_FOR_A_PROBE = 2
const LAST_CHANCE = TICKS_IN_LIMIT - TICKS_FOR_A_PROBE

/** The hub has stopped answering. `refusal` is set if its last probe said that it isn't ready. */
export class HubSilence extends Error {
  constructor(readonly refusal?: EarshotError) {
    super("the hub has stopped answering")
  }
}

export interface WatchedRequest<Result> {
  send(signal: AbortSignal): Promise<Result>
  /** Resolves if the hub is ready. A rejection fails the try with that error. */
  probe(signal: AbortSignal): Promise<void>
  signal?: AbortSignal
  /** Another hub could be tried, so this one is given up sooner. */
  canFailOver?: boolean
}

/** Limits how long a hub may stay silent during one call, over all its tries. */
export class Watchdog {
  private silentTicks: number
  private refusal: EarshotError | undefined

  /** A hub that `wasJustSilent` gets one probe, not the whole limit again. */
  constructor(
    private readonly limit: number,
    wasJustSilent = false,
  ) {
    this.silentTicks = wasJustSilent ? LAST_CHANCE : 0
  }

  get hasExpired(): boolean {
    return this.silentTicks >= LAST_CHANCE
  }

  /** Makes one try. Rejects with `HubSilence` if the hub has stopped answering. */
  watch<Result>({ send, probe, signal, canFailOver = false }: WatchedRequest<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const sending = new AbortController()
      let probing: AbortController | undefined
      let timer: ReturnType<typeof setTimeout> | undefined
      let isOver = false

      const end = () => {
        isOver = true
        clearTimeout(timer)
        probing?.abort()
        signal?.removeEventListener("abort", onAbort)
      }
      const giveUp = (cause: unknown) => {
        end()
        reject(cause)
        sending.abort()
      }
      const onAbort = () => giveUp(signal?.reason)
      const after = (ticks: number, next: () => void) => {
        const count = () => {
          this.silentTicks += ticks
          next()
        }
        timer = setTimeout(count, (ticks * this.limit) / TICKS_IN_LIMIT)
      }

      const startProbing = () => {
        probing = new AbortController()
        keepProbing(probing, 0)
      }
      const keepProbing = (round: AbortController, ticks: number) => {
        const isTimeUp = this.silentTicks >= TICKS_IN_LIMIT || (canFailOver && ticks >= TICKS_BEFORE_FAILOVER)
        if (isTimeUp && ticks >= TICKS_FOR_A_PROBE) return giveUp(new HubSilence(this.refusal))
        after(1, () => keepProbing(round, ticks + 1))
        if (ticks % TICKS_FOR_A_PROBE !== 0) return
        probe(round.signal).then(
          () => {
            if (round.signal.aborted) return
            round.abort()
            clearTimeout(timer)
            this.reset()
            after(TICKS_BETWEEN_PROBES, startProbing)
          },
          (cause: unknown) => {
            if (round.signal.aborted) return
            this.refusal = cause instanceof EarshotError ? cause : undefined
            giveUp(this.refusal && this.hasExpired ? new HubSilence(this.refusal) : cause)
          },
        )
      }

      if (signal?.aborted) return reject(signal.reason)
      signal?.addEventListener("abort", onAbort)
      const ticksBefore = this.silentTicks
      const firstProbe = canFailOver && ticksBefore > 0 ? 1 : TICKS_BETWEEN_PROBES
      after(Math.max(0, Math.min(firstProbe, LAST_CHANCE - ticksBefore)), startProbing)
      send(sending.signal).then(
        (result) => {
          // A late answer is no sign of health, since it may only say that the hub's database is still silent.
          if (!isOver && this.silentTicks === ticksBefore) this.reset()
          end()
          resolve(result)
        },
        (cause: unknown) => {
          if (!isOver) this.reset()
          end()
          reject(cause)
        },
      )
    })
  }

  private reset(): void {
    this.silentTicks = 0
    this.refusal = undefined
  }
}
