import { useOverview } from "../../api/overview.js"
import { Select } from "../../components/select.js"
import { navigate } from "../../lib/router.js"

const TYPE_LABELS: Record<string, string> = {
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

export function EventFilters({ query }: { query: URLSearchParams }) {
  const names = useOverview().members.map(({ name }) => name)

  function setFilter(name: string, value: string): void {
    const changed = new URLSearchParams(query)
    if (value) changed.set(name, value)
    else changed.delete(name)
    navigate(changed.size > 0 ? `/activity?${changed}` : "/activity", { replace: true })
  }
  const bind = (name: string) => ({ value: query.get(name) ?? "", onChange: (value: string) => setFilter(name, value) })

  return (
    <search className="filters">
      <Select
        aria-label="Type"
        emptyLabel="All events"
        options={Object.keys(TYPE_LABELS)}
        format={(type) => TYPE_LABELS[type] ?? type}
        {...bind("type")}
      />
      <Select aria-label="Member" emptyLabel="Anyone" options={names} format={String} {...bind("member")} />
      <input
        type="search"
        aria-label="Id or tag"
        placeholder="Message id, task id or tag"
        maxLength={100}
        value={query.get("about") ?? ""}
        onChange={({ target }) => setFilter("about", target.value)}
      />
    </search>
  )
}
