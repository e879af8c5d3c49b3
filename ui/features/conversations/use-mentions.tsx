import { type ComponentProps, type KeyboardEvent, type ReactNode, type RefObject, useId, useState } from "react"
import { flushSync } from "react-dom"
import { nameKey } from "../../../src/core/names.js"
import { oneLine } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { Person } from "../../components/avatar.js"

const MENTION = /(?<=^|[\s(])@([\p{L}\p{M}\p{N}_-]*)$/u
const MOST = 6

/** Offers names after an @. `field` goes on the text box, and `list` above it. */
export function useMentions(
  box: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
): { field: ComponentProps<"textarea">; list: ReactNode } {
  const id = useId()
  const { me } = useOverview()
  const members = useActiveMembers()
  const [caret, setCaret] = useState<number | null>(null)
  const [moves, setMoves] = useState(0)
  const typed = caret === null ? undefined : MENTION.exec(text.slice(0, caret))?.[1]
  const matches = members
    .filter(({ name }) => typed !== undefined && name !== me && nameKey(name).startsWith(nameKey(typed)))
    .slice(0, MOST)
  const active = matches.at(moves % matches.length)

  function insert(name: string): void {
    const start = `${text.slice(0, (caret ?? 0) - (typed?.length ?? 0))}${name} `
    flushSync(() => {
      setText(start + text.slice(caret ?? 0).replace(/^ /, ""))
      setCaret(null)
    })
    box.current?.setSelectionRange(start.length, start.length)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!active) return
    if (event.key === "ArrowDown") setMoves(moves + 1)
    else if (event.key === "ArrowUp") setMoves(moves - 1)
    else if (event.key === "Enter" || event.key === "Tab") insert(active.name)
    else setCaret(null)
    if (["ArrowDown", "ArrowUp", "Enter", "Tab", "Escape"].includes(event.key)) event.preventDefault()
  }

  return {
    field: {
      "aria-autocomplete": "list",
      "aria-controls": active && id,
      "aria-activedescendant": active && `${id}${active.name}`,
      onKeyDown,
      onBlur: () => setCaret(null),
      onChange({ target }) {
        setText(target.value)
        setCaret(target.selectionStart)
        setMoves(0)
      },
    },
    list: active && (
      <div id={id} className="mentions" role="listbox" aria-label="Members">
        {matches.map(({ name, role }) => (
          <div
            key={name}
            id={`${id}${name}`}
            role="option"
            tabIndex={-1}
            aria-selected={name === active.name}
            onPointerDown={(event) => {
              // The text box keeps the focus.
              event.preventDefault()
              insert(name)
            }}
          >
            <Person name={name} />
            <span className="muted clip">{oneLine(role ?? "")}</span>
          </div>
        ))}
      </div>
    ),
  }
}
