import { useEffect } from "react"
import type { TaskOverlap } from "../../../src/contract/overlap.js"
import { SECOND } from "../../../src/core/duration.js"
import { listed, oneLine, printable } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { Badge } from "../../components/badge.js"
import { Section } from "../../components/section.js"
import { Link, taskPath } from "../../lib/router.js"
import { PathList } from "../diff/file-path.js"
import { Notice } from "./notice.js"

// Each look runs git in every worktree, so it doesn't follow every event.
const LOOK_INTERVAL = 30 * SECOND

export interface Overlaps {
  of(task: string): TaskOverlap[]
  /** What could not be found out. */
  notes: string[]
}

/** Looks again at once when `workUnderWay` changes, and not at all until that is known. */
export function useOverlaps(workUnderWay: string | undefined): Overlaps {
  const enabled = workUnderWay !== undefined
  const options = { meta: { isLive: false }, refetchInterval: LOOK_INTERVAL, enabled }
  const { data, error, refetch } = useHubQuery("overlaps", { byTask: true }, options)
  useEffect(() => {
    if (workUnderWay !== undefined) void refetch({ cancelRefetch: false })
  }, [workUnderWay, refetch])
  return {
    of: (id) => data?.tasks?.filter(({ task }) => task === id) ?? [],
    notes: error?.code === "program_failed" ? [`Overlaps are not known: ${error.message}`] : (data?.notes ?? []),
  }
}

export function OverlapBadges({ overlaps }: { overlaps: TaskOverlap[] }) {
  const others = (isConflict: boolean) => {
    const sides = overlaps.filter(({ conflicts }) => conflicts.length > 0 === isConflict).map(({ other }) => other)
    return listed([...new Set(sides.flatMap(({ tasks, members }) => (tasks.length > 0 ? tasks : members)))], "and", 3)
  }
  const [conflicting, overlapping] = [others(true), others(false)]
  if (overlaps.length === 0) return null
  return (
    <span className="overlap-badges row wrap">
      {conflicting && <Badge tone="red">Conflicts with {conflicting}</Badge>}
      {overlapping && <Badge tone="amber">Overlaps with {overlapping}</Badge>}
    </span>
  )
}

export function OverlapSection({ overlaps }: { overlaps: TaskOverlap[] }) {
  if (overlaps.length === 0) return null
  return (
    <Section title="Overlaps of its worktree">
      {overlaps.map(({ other: { members, branch, tasks }, files, conflicts }) => {
        const merged = files.filter((file) => !conflicts.includes(file))
        const verb = conflicts.length > 0 ? "Conflicts" : "Overlaps"
        return (
          <Notice
            key={members.join()}
            tone={conflicts.length > 0 ? "red" : "amber"}
            title={`${verb} with ${listed(members)}${branch ? ` (${oneLine(branch)})` : ""}`}
          >
            {conflicts.length > 0 && <PathList label="git can't merge" paths={conflicts} />}
            {merged.length > 0 && <PathList label="Both change" paths={merged} />}
            {tasks.length > 0 && (
              <p className="row wrap">
                {tasks.map((id) => (
                  <Link key={id} to={taskPath(id)} className="button">
                    Open {id}
                  </Link>
                ))}
              </p>
            )}
          </Notice>
        )
      })}
    </Section>
  )
}

export function OverlapNotes({ notes }: Pick<Overlaps, "notes">) {
  return notes.map((note) => (
    <p key={note} className="board-note meta">
      {printable(note)}
    </p>
  ))
}
