import { useState } from "react"
import { oneLine } from "../../../src/core/text.js"
import type { Entry, Ref } from "../../api/types.js"
import { safeUrl } from "../../components/as-written.js"
import { Dialog } from "../../components/dialog.js"
import { Icon } from "../../components/icon.js"
import { Link, taskPath, threadPath } from "../../lib/router.js"
import { CommitPreview, FilePreview } from "./ref-preview.js"

function shortenRef(type: Ref["type"], value: string): string {
  if (type === "commit") return value.replace(/^([0-9a-f]{8})[0-9a-f]+$/, "$1")
  return type === "file" ? value.split(/[/\\]/).at(-1) || value : value
}

export function RefLink({ entry, to: { type, value, repository } }: { entry: Entry; to: Ref }) {
  const [isOpen, setIsOpen] = useState(false)
  const short = shortenRef(type, value) + (repository ? ` in ${repository}` : "")
  const name = <span className="truncate">{oneLine(short, 200)}</span>
  if (type === "url") {
    return (
      <a className="chip hoverable" href={safeUrl(value)} target="_blank" rel="noopener noreferrer">
        <Icon name="link" />
        {name}
      </a>
    )
  }
  if (type === "task" || type === "message") {
    return (
      <Link className="chip hoverable" to={type === "task" ? taskPath(value) : threadPath(value)}>
        <Icon name={type === "task" ? "board" : "talk"} />
        {type === "task" ? "Task" : "Message"} {name}
      </Link>
    )
  }
  const title = oneLine(type === "commit" ? `Commit ${short}` : short, 200)
  return (
    <>
      <button type="button" className="chip hoverable" onClick={() => setIsOpen(true)}>
        <Icon name={type} />
        {name}
      </button>
      {isOpen && (
        <Dialog title={title} variant="sheet" onClose={() => setIsOpen(false)}>
          {type === "file" ? <FilePreview entry={entry} /> : <CommitPreview hash={value} />}
        </Dialog>
      )}
    </>
  )
}
