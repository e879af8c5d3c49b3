import "./diff.css"
import { type ReactNode, useState } from "react"
import { counted, withCommas } from "../../../src/core/text.js"
import { Badge } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"
import { showPath } from "./file-path.js"
import type { FileSummary } from "./patch.js"

const STEP = 50
/** A change of at most this size is shown unfolded. */
const SMALL = { files: 4, lines: 120 }

interface Props<File> {
  files: File[]
  count?: number
  /** Draws a file's diff, once it is unfolded. */
  children(file: File): ReactNode
}

export function FileList<File extends FileSummary>({ files, count = files.length, children }: Props<File>) {
  const [limit, setLimit] = useState(STEP)
  const sum = (kind: "added" | "removed") => files.reduce((total, { lines }) => total + (lines?.[kind] ?? 0), 0)
  const total = { added: sum("added"), removed: sum("removed") }
  const isSmall = count <= SMALL.files && total.added + total.removed <= SMALL.lines
  if (count === 0) return null
  return (
    <div className="fold-list">
      <p className="file-total row meta">
        <span className="grow">{counted(count, "file")}</span>
        {count === files.length && <LineCounts lines={total} />}
      </p>
      {files.slice(0, limit).map((file) => (
        <Fold key={file.path} file={file} startsOpen={isSmall}>
          {children(file)}
        </Fold>
      ))}
      {files.length > limit && (
        <button type="button" className="diff-note text-button" onClick={() => setLimit(limit + STEP)}>
          Show {counted(Math.min(STEP, files.length - limit), "more file")}
        </button>
      )}
      {files.length <= limit && count > files.length && (
        <p className="diff-note meta">These are the first {files.length}.</p>
      )}
    </div>
  )
}

function Fold({ file, startsOpen, children }: { file: FileSummary; startsOpen: boolean; children: ReactNode }) {
  const { path, formerPath, change, lines } = file
  const [isOpen, setIsOpen] = useState(startsOpen)
  const nameAt = path.lastIndexOf("/") + 1
  return (
    <details className="changed-file" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <span className="file-name grow">
          {formerPath && <span className="muted">{showPath(formerPath)} → </span>}
          <span className="muted">{showPath(path.slice(0, nameAt))}</span>
          <wbr />
          {showPath(path.slice(nameAt))}
        </span>
        {(change === "added" || change === "deleted") && <Badge>{change === "added" ? "New" : humanize(change)}</Badge>}
        {lines && <LineCounts lines={lines} />}
      </summary>
      {isOpen && children}
    </details>
  )
}

function LineCounts({ lines: { added, removed } }: { lines: NonNullable<FileSummary["lines"]> }) {
  return (
    <span className="numeric">
      {added > 0 && <span className="green">+{withCommas(added)}</span>}{" "}
      {removed > 0 && <span className="red">−{withCommas(removed)}</span>}
    </span>
  )
}
