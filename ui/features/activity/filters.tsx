import type { ReactNode } from "react"
import { useOverview } from "../../api/overview.js"
import { go } from "../../lib/router.js"

const TYPES = {
  "": "All events",
  "message.": "Messages and their delivery",
  "message.sent": "Messages sent",
  "message.refused": "Messages refused",
  "request.": "Answers and deadlines",
  "task.": "Tasks",
  "route.": "Routing",
  "room.": "Rooms",
  "worktree.": "Worktrees",
  "files.": "Reservations",
  "wake.": "Wakes of coding clients",
  "chain.": "Chains",
  "member.": "Members",
  "session.": "Sessions",
  "team.": "Pauses",
}

export function Filters({ query }: { query: URLSearchParams }): ReactNode {
  const field = (name: string) => ({
    value: query.get(name) ?? "",
    onChange({ target }: { target: { value: string } }) {
      const changed = new URLSearchParams(query)
      if (target.value) changed.set(name, target.value)
      else changed.delete(name)
      go(changed.size > 0 ? `/activity?${changed}` : "/activity", { replace: true })
    },
  })
  return (
    <search className="filters">
      <select aria-label="Type" {...field("type")}>
        {Object.entries(TYPES).map(([type, title]) => (
          <option key={type} value={type}>
            {title}
          </option>
        ))}
      </select>
      <select aria-label="Member" {...field("member")}>
        <option value="">Anyone</option>
        {useOverview().members.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        type="search"
        aria-label="Id or tag"
        placeholder="Message id, task id or tag"
        maxLength={100}
        {...field("about")}
      />
    </search>
  )
}
