import { Fragment } from "react"
import { formatDuration } from "../../../src/core/duration.js"
import { isRecord } from "../../../src/core/json.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import type { AuditEvent } from "../../api/types.js"
import { Link, taskPath, threadPath } from "../../lib/router.js"
import { templateFor } from "./event-templates.js"

const MAX_PATHS = 8

export function isFailure({ type, data }: AuditEvent): boolean {
  return (
    /refused|set_aside|timed_out|failed|chain\.stopped|\.blocked|stall\.began/.test(type) ||
    [data.state, data.outcome].some((ending) => ending === "failed" || ending === "timed_out")
  )
}

export function describeEvent(event: AuditEvent) {
  const parts = templateFor(event).split(/\{(\w+)\}/)
  // biome-ignore lint/suspicious/noArrayIndexKey: an event never changes
  return parts.map((part, index) => (index % 2 === 0 ? part : <Field key={index} event={event} name={part} />))
}

function Field({ event: { message, data }, name }: { event: AuditEvent; name: string }) {
  const value = name === "message" ? message : data[name]
  if (name === "paths")
    return Array.isArray(value) ? <Paths paths={value.map(String)} /> : counted(Number(data.count), "path")
  if (name === "message" || name === "answer") return <Link to={threadPath(String(value))}>{String(value)}</Link>
  if (name === "task") return <Link to={taskPath(String(value))}>{String(value)}</Link>
  if (name === "duration") return formatDuration(Number(value))
  if (["kind", "cause", "code", "verdict"].includes(name)) return String(value).replaceAll("_", " ")
  return oneLine(describeValue(value), 300)
}

function Paths({ paths }: { paths: string[] }) {
  const shown = [...new Set(paths)].slice(0, MAX_PATHS)
  return (
    <>
      {shown.map((path, index) => (
        <Fragment key={path}>
          {index > 0 && ", "}
          <code>{path}</code>
        </Fragment>
      ))}
      {paths.length > MAX_PATHS && ` and ${paths.length - MAX_PATHS} more`}
    </>
  )
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return listed(value.map(describeValue), "and", 4) || "nobody"
  if (!isRecord(value)) return String(value)
  if (!("mode" in value)) return JSON.stringify(value)
  return value.mode === "wake" ? String(value.to) : `${value.to} (${value.mode})`
}
