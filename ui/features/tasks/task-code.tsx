import { useEffect, useState } from "react"
import type { Output } from "../../../src/contract/operations.js"
import { shortCommit } from "../../../src/contract/wording/check.js"
import { counted, printable } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Dialog } from "../../components/dialog.js"
import { QueryFallback } from "../../components/feedback.js"
import { Section } from "../../components/section.js"
import { SegmentedControl } from "../../components/segmented-control.js"
import { CommitView } from "../diff/commit-view.js"
import { DiffLines } from "../diff/diff-lines.js"
import { FileList } from "../diff/file-list.js"
import { PathList } from "../diff/file-path.js"

type Code = NonNullable<Task["code"]>
type ChangedFile = Output<"taskChanges">["files"][number]

const COMMITS_AT_FIRST = 5

/** The code of the task `id`. */
export function TaskCode({ title, id, code }: { title: string; id: string; code: Code }) {
  const { repository, branch, commitCount, uncommitted, uncommittedCount, caveats } = code
  return (
    <Section title={title}>
      <p className="small">
        {commitCount > 0 ? counted(commitCount, "commit") : "No commits"} on{" "}
        {branch ? <code>{printable(branch)}</code> : "a detached HEAD"}
        {repository && ` in ${printable(repository)}`}
      </p>
      {caveats.map((caveat) => (
        <p key={caveat} className="small amber">
          {caveat}
        </p>
      ))}
      {commitCount > 0 && <Commits {...code} />}
      {code.diff && <Changes id={id} code={code} />}
      {uncommitted && uncommitted.length > 0 && (
        <PathList label="Uncommitted, and not shown:" paths={uncommitted} count={uncommittedCount} />
      )}
    </Section>
  )
}

function Commits({ commits, commitCount }: Code) {
  const [showsAll, setShowsAll] = useState(false)
  const [opened, setOpened] = useState<string | null>(null)
  const shown = showsAll ? commits : commits.slice(-COMMITS_AT_FIRST)
  return (
    <>
      {shown.length < commits.length && (
        <button type="button" className="text-button" onClick={() => setShowsAll(true)}>
          Show {counted(commits.length - shown.length, "earlier commit")}
        </button>
      )}
      {showsAll && commitCount > commits.length && <p className="meta">These are the latest {commits.length}.</p>}
      <ol className="commit-list">
        {shown.map(({ hash, subject }) => (
          <li key={hash}>
            <button type="button" className="row hoverable" onClick={() => setOpened(hash)}>
              <code>{shortCommit(hash)}</code>
              <span className="truncate">{printable(subject)}</span>
            </button>
          </li>
        ))}
      </ol>
      {opened && (
        <Dialog title={`Commit ${shortCommit(opened)}`} variant="sheet" onClose={() => setOpened(null)}>
          <CommitView hash={opened} />
        </Dialog>
      )}
    </>
  )
}

function Changes({ id, code }: { id: string; code: Code }) {
  const [scope, setScope] = useState<"own" | "whole">("own")
  const command = (scope === "whole" && code.wholeDiff) || code.diff
  const input = { id, whole: scope === "whole" }
  const { data, error, refetch } = useHubQuery("taskChanges", input, { meta: { isLive: false } })
  // The command names the commits, so git has something new to say only when that changes.
  useEffect(() => {
    if (command) void refetch({ cancelRefetch: false })
  }, [command, refetch])
  return (
    <div className="task-changes stack">
      {code.wholeDiff && (
        <SegmentedControl
          label="Changes of"
          options={["own", "whole"]}
          value={scope}
          format={(option) => (option === "own" ? `Only ${id}` : "The whole work")}
          onChange={setScope}
        />
      )}
      {data ? (
        <FileList files={data.files} count={data.count}>
          {(file) => <FileDiff file={file} repository={data.repository} />}
        </FileList>
      ) : (
        <QueryFallback error={error} />
      )}
      {!data && error && <PathList label="It changed" paths={code.files} count={code.fileCount} />}
      <p className="suggested-command small">
        In a terminal: <code>{printable(command ?? "")}</code>
      </p>
    </div>
  )
}

function FileDiff({
  file: { path, formerPath, ranges },
  repository,
}: {
  file: ChangedFile
  repository: string | null
}) {
  const input = { repository: repository ?? undefined, ranges, path, formerPath: formerPath ?? undefined }
  const { data, error } = useHubQuery("fileDiff", input, {
    meta: { isLive: false },
    staleTime: Number.POSITIVE_INFINITY,
  })
  return data ? <DiffLines {...data} /> : <QueryFallback error={error} />
}
