import "./task-forms.css"
import type { Input } from "../../../src/contract/operations.js"
import { useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import type { Overview } from "../../api/types.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Notice } from "./notice.js"

function labelOf({ name, human, state, stall, paused }: Overview["members"][number]): string {
  if (state === "retired") return `${name} (retired)`
  return human ? name : `${name} (${stall ? "stalled" : paused ? "paused" : state})`
}

/** The empty value is no owner. A retired member is there only while it is the value, and can't be picked. */
export function OwnerField({ value, onChange }: { value: string; onChange(owner: string): void }) {
  const members = useOverview().members.filter(({ name, state }) => state !== "retired" || name === value)
  const isUnknown = value !== "" && !members.some(({ name }) => name === value)
  return (
    <label>
      Owner
      <select value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">No owner</option>
        {isUnknown && <option disabled>{value}</option>}
        {members.map((member) => (
          <option key={member.name} value={member.name} disabled={member.state === "retired"}>
            {labelOf(member)}
          </option>
        ))}
      </select>
    </label>
  )
}

/** Asks the hub who would really get the task, since a resting agent's work goes to its buffer. */
export function useRecipient(assignment: Input<"taskRecipient">, isWanted: boolean) {
  const enabled = isWanted && assignment.owner !== ""
  const { data, error } = useHubQuery("taskRecipient", assignment, { enabled, gcTime: 0 })
  const forecast = enabled && !error ? data : undefined
  return {
    forecast,
    error: enabled ? error : null,
    isRedirected: forecast !== undefined && forecast.recipient !== assignment.owner,
    isLoading: enabled && !data && !error,
  }
}

export function RecipientNotice({ forecast, error, isRedirected }: ReturnType<typeof useRecipient>) {
  if (!forecast?.notes.length) return <ErrorAlert error={error} />
  return (
    <Notice
      tone={isRedirected ? "amber" : undefined}
      title={isRedirected ? `${forecast.recipient} will have it.` : null}
    >
      {forecast.notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Notice>
  )
}
