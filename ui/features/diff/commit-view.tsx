import { useMemo } from "react"
import { linesOf } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { QueryFallback } from "../../components/feedback.js"
import { CodeBlock } from "../../components/markdown.js"
import { DiffLines } from "./diff-lines.js"
import { FileList } from "./file-list.js"
import { splitCommit } from "./patch.js"

export function CommitView({ hash }: { hash: string }) {
  const { data, error } = useHubQuery("commit", { hash }, { meta: { isLive: false } })
  const { header, files } = useMemo(() => splitCommit(data?.text ?? ""), [data])
  if (!data) return <QueryFallback error={error} />
  return (
    <>
      <div className="commit-header">
        <CodeBlock>{linesOf(header.replace(/^ {4}/gm, "")).join("\n")}</CodeBlock>
      </div>
      {data.isCut && (
        <p className="small amber">
          This is only its beginning. <code>git show {hash.slice(0, 12)}</code> prints all of it.
        </p>
      )}
      <FileList files={files}>
        {(file) => <DiffLines text={file.patch} isCut={data.isCut && file === files.at(-1)} />}
      </FileList>
    </>
  )
}
