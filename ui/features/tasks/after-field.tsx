import { keepPreviousData } from "@tanstack/react-query"
import { useRef, useState } from "react"
import { listed, oneLine, withCommas } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { ErrorAlert } from "../../components/feedback.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"

interface Props {
  id?: string
  value: string[]
  onChange(after: string[]): void
}

/** Picks the tasks that the task `id` comes after. */
export function AfterField({ id, value, onChange }: Props) {
  const [search, setSearch] = useState("")
  const [offered, setOffered] = useState(value)
  const input = { for: id, words: search.trim() || undefined, chosen: [...new Set([...offered, ...value])] }
  const { data, error } = useHubQuery("taskChoices", input, { placeholderData: keepPreviousData })
  const { chosen = [], cards = [], later = [], count = 0 } = data ?? {}
  const list = useRef<HTMLDivElement>(null)
  const choices = [...chosen.filter((one) => !cards.some((card) => card.id === one.id)), ...cards]
  const { rows } = useSteadyList(list, choices, (task) => task.id)

  function toggle(task: string): void {
    // One that is unticked stays in the list, so that it can be ticked again.
    if (!cards.some((card) => card.id === task)) setOffered([...offered, task])
    onChange(value.includes(task) ? value.filter((other) => other !== task) : [...value, task])
  }

  return (
    <details className="after-field">
      <summary className="small">Comes after {value.length > 0 ? listed(value) : "no other task"}</summary>
      <input
        type="search"
        aria-label="Find a task that it comes after"
        placeholder="Find by title, id or owner"
        maxLength={300}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        // Enter would submit the form around it.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <div className="checklist" ref={list}>
        {rows.map(({ key, item }) => {
          const isCycle = later.includes(key) && !value.includes(key)
          return (
            <label key={key}>
              <input type="checkbox" checked={value.includes(key)} disabled={isCycle} onChange={() => toggle(key)} />
              <span className="muted">{key}</span>
              <span className="truncate grow">{oneLine(item.title)}</span>
              {isCycle && <span className="meta">comes after {id}</span>}
              {item.finishedAt && <span className="meta">{item.state}</span>}
            </label>
          )
        })}
      </div>
      {data && rows.length === 0 && (
        <p className="meta">{search.trim() ? "None found." : "No other task is unfinished."}</p>
      )}
      {count > cards.length && <p className="meta">Search to find {withCommas(count - cards.length)} older ones.</p>}
      <ErrorAlert error={error} />
    </details>
  )
}
