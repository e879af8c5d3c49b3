import { stallBegan, stallEnded, stallReported } from "../../contract/events/stalls.js"
import type { AuditEvent } from "../../contract/operations/reports.js"
import type { StallCause } from "../../contract/stall.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
import { isRecord } from "../../core/json.js"
import { listed, oneLine } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { clockTime } from "./time.js"

const FOR_MACHINES = new Set(["digest", "memberId"])

/** A stall must stand out in a stream of events, so its events are sentences. */
const SENTENCES: Record<string, (data: AuditEvent["data"]) => string> = {
  [stallBegan.name]: ({ member, detail, command }) =>
    `${style.red(oneLine(`${member} ${detail}.`))} Try ${style.bold(oneLine(String(command)))}`,
  [stallReported.name]: ({ member, to }) => `${member}'s stall is now with ${describe(to) || "nobody"}.`,
  [stallEnded.name]: ({ member, cause }) => `${member}'s stall (${STALL_LABELS[cause as StallCause]}) is over.`,
}

export function viewEvent(event: AuditEvent): string {
  const { seq, at, type, data } = event
  const place = style.dim(`${String(seq).padStart(4)}  ${clockTime(at, { seconds: true })}`)
  return `${place}  ${type.padEnd(17)}  ${SENTENCES[type]?.(data) ?? viewFacts(event)}`
}

function viewFacts({ actor, message, data }: AuditEvent): string {
  const facts = Object.entries(data)
    .filter(([name, value]) => !FOR_MACHINES.has(name) && describe(value) !== "" && !(name === "to" && value === actor))
    .map(([name, value]) => `${style.dim(name === "deliveries" ? "to" : name)} ${oneLine(describe(value), 100)}`)
  const subject = [message, actor && `${style.dim("by")} ${actor}`].filter(Boolean)
  return [...subject, ...facts].join("  ")
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return listed(value.map(describe), "and", 4)
  if (isRecord(value)) return value.mode === "wake" ? String(value.to) : `${value.to} (${value.mode})`
  return value === null || value === false ? "" : String(value)
}
