import type { Status } from "../../contract/operations/reports.js"
import { findOutages } from "../../contract/wording/outages.js"
import { formatDuration, SECOND } from "../../core/duration.js"
import { oneLine } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { wrap } from "./wrap.js"

/** The stalls that are not on the needs-you list, since earshot or an agent is still dealing with them. */
export function viewStalls({ members, pending }: Status, width: number): string[] {
  const listed = new Set(pending.flatMap(({ kind, from, members }) => members ?? (kind === "permission" ? from : [])))
  const team = members.map((member) => (listed.has(member.name) ? { ...member, stall: null } : member))
  const outages = findOutages(team, Date.now(), { hasQuotes: true })
  if (outages.length === 0) return []
  return [
    style.red(`Stalled (${outages.flatMap((outage) => outage.members).length})`),
    ...outages.flatMap(({ text, command, since }) => viewStall(text, command, since, width)),
  ]
}

/** The command has a line of its own and is never broken, so that it can be copied. */
export function viewStall(text: string, command: string, since: string, width: number): string[] {
  const age = style.dim(`# waiting ${formatDuration(Math.max(SECOND, Date.now() - Date.parse(since)))}`)
  return [wrap("  ", oneLine(text), 2, width), `    ${style.bold(oneLine(command))}  ${age}`]
}
