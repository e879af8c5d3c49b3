import { readFileSync } from "node:fs"
import { median } from "../median.mjs"

export const TEXT = "The build is green, and the review can start. ".repeat(7).slice(0, 300)

const WARM_UP = 3

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

export async function timed(work) {
  const began = performance.now()
  await work()
  return performance.now() - began
}

/**
 * The median of each case's results. The cases are interleaved, so that a slow spell of the machine affects them all.
 */
export async function medians(rounds, cases) {
  const runs = Object.entries(cases).map(([name, measure]) => ({ name, measure, values: [] }))
  for (let round = -WARM_UP; round < rounds; round++) {
    for (const { measure, values } of round % 2 ? runs : runs.toReversed()) {
      const value = await measure()
      if (round >= 0) values.push(value)
    }
  }
  return Object.fromEntries(runs.map(({ name, values }) => [name, median(values)]))
}

export function residentMiB(pid) {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024
}

/** Prints the ratio of `ours` to `theirs`, and whether it meets `maxRatio` or `minRatio`. */
export function printComparison({ name, ours, theirs, unit, maxRatio, minRatio }) {
  const ratio = ours / theirs
  const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }).padStart(7)
  const [target, isMet] = maxRatio ? [`≤ ${maxRatio}×`, ratio <= maxRatio] : [`≥ ${minRatio}×`, ratio >= minRatio]
  const outcome = (maxRatio ?? minRatio) ? `  ${target.padEnd(8)} ${isMet ? "met" : "MISSED"}` : ""
  const verdict = `${ratio.toFixed(2).padStart(6)}×${outcome}`
  console.log(`${name.padEnd(56)} ${figure(ours)} : ${figure(theirs)} ${unit.padEnd(4)} ${verdict}`)
}
