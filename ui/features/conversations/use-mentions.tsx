import { type ComponentProps, type KeyboardEvent, type ReactNode, type RefObject, useId, useState } from "react"
import { flushSync } from "react-dom"
import { nameKey } from "../../../src/core/names.js"
import { oneLine } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { MemberLabel } from "../../components/avatar.js"

const MENTION = /(?<=^|[\s(])@([\p{L}\p{M}\p{N}_-]*)$/u
const MAX_SUGGESTIONS = 6

/** Suggests members' names after an @. Spread `textAreaProps` on the text area, and render `popover` above it. */
export function useMentions(
  textArea: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
): { textAreaProps: ComponentProps<"textarea">; popover: ReactNode } {
  const id = useId()
  const { me } = useOverview()
  const members = useActiveMembers()
  const [caret, setCaret] = useState<number | null>(null)
  const [activeIndex, setActiveIndex] = useState(0)
  const prefix = caret === null ? undefined : MENTION.exec(text.slice(0, caret))?.[1]
  const matches = members
    .filter(({ name }) => prefix !== undefined && name !== me && nameKey(name).startsWith(nameKey(prefix)))
    .slice(0, MAX_SUGGESTIONS)
  const active = matches.at(activeIndex % matches.length)

  function insert(name: string): void {
    const start = `${text.slice(0, (caret ?? 0) - (prefix?.length ?? 0))}${name} `
    flushSync(() => {
      setText(start + text.slice(caret ?? 0).replace(/^ /, ""))
      setCaret(null)
    })
    textArea.current?.setSelectionRange(start.length, start.length)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!active) return
    if (event.key === "ArrowDown") setActiveIndex(activeIndex + 1)
    else if (event.key === "ArrowUp") setActiveIndex(activeIndex - 1)
    else if (event.key === "Enter" || event.key === "Tab") insert(active.name)
    else setCaret(null)
    if (["ArrowDown", "ArrowUp", "Enter", "Tab", "Escape"].includes(event.key)) event.preventDefault()
  }

  return {
    textAreaProps: {
      "aria-autocomplete": "list",
      "aria-controls": active && id,
      "aria-activedescendant": active && `${id}${active.name}`,
      onKeyDown,
      onBlur: () => setCaret(null),
      onChange({ target }) {
        setText(target.value)
        setCaret(target.selectionStart)
        setActiveIndex(0)
      },
    },
    popover: active && (
      <div id={id} className="mention-popover card" role="listbox" aria-label="Members">
        {matches.map(({ name, role }) => (
          <div
            key={name}
            id={`${id}${name}`}
            role="option"
            className="hoverable"
            tabIndex={-1}
            aria-selected={name === active.name}
            onPointerDown={(event) => {
              // Keep the focus in the text area.
              event.preventDefault()
              insert(name)
            }}
          >
            <MemberLabel name={name} />
            <span className="muted truncate">{oneLine(role ?? "")}</span>
          </div>
        ))}
      </div>
    ),
  }
}
