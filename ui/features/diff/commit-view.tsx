import { useMemo } from "react"
import { printable } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { QueryFallback } from "../../components/feedback.js"
import { DiffLines } from "./diff-lines.js"
import { FileList } from "./file-list.js"
import { splitCommit } from "./patch.js"

export function CommitView({ hash }: { hash: string }) {
  const { data, error } = useHubQuery("commit", { hash }, { meta: { isLive: false } })
  const { facts, subject, body, files } = useMemo(() => splitCommit(data?.text ?? ""), [data])
  if (!data) return <QueryFallback error={error} />
  return (
    <>
      <div className="stack">
        <strong>{printable(subject)}</strong>
        {body && <p className="commit-message">{printable(body)}</p>}
        <p className="commit-message meta">{printable(facts.join("\n"))}</p>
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
