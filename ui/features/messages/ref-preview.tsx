import { counted, linesOf, oneLine, truncate } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { CodeBlock, Markdown } from "../../components/markdown.js"

const MAX_PREVIEW_LENGTH = 500_000

/** The snapshot taken when the message was sent. The hub never reads a referenced file from its own disk. */
export function FilePreview({ entry: { id, snapshot } }: { entry: Entry }) {
  const { data, error } = useHubQuery("snapshot", { id }, { meta: { isLive: false }, enabled: snapshot?.kept === true })
  if (!snapshot?.kept) {
    return (
      <EmptyState icon="file" title="The hub has no copy of this file">
        {snapshot ? `At ${counted(snapshot.size, "byte")} it was too large to keep.` : "Its sender attached none."} Look
        for it on the sender's machine.
      </EmptyState>
    )
  }
  if (!data) return <QueryFallback error={error} />
  const { path, content, encoding, size, sha256 } = data
  const isText = encoding === "utf8"
  const text = truncate(content, MAX_PREVIEW_LENGTH)
  return (
    <>
      <p className="meta">
        {oneLine(path)}
        <br />
        As it was when the message was sent · {counted(size, "byte")} · SHA-256 {sha256.slice(0, 12)}
      </p>
      {isText &&
        (/\.(md|markdown)$/i.test(path) ? <Markdown text={text} /> : <CodeBlock>{linesOf(text).join("\n")}</CodeBlock>)}
      {(!isText || text !== content) && (
        <p className="muted">
          {isText ? "This is its beginning." : "It is not text."} <code>earshot open {id}</code> gives the whole file.
        </p>
      )}
    </>
  )
}

export { CommitView as CommitPreview } from "../diff/commit-view.js"
