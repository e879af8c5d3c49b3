import { growthOfTools, wakingMail } from "./calm.js"
import { LEAD } from "./cast.js"
import { describeMishaps } from "./evidence.js"
import type { Run } from "./run.js"
import { apartFromSilent, formatSeconds, percentile, stallTable } from "./scores.js"
import { calmTargets, stallTargets, type Target } from "./targets.js"

/** Prints what went wrong, and then the figures. Returns whether all targets are met. */
export function report({ stalled, calm, baseline }: { stalled?: Run; calm?: Run; baseline?: Run }): boolean {
  const targets = [
    ...(stalled ? stallTargets(stalled.ledger.stalls) : []),
    ...(calm ? calmTargets(calm, baseline) : []),
  ]
  const sections = [
    targets.flatMap(({ what, findings = [] }) => findings.map(({ amount, text }) => `${what} (${amount}): ${text}`)),
    stalled ? describeMishaps(stalled) : [],
    stalled ? formatTable(stallTable(stalled.ledger.stalls)) : [],
    formatTable([["", "measured", "target", ""], ...targets.map(targetLine)]),
    [...(stalled ? remarksOnStalls(stalled) : []), ...(calm && baseline ? remarksOnBaseline(calm, baseline) : [])],
  ]
  for (const lines of sections) if (lines.length > 0) console.log(`\n${lines.join("\n")}`)
  return targets.every(({ isMet }) => isMet)
}

function remarksOnStalls({ ledger: { stalls, humanActs } }: Run): string[] {
  const sinceCaused = apartFromSilent(stalls).map(
    ({ noticedAt, causedAt }) => noticedAt && (noticedAt - causedAt) / 1000,
  )
  return [
    `The human acted ${humanActs} times.`,
    `With the clients' own retries in it, the 95th percentile of those noticed is ${formatSeconds(percentile(sinceCaused, 95))}.`,
  ]
}

function remarksOnBaseline(calm: Run, baseline: Run): string[] {
  return [
    `${wakingMail(calm)} messages could wake an agent, and ${wakingMail(baseline)} in the baseline.`,
    `Not counted above: the lead's list of tools has grown by ${growthOfTools(LEAD, calm, baseline)} bytes.`,
  ]
}

function targetLine({ what, measured, wanted, isMet }: Target): string[] {
  return [what, measured, wanted, isMet ? "met" : "MISSED"]
}

function formatTable(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)))
  const pad = (cell: string, column: number) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))
  return rows.map((row) => row.map(pad).join("  ").trimEnd())
}
