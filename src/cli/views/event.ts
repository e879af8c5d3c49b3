import type { AuditEvent } from "../../contract/operations/reports.js"
import { isRecord } from "../../core/json.js"
import { listed, oneLine } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { clockTime } from "./time.js"

const FOR_MACHINES = new Set(["digest", "memberId"])

export function viewEvent({ seq, at, type, actor, message, data }: AuditEvent): string {
  const facts = Object.entries(data)
    .filter(([name, value]) => !FOR_MACHINES.has(name) && describe(value) !== "" && !(name === "to" && value === actor))
    .map(([name, value]) => `${style.dim(name === "deliveries" ? "to" : name)} ${oneLine(describe(value), 100)}`)
  const subject = [message, actor && `${style.dim("by")} ${actor}`].filter(Boolean)
  return `${style.dim(`${String(seq).padStart(4)}  ${clockTime(at, { seconds: true })}`)}  ${type.padEnd(17)}  ${[...subject, ...facts].join("  ")}`
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return listed(value.map(describe), "and", 4)
  if (isRecord(value)) return value.mode === "wake" ? String(value.to) : `${value.to} (${value.mode})`
  return value === null || value === false ? "" : String(value)
}
