import { EarshotError } from "../../core/errors.js"
import { withCommas } from "../../core/text.js"

const MAX_BUCKETS = 50_000

/** Limits the calls of each token, with a bucket that holds `burst` calls and refills at `rate` a second. */
export class RateLimit {
  private readonly buckets = new Map<string, { left: number; at: number }>()

  spend(token: string, now: number, { rate, burst }: { rate: number; burst: number }): void {
    const before = this.buckets.get(token) ?? { left: burst, at: now }
    const left = Math.min(burst, before.left + (Math.max(0, now - before.at) * rate) / 1000)
    if (left < 1) {
      // If the clock was set back, the bucket must fill from the new time on.
      before.at = Math.min(before.at, now)
      throw new EarshotError(
        "rate_limited",
        `this token is past the limit of ${withCommas(rate)} calls a second, in bursts of ${withCommas(burst)}.`,
        "Try again in a second. limits.rate and limits.burst in earshot.yaml raise it.",
      )
    }
    if (this.buckets.size >= MAX_BUCKETS) this.buckets.clear()
    this.buckets.set(token, { left: left - 1, at: now })
  }
}
