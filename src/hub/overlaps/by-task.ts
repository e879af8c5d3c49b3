import type { TaskOverlap } from "../../contract/overlap.js"
import type { Context } from "../team/context.js"
import { toStoredPath } from "../team/stored-paths.js"
import { formatTaskId, latestFinishedTasks, type StoredTask, unfinishedTasks } from "../work/tasks.js"
import type { Side } from "./sides.js"
import type { Finding } from "./survey.js"

const FINISHED_SEARCHED = 200

/** A side's tasks are those under way in its worktree, or else the last one done there that changed one of the files. */
export async function overlapsOfTasks({ tx, root }: Context, findings: readonly Finding[]): Promise<TaskOverlap[]> {
  if (findings.length === 0) return []
  const underWay = (await unfinishedTasks(tx)).filter(({ claimedAt }) => claimedAt !== null)
  const done = (await latestFinishedTasks(tx, FINISHED_SEARCHED)).filter(({ state }) => state === "done")

  const tasksOn = ({ worktree, branch }: Side, files: readonly string[]): string[] => {
    const stored = toStoredPath(root, worktree)
    const isHere = ({ code }: StoredTask) => code?.worktree === stored
    const isCause = ({ code }: StoredTask) => code?.branch === branch && code.files.some((file) => files.includes(file))
    const current = underWay.filter(isHere)
    return (current.length > 0 ? current : done.filter(isHere).filter(isCause).slice(0, 1)).map(formatTaskId)
  }

  return findings.flatMap(({ sides: [a, b], files, conflicts }) => {
    const view = (side: Side) => ({
      members: side.members.map(({ name }) => name),
      branch: side.branch,
      tasks: tasksOn(side, [...files, ...(conflicts ?? [])]),
    })
    const [first, second] = [view(a), view(b)]
    const against = (other: TaskOverlap["other"]) => (task: string) => ({
      task,
      other,
      files,
      conflicts: conflicts ?? [],
    })
    return [...first.tasks.map(against(second)), ...second.tasks.map(against(first))]
  })
}
