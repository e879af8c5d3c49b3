import type { ReactNode } from "react"
import { counted, linesOf, oneLine, truncate } from "../../../src/core/text.js"
import { useHub } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Empty, Missing } from "../../components/feedback.js"
import { Code, Markdown } from "../../components/markdown.js"

const FIXED = { meta: { isFixed: true } } as const
const LONGEST = 500_000

/** The file as it was when the message was sent. The hub never reads one from its own disk for a message. */
export function Snapshot({ entry: { id, snapshot } }: { entry: Entry }): ReactNode {
  const { data, error } = useHub("snapshot", { id }, { ...FIXED, enabled: snapshot?.kept === true })
  if (!snapshot?.kept) {
    return (
      <Empty icon="file" title="The hub has no copy of this file">
        {snapshot ? `At ${counted(snapshot.size, "byte")} it was too large to keep.` : "Its sender attached none."} Look
        for it on the sender's machine.
      </Empty>
    )
  }
  if (!data) return <Missing error={error} />
  const { path, content, encoding, size, sha256 } = data
  const isShown = encoding === "utf8"
  const text = truncate(content, LONGEST)
  return (
    <>
      <p className="stamp">
        {oneLine(path)}
        <br />
        As it was when the message was sent · {counted(size, "byte")} · SHA-256 {sha256.slice(0, 12)}
      </p>
      {isShown && (/\.(md|markdown)$/i.test(path) ? <Markdown text={text} /> : <Code>{linesOf(text).join("\n")}</Code>)}
      {(!isShown || text !== content) && (
        <p className="muted">
          {isShown ? "This is its beginning." : "It is not text."} <code>earshot open {id}</code> gives the whole file.
        </p>
      )}
    </>
  )
}

function changeIn(line: string): string | undefined {
  if (/^(\+\+\+|---|@@|diff|index)( |$)/.test(line)) return "place"
  return { "+": "added", "-": "removed" }[line.charAt(0)]
}

export function Commit({ hash }: { hash: string }): ReactNode {
  const { data, error } = useHub("commit", { hash }, FIXED)
  if (!data) return <Missing error={error} />
  return (
    <>
      <Code>
        {linesOf(data.text.trimEnd()).map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a commit never changes
          <span key={index} data-change={changeIn(line)}>{`${line}\n`}</span>
        ))}
      </Code>
      {data.isCut && (
        <p className="muted">
          This is its beginning. <code>git show {hash.slice(0, 12)}</code> prints the rest.
        </p>
      )}
    </>
  )
}
