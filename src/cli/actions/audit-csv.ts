import type { AuditEvent } from "../../contract/operations/reports.js"
import type { Caller, Input } from "../../contract/operations.js"
import { MAX_PAGE_SIZE } from "../../core/limits.js"
import { printable } from "../../core/text.js"
import { printBytes } from "../helpers/terminal.js"

const COLUMNS = ["seq", "at", "type", "actor", "message", "data", "hash"] as const

/** Prints the log up to its present end, oldest first. The byte-order mark tells Excel that the file is UTF-8. */
export async function printAuditCsv(caller: Caller, filter: Input<"audit">): Promise<void> {
  const { after = 0, limit = Number.POSITIVE_INFINITY } = filter
  const { cursor: end } = await caller.call("audit", { ...filter, after: undefined, limit: 1 })
  await printBytes(Buffer.from(`\ufeff${COLUMNS.join()}\r\n`))
  for (let [cursor, left] = [after, limit]; cursor < end && left > 0; ) {
    const page = await caller.call("audit", { ...filter, after: cursor, limit: Math.min(left, MAX_PAGE_SIZE) })
    const events = page.events.filter(({ seq }) => seq <= end)
    await printBytes(Buffer.from(events.map(lineOf).join("")))
    cursor = page.cursor
    left -= events.length
  }
}

function lineOf(event: AuditEvent): string {
  const { seq, at, type, actor, message, data, hash } = event
  return `${[seq, at, ...[type, actor ?? "", message ?? "", JSON.stringify(data), hash].map(asTextCell)].join()}\r\n`
}

/**
 * Makes a spreadsheet take the cell as text. It would run a cell that begins like a formula, and round one that looks
 * like a number, as the name 1e5 does. If it splits at semicolons or tabs, a formula can begin inside a cell too.
 */
export function asTextCell(text: string): string {
  const inert = printable(text)
    .replace(/[;\t\n](?=[\s"]*[=+\-@])/g, "$&'")
    .replace(/^(?=\s*[=+\-@＝＋－＠]|[\d_eE-]+$)/, "'")
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert
}
