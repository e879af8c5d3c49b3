import type { Usage, UsageReport } from "../../contract/usage.js"
import { allTokens, describeGaps, NO_USAGE, shortCount, totalUsage } from "../../contract/wording/usage.js"
import { formatDuration } from "../../core/duration.js"
import { counted, withCommas } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "./table.js"
import { wrapParts } from "./wrap.js"

const MAX_TASKS = 20
const COLUMNS = ["turns", "input", "cached", "output", "tokens"]

export function viewUsage({ members, tasks }: UsageReport, since?: number): string {
  const period = since ? ` in the last ${formatDuration(since)}` : ""
  if (members.length === 0) return `${NO_USAGE}${period || " yet"}.`
  const total = members.length > 1 ? [cellsOf(totalUsage(members))] : []
  const ofMembers = [["Agent", ...COLUMNS], ...members.map(cellsOf), ...total]
  const ofTasks = [["Task", ...COLUMNS], ...tasks.slice(0, MAX_TASKS).map(cellsOf)]
  const align = aligner([...ofMembers, ...ofTasks])
  const lines = (rows: string[][]) =>
    rows.map((row, at) => (at === 0 ? style.dim : row === total[0] ? style.bold : String)(align(row)))
  const more =
    tasks.length > MAX_TASKS ? [`and ${counted(tasks.length - MAX_TASKS, "smaller task")}, which --json lists`] : []
  const gaps = describeGaps(members)
  const parts = [
    period ? [`Spent${period}`] : [],
    lines(ofMembers),
    tasks.length > 0 ? [...lines(ofTasks), ...more] : [],
    gaps ? [wrapParts("", gaps.split(" "), " ", 0, terminalWidth())] : [],
  ]
  return parts.flatMap((part) => (part.length > 0 ? part.join("\n") : [])).join("\n\n")
}

/** A plus marks a sum that leaves something out. It hangs outside the column, so that the digits stay in line. */
function cellsOf(usage: Usage): string[] {
  const { name, turns, input, cached, output, isPartial } = usage
  const counts = [input, cached, output].map((count) => (count === null ? "?" : shortCount(count)))
  const all = allTokens(usage)
  const sum = all === null ? "unknown" : shortCount(all)
  return [name, turns === null ? "?" : withCommas(turns), ...counts, sum, isPartial ? "+" : ""]
}

/** Names go to the left, and numbers to the right. */
function aligner(rows: readonly string[][]): (row: string[]) => string {
  const widths = ["", ...COLUMNS].map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ""))))
  const pad = (cell: string, column: number) => {
    const width = widths[column]
    if (width === undefined) return cell
    return column === 0 ? cell + " ".repeat(width - widthOf(cell)) : cell.padStart(width + 2)
  }
  return (row) => row.map(pad).join("")
}
