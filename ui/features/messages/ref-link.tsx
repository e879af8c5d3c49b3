import { type ReactNode, useState } from "react"
import { oneLine } from "../../../src/core/text.js"
import type { Entry, Ref } from "../../api/types.js"
import { Dialog } from "../../components/dialog.js"
import { Icon } from "../../components/icon.js"
import { safeUrl } from "../../components/markdown.js"
import { Link, taskPath, threadPath } from "../../lib/router.js"
import { Commit, Snapshot } from "./ref-preview.js"

function shortened(type: Ref["type"], value: string): string {
  if (type === "commit") return value.replace(/^([0-9a-f]{8})[0-9a-f]+$/, "$1")
  return type === "file" ? value.split(/[/\\]/).at(-1) || value : value
}

export function RefLink({ entry, to: { type, value } }: { entry: Entry; to: Ref }): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  const short = shortened(type, value)
  const name = <span className="clip">{oneLine(short, 200)}</span>
  if (type === "url") {
    return (
      <a className="chip" href={safeUrl(value)} target="_blank" rel="noopener noreferrer">
        <Icon name="link" />
        {name}
      </a>
    )
  }
  if (type === "task" || type === "message") {
    return (
      <Link className="chip" to={type === "task" ? taskPath(value) : threadPath(value)}>
        <Icon name={type === "task" ? "board" : "talk"} />
        {type === "task" ? "Task" : "Message"} {name}
      </Link>
    )
  }
  return (
    <>
      <button type="button" className="chip" onClick={() => setIsOpen(true)}>
        <Icon name={type} />
        {name}
      </button>
      {isOpen && (
        <Dialog
          title={oneLine(type === "commit" ? `Commit ${short}` : short, 200)}
          shape="sheet"
          onClose={() => setIsOpen(false)}
        >
          {type === "file" ? <Snapshot entry={entry} /> : <Commit hash={value} />}
        </Dialog>
      )}
    </>
  )
}
