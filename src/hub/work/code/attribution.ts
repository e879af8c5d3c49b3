import { listed } from "../../../core/text.js"
import type { Repository } from "../../../shared/local/location.js"
import type { Git } from "../../system/git.js"
import { type Commit, historySince, listCommits, madeBy, makesCommit } from "./commits.js"
import { type Head, readBranch } from "./head.js"
import type { CodeStart, StoredCode } from "./record.js"
import { indexAfter, indexAfterTime, type Mark, type ReflogEntry } from "./reflog.js"

// Decides which commits are a task's: those that were made in its worktree since its claim, and that the branch still
// has. Where that can't be known for sure, a caveat says so.

/** Another task that has been worked on in the same worktree. */
export interface Neighbour {
  id: string
  member: number | undefined
  /** Where its work began, if that goes on. */
  activeSince?: Mark | null
  /** What it has on record, if its work here is over. */
  code?: StoredCode
}

/** A task, where its owner began on it, and what else was worked on there. */
export interface TaskInGit {
  id: string
  repository: Repository
  git: Git
  start: CodeStart
  neighbours: readonly Neighbour[]
}

export interface Attribution {
  tip: Head
  commits: Commit[]
  /** The same, with any that were made between the task's assignment and its claim. */
  withUnclaimed: Commit[]
  caveats: string[]
}

export async function attribute(work: TaskInGit, head: Head, reflog: readonly ReflogEntry[]): Promise<Attribution> {
  if (reflog.at(-1)?.to !== head.commit) return withoutReflog(work, head)
  const here = await attributeAt(work, head, reflog)
  if (here.commits.length > 0) return here
  // The owner may have committed on a branch, and then gone back to another.
  const left = branchLeft(work.repository, reflog.slice(indexAfter(reflog, work.start.mark)))
  const there = left && (await attributeAt(work, left, reflog))
  return there?.commits.length ? there : here
}

async function attributeAt(work: TaskInGit, tip: Head, reflog: readonly ReflogEntry[]): Promise<Attribution> {
  const claim = indexAfter(reflog, work.start.mark)
  const entries = reflog.slice(Math.min(claim, firstUnclaimed(work, reflog)))
  if (!entries.some(makesCommit)) return { tip, commits: [], withUnclaimed: [], caveats: [] }
  const history = await historySince(work.git, entries, tip.commit)
  const pauses = work.start.pauses ?? []
  const paused = new Set(
    pauses.flatMap(({ from, to }) => reflog.slice(indexAfter(reflog, from), indexAfter(reflog, to))),
  )
  const ours = (some: readonly ReflogEntry[], mayBeTaken = false) =>
    madeBy(
      some.filter(
        (entry) =>
          mentions(entry.detail, work.id) ||
          !(paused.has(entry) || isNamedForAnother(work, entry) || (!mayBeTaken && takersOf(work, entry).length > 0)),
      ),
      history,
    )

  const [claimed, withUnclaimed] = [ours(reflog.slice(claim)), ours(entries)]
  // If the owner's other tasks have taken every commit since the claim, then those served this task too.
  const commits = [claimed, withUnclaimed].find(({ length }) => length > 0) ?? ours(reflog.slice(claim), true)
  const caveats = sharingCaveats(work, reflog, commits)
  if (claimed.length > 0)
    caveats.push(
      ...takenCaveats(
        work,
        reflog.slice(claim).filter((entry) => !paused.has(entry)),
      ),
    )
  if (claimed.length === 0 && withUnclaimed.length > 0)
    caveats.push("They were made before the task was claimed, so they may be other work.")
  return { tip, commits, withUnclaimed: claimed.length > 0 ? withUnclaimed : commits, caveats }
}

/** Models forget to claim, or claim last. Their work then began once they had the task, and the one before was over. */
function firstUnclaimed({ start, neighbours }: TaskInGit, reflog: readonly ReflogEntry[]): number {
  if (start.offeredAt === null) return reflog.length
  const claim = indexAfter(reflog, start.mark)
  const ends = neighbours.map(({ code, activeSince = null }) => {
    if (code) return indexAfter(reflog, code.mark)
    return indexAfter(reflog, activeSince) < claim ? claim : 0
  })
  if (start.inherited?.worktree === start.worktree) ends.push(indexAfter(reflog, start.inherited.mark))
  return Math.max(indexAfterTime(reflog, start.offeredAt), ...ends)
}

/** The member's other tasks that have the commit on record. A member with several tasks finishes each after its commits. */
function takersOf({ start, neighbours }: TaskInGit, { to }: ReflogEntry): Neighbour[] {
  return neighbours.filter(
    ({ member, code }) => member === start.member && code?.commits.some(({ hash }) => hash === to),
  )
}

/** A commit whose subject names no task has gone to another only because that one was finished first. */
function takenCaveats(work: TaskInGit, entries: readonly ReflogEntry[]): string[] {
  const unsure = entries.filter(
    (entry) => makesCommit(entry) && !mentions(entry.detail, work.id) && !isNamedForAnother(work, entry),
  )
  const ids = [...new Set(unsure.flatMap((entry) => takersOf(work, entry).map(({ id }) => id)))]
  return ids.length > 0 ? [`Some of its work may be recorded on ${listed(ids, "and", 4)}.`] : []
}

function isNamedForAnother({ neighbours }: TaskInGit, { detail }: ReflogEntry): boolean {
  return neighbours.some((other) => mentions(detail, other.id))
}

function mentions(subject: string, id: string): boolean {
  return subject.split(/\W+/).includes(id)
}

function sharingCaveats({ id, neighbours }: TaskInGit, reflog: readonly ReflogEntry[], commits: Commit[]): string[] {
  const unsure = new Set(commits.filter(({ subject }) => !mentions(subject, id)).map(({ hash }) => hash))
  const others = neighbours.filter(({ code, activeSince = null }) =>
    code
      ? code.commits.some(({ hash }) => unsure.has(hash))
      : reflog.slice(indexAfter(reflog, activeSince)).some((entry) => makesCommit(entry) && unsure.has(entry.to)),
  )
  const ids = [...new Set(others.map((other) => other.id))]
  return ids.length > 0 ? [`They may include work on ${listed(ids, "and", 4)}, done in the same worktree.`] : []
}

/** The last branch that was left after a commit on it, if it is still there. */
function branchLeft(repository: Repository, entries: readonly ReflogEntry[]): Head | null {
  const lastCommit = entries.findLastIndex(makesCommit)
  const left = lastCommit < 0 ? undefined : entries.slice(lastCommit).find(({ action }) => action === "checkout")
  const branch = /^moving from (\S+) to /.exec(left?.detail ?? "")?.[1]
  return branch === undefined ? null : readBranch(repository, branch)
}

async function withoutReflog({ git, start }: TaskInGit, tip: Head): Promise<Attribution> {
  const revisions = ["--first-parent", "--no-merges", tip.commit, ...(start.commit ? [`^${start.commit}`] : [])]
  const commits = start.commit === tip.commit ? [] : await listCommits(git, revisions)
  const caveats = commits.length > 0 ? ["They may include others' commits, since git keeps no reflog there."] : []
  return { tip, commits, withUnclaimed: commits, caveats }
}
