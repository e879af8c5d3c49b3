import { CAST, TIMING } from "./cast.js"
import type { Stall } from "./ledger.js"

export const NOTICE_TARGET = 10

export function outcomeOf({ toldAt, overAt, givenUpAt }: Stall): "recovered" | "reported" | "neither" {
  return toldAt ? "reported" : overAt && !givenUpAt ? "recovered" : "neither"
}

export function neededNoHuman({ overAt, givenUpAt, humanActs }: Stall): boolean {
  return Boolean(overAt) && !givenUpAt && humanActs === 0
}

/**
 * In seconds, and infinite for a stall that was given up on unnoticed. One that ended unnoticed counts with its length,
 * unless it was over within the target, as when a client's own retry got through.
 */
export function timeToNotice({ clockAt, noticedAt, overAt, givenUpAt }: Stall): number | undefined {
  if (noticedAt) return (noticedAt - clockAt) / 1000
  const lasted = overAt && !givenUpAt ? (overAt - clockAt) / 1000 : Number.POSITIVE_INFINITY
  return lasted > NOTICE_TARGET ? lasted : undefined
}

export function isLate(stall: Stall): boolean {
  return (timeToNotice(stall) ?? 0) > NOTICE_TARGET + (stall.fault.kind === "silent" ? TIMING.silent : 0)
}

/** By nearest rank. */
export function percentile(values: (number | undefined)[], rank: number): number | undefined {
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b || 0)
  return sorted[Math.ceil((sorted.length * rank) / 100) - 1]
}

export const apartFromSilent = (stalls: Stall[]) => stalls.filter(({ fault }) => fault.kind !== "silent")

export function formatSeconds(seconds: number | undefined): string {
  return seconds === undefined ? "-" : Number.isFinite(seconds) ? `${seconds.toFixed(1)} s` : "never"
}

/** A line for each kind and each client. Only the line of `silent` has those stalls in its times. */
export function stallTable(stalls: Stall[]): string[][] {
  const groups = (keyOf: (stall: Stall) => string) =>
    [...new Set(stalls.map(keyOf))].sort().map((key) =>
      line(
        key,
        stalls.filter((stall) => keyOf(stall) === key),
      ),
    )
  return [
    ["", "stalls", "recovered", "reported", "neither", "human acts", "by hand", "noticed p50", "p95", "told p95"],
    ...groups(({ fault }) => fault.kind),
    ...groups(({ worker }) => CAST[worker].client),
    line("all", stalls),
  ]
}

function line(label: string, stalls: Stall[]): string[] {
  const timed = label === "silent" ? stalls : apartFromSilent(stalls)
  const counts = [
    stalls.length,
    ...["recovered", "reported", "neither"].map((outcome) => stalls.filter((one) => outcomeOf(one) === outcome).length),
    stalls.reduce((sum, { humanActs }) => sum + humanActs, 0),
    stalls.filter(({ givenUpAt }) => givenUpAt).length,
  ]
  const untilTold = timed.map(({ toldAt, clockAt }) => toldAt && (toldAt - clockAt) / 1000)
  const times = [50, 95].map((rank) => percentile(timed.map(timeToNotice), rank))
  return [label, ...counts.map(String), ...[...times, percentile(untilTold, 95)].map(formatSeconds)]
}
