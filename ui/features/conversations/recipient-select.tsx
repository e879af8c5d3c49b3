import { EVERYONE } from "../../../src/core/names.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"

export function RecipientSelect({ value, onChange }: { value: string; onChange(name: string): void }) {
  const { me } = useOverview()
  const members = useActiveMembers()
  const { rooms = [] } = useHubQuery("rooms", {}).data ?? {}
  const sections = {
    Rooms: rooms.map(({ name }) => name),
    Members: members.map(({ name }) => name).filter((name) => name !== me),
    Groups: [EVERYONE, ...new Set(members.flatMap(({ groups }) => groups))],
  }
  return (
    <select aria-label="To" value={value} onChange={({ target }) => onChange(target.value)}>
      {/* A draft may be for a member that has since retired, and the menu must not show another in its place. */}
      {!Object.values(sections).flat().includes(value) && (
        <option value={value} disabled>
          To {value}
        </option>
      )}
      {Object.entries(sections).map(([label, names]) => (
        <optgroup key={label} label={label}>
          {names.map((name) => (
            <option key={name} value={name}>
              To {name}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  )
}
