import { extraBytes, extraWakes, type Finding, falseAlarms } from "./calm.js"
import type { Stall } from "./ledger.js"
import type { Run } from "./run.js"
import {
  apartFromSilent,
  formatSeconds,
  NOTICE_TARGET,
  neededNoHuman,
  outcomeOf,
  percentile,
  timeToNotice,
} from "./scores.js"

export interface Target {
  what: string
  measured: string
  wanted: string
  isMet: boolean
  findings?: Finding[]
}

const RECOVERY_TARGET = 0.95

export function stallTargets(stalls: Stall[]): Target[] {
  const lost = stalls.filter((stall) => outcomeOf(stall) === "neither").length
  const slow = percentile(apartFromSilent(stalls).map(timeToNotice), 95)
  const recoverable = stalls.filter(({ fault }) => fault.isRecoverable)
  const recovered = recoverable.filter(neededNoHuman).length
  return [
    { what: "stalls that end neither recovered nor reported", measured: String(lost), wanted: "0", isMet: lost === 0 },
    {
      what: "time to notice, 95th percentile, silent apart",
      measured: formatSeconds(slow),
      wanted: `${NOTICE_TARGET} s`,
      isMet: (slow ?? 0) <= NOTICE_TARGET,
    },
    {
      what: "rate limits, API errors (not sign-in) and kills recovered with no human",
      measured: recoverable.length
        ? `${recovered} of ${recoverable.length}, ${Math.floor((100 * recovered) / recoverable.length)}%`
        : "-",
      wanted: `${RECOVERY_TARGET * 100}%`,
      isMet: recovered >= RECOVERY_TARGET * recoverable.length,
    },
  ]
}

export function calmTargets(calm: Run, baseline?: Run): Target[] {
  const all = {
    "false alarms": falseAlarms(calm),
    "extra wakes": extraWakes(calm, baseline),
    "extra bytes of context": extraBytes(calm, baseline),
  }
  return Object.entries(all).map(([what, findings]) => {
    const total = findings.reduce((sum, { amount }) => sum + amount, 0)
    return { what: `with no stalls: ${what}`, measured: String(total), wanted: "0", isMet: total === 0, findings }
  })
}
