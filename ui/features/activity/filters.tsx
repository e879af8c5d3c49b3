import { useMember, useOverview } from "../../api/overview.js"
import { Select } from "../../components/select.js"
import { navigate } from "../../lib/router.js"

const TYPE_LABELS: Record<string, string> = {
  "message.": "Messages and their delivery",
  "message.sent": "Messages sent",
  "message.refused": "Messages refused",
  "request.": "Answers and deadlines",
  "task.": "Tasks",
  "check.": "Checks",
  "route.": "Routing",
  "room.": "Rooms",
  "worktree.": "Worktrees",
  "files.": "Reservations",
  "wake.": "Wakes of coding clients",
  "chain.": "Chains",
  "member.": "Members",
  "session.": "Sessions",
  "stall.": "Stalls",
  "dialog.": "Dialogs",
  "team.": "Pauses and settings",
}

export function EventFilters({ query }: { query: URLSearchParams }) {
  const { members } = useOverview()
  const retired = members.filter(({ state }) => state === "retired").map(({ name }) => name)
  const present = members.filter(({ state }) => state !== "retired").map(({ name }) => name)
  // An old link may have a former name.
  const chosen = useMember(query.get("member") ?? "")?.name ?? ""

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
      <Select
        aria-label="Member"
        emptyLabel="Anyone"
        options={[...present, ...retired]}
        format={(name) => (retired.includes(name) ? `${name} (retired)` : name)}
        {...bind("member")}
        value={chosen}
      />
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
