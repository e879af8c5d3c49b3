import { counted, listed } from "../../core/text.js"
import type { Usage, UsageReport } from "../usage.js"

export const NO_USAGE = "No agent has had a turn"

const MAX_LINES_FOR_MODEL = 15

/** As in 950, 12.4k and 3.1M. */
export function shortCount(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }).replace("K", "k")
}

export function allTokens({ input, cached, output }: Usage): number | null {
  return input === null ? null : input + (cached ?? 0) + (output ?? 0)
}

export function totalUsage(members: readonly Usage[]): Usage {
  const sum = (kind: "turns" | "input" | "cached" | "output") =>
    members.some((one) => one[kind] !== null) ? members.reduce((total, one) => total + (one[kind] ?? 0), 0) : null
  return {
    name: "total",
    turns: sum("turns"),
    input: sum("input"),
    cached: sum("cached"),
    output: sum("output"),
    ...(sum("input") !== null && members.some(hasGap) && { isPartial: true }),
  }
}

/** As in "at least 1.2M tokens (200k input, 990k cached, 10k output) in 14 turns". */
export function describeUsage(usage: Usage): string {
  const tokens = allTokens(usage)
  const turns = usage.turns ? ` in ${counted(usage.turns, "turn")}` : ""
  if (tokens === null) return `an unknown number of tokens${turns}`
  const kinds = (["input", "cached", "output"] as const).map((kind) => `${shortCount(usage[kind] ?? 0)} ${kind}`)
  return `${usage.isPartial ? "at least " : ""}${shortCount(tokens)} tokens (${kinds.join(", ")})${turns}`
}

/** Says whose tokens a total leaves out. Empty if it leaves out none. */
export function describeGaps(members: readonly Usage[]): string {
  const names = members.filter(hasGap).map(({ name, isPartial }) => (isPartial ? `some turns of ${name}` : name))
  return names.length > 0 ? `No tokens were reported for ${listed(names, "or")}.` : ""
}

/** The report for a model's context. */
export function frameUsage({ members, tasks }: UsageReport): string {
  if (members.length === 0) return `${NO_USAGE}.`
  const lines = (all: Usage[], noun: string) => [
    ...all.slice(0, MAX_LINES_FOR_MODEL).map((one) => `${one.name}: ${describeUsage(one)}`),
    ...(all.length > MAX_LINES_FOR_MODEL
      ? [`and ${counted(all.length - MAX_LINES_FOR_MODEL, `smaller ${noun}`)}`]
      : []),
  ]
  const total = members.length > 1 ? [totalUsage(members)] : []
  return [...lines(total, ""), ...lines(members, "agent"), ...lines(tasks, "task")].join("\n")
}

function hasGap({ input, isPartial }: Usage): boolean {
  return input === null || isPartial === true
}
