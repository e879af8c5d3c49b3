import type { Repository, TeamLocation } from "../../../shared/local/location.js"
import { isGuestCall } from "../../team/access.js"
import type { Call, PrepareContext, WriteCall } from "../../team/context.js"
import { fromStoredPath, toStoredPath } from "../../team/stored-paths.js"
import type { Teammate } from "../../team/teammate.js"
import {
  findUnfinished,
  formatTaskId,
  requireTask,
  type StoredTask,
  tasksFinishedSince,
  unfinishedTasks,
  updateTask,
} from "../tasks.js"
import type { Neighbour } from "./attribution.js"
import { findHead } from "./head.js"
import { blankCode, readCode } from "./reading.js"
import type { CodeStart, StoredCode } from "./record.js"
import { markBefore, readMark } from "./reflog.js"
import { gitFor, workplaceOf, worktreeAt } from "./workplace.js"

// Keeps a task's record of its code. A handler's `prepare` reads git, and its `run` stores what was read.

/**
 *   claim    the caller starts on the task
 *   finish   its work is over, whether or not the caller has claimed it
 *   release  it is taken from its owner
 *   look     it goes on, and nothing is stored
 */
export type Occasion = "claim" | "finish" | "release" | "look"

export interface CodeUpdate {
  /** The task as it was when git was read. */
  task: StoredTask
  start: CodeStart
  code: StoredCode | undefined
}

const GONE = "Its worktree was gone by the end, so its last commits are not known."

type Choice = (call: Call) => Promise<StoredTask | undefined>

/** Null if there is nothing new to record. Nothing that goes wrong with git keeps a task from changing. */
export async function prepareCode(
  context: PrepareContext,
  occasion: Occasion,
  choose: Choice,
): Promise<CodeUpdate | null> {
  const plan = await context.read(async (call) => {
    const task = await choose(call)
    // A review changes no code. Its subject is the code of the task that it reviews.
    return task?.reviews === null ? makePlan(call, task, occasion) : null
  })
  return plan && carryOut(context, plan).catch(() => null)
}

/** Does nothing if the task has changed hands or ended since git was read. */
export async function storeCode({ tx }: WriteCall, number: number, update: CodeUpdate | null): Promise<void> {
  const task = await findUnfinished(tx, number)
  if (!task || update?.task.number !== number || update.task.owner !== task.owner) return
  const { start, code } = update
  const earlier = task.authors?.code?.filter(({ member }) => member !== start.member) ?? []
  const authors = { ...task.authors, code: [...earlier, { member: start.member }] }
  await updateTask(tx, task, { codeStart: start, code, authors })
}

interface Plan {
  task: StoredTask
  occasion: Occasion
  team: TeamLocation
  member: Teammate
  /** The work that is under way, which may be a former owner's. */
  current: CodeStart | null
  /** Where the member starts on the task with this call. */
  next: Repository | null
  /** It claimed the task in the main worktree, and works in `next` now. */
  hasLeftMain: boolean
}

async function makePlan(call: Call, task: StoredTask, occasion: Occasion): Promise<Plan | null> {
  const { root, dir, roster, speaker } = call
  const member = task.owner === null ? speaker : roster.get(task.owner)
  const isOwn = member.id === speaker.id
  const current = task.codeStart && !task.codeStart.isOver ? task.codeStart : null
  const goesOn = current?.member === member.id && task.claimedAt !== null
  const isNeeded = {
    claim: isOwn && !goesOn,
    finish: isOwn || speaker.human,
    release: isOwn || !isGuestCall(call),
    look: goesOn && task.state !== "checking" && !isGuestCall(call),
  }[occasion]
  if (root === null || dir === null || !isNeeded) return null

  const team = { root, dir }
  const claimedIn = goesOn ? fromStoredPath(root, current.worktree) : null
  const mayStart = occasion !== "look" && (occasion !== "release" || task.owner === speaker.id)
  const workplace = mayStart ? await workplaceOf(call, team, member, claimedIn) : null
  const next = workplace?.worktree === claimedIn ? null : workplace
  const hasLeftMain = next?.mainWorktree === claimedIn
  return current || next ? { task, occasion, team, member, current, next, hasLeftMain } : null
}

async function carryOut(context: PrepareContext, plan: Plan): Promise<CodeUpdate | null> {
  const { task, occasion, team, member, current, next } = plan
  if (next && current && plan.hasLeftMain) return followMove(context, plan, current, next)
  const earlier = (current && (await readSince(context, plan, current))) ?? task.code
  if (!next) {
    const isOver = occasion === "release" || occasion === "claim"
    return current && { task, start: { ...current, isOver }, code: earlier }
  }
  const head = await findHead(gitFor(team, next.worktree, member), next.worktree)
  const inherited = earlier?.commitCount ? earlier : undefined
  const start = {
    member: member.id,
    worktree: toStoredPath(team.root, next.worktree),
    commit: head?.commit ?? null,
    mark: readMark(next.gitDir),
    offeredAt: offeredAt(task, member, next),
    inherited,
    isOver: occasion === "release",
  }
  const code = occasion === "claim" ? null : await readSince(context, plan, start)
  return { task, start, code: code ?? inherited ?? (head ? blankCode(team, next.worktree, head) : undefined) }
}

/** The work is what was committed in the new worktree since the claim. What happened in the main one is others'. */
async function followMove(
  context: PrepareContext,
  plan: Plan,
  current: CodeStart,
  next: Repository,
): Promise<CodeUpdate> {
  const { task, team, occasion } = plan
  const mark = markBefore(task.claimedAt ?? 0)
  const start = { ...current, worktree: toStoredPath(team.root, next.worktree), mark, isOver: occasion === "release" }
  return { task, start, code: (await readSince(context, plan, start)) ?? task.code }
}

/** Anybody may have committed in the main worktree while a task lay free, and a human does so all day. */
function offeredAt(task: StoredTask, member: Teammate, { worktree, mainWorktree }: Repository): number | null {
  if (member.human || (worktree === mainWorktree && task.owner === null)) return null
  if (task.readySince === null && task.claimedAt === null && !task.assignment?.isTold) return null
  return Math.max(task.assignment?.at ?? task.claimedAt ?? 0, task.readySince ?? 0)
}

async function readSince(
  context: PrepareContext,
  { task, team, member }: Plan,
  start: CodeStart,
): Promise<StoredCode | null> {
  const repository = worktreeAt(fromStoredPath(team.root, start.worktree))
  const { code } = task
  // The claim's record has no commits, and must not pass for all that was done.
  if (!repository)
    return code
      ? { ...code, uncommitted: null, uncommittedCount: 0, caveats: [...new Set([...code.caveats, GONE])] }
      : null
  const { neighbours, revised } = await context.read(async (call) => ({
    neighbours: await neighboursOf(call, task, start),
    revised: task.revises === null ? undefined : (await requireTask(call.tx, task.revises)).code,
  }))
  const git = gitFor(team, repository.worktree, member)
  return readCode(team, { id: formatTaskId(task), repository, git, start, neighbours }, revised)
}

async function neighboursOf({ tx }: Call, task: StoredTask, { worktree, offeredAt }: CodeStart): Promise<Neighbour[]> {
  const since = Math.min(offeredAt ?? tx.now, task.claimedAt ?? task.createdAt) - 1
  const others = [...(await unfinishedTasks(tx)), ...(await tasksFinishedSince(tx, since))]
  return others.flatMap(({ number, state, code, codeStart }) => {
    if (number === task.number || !codeStart) return []
    const id = formatTaskId(number)
    const { member, mark, inherited, isOver } = codeStart
    const found: Neighbour[] = inherited?.worktree === worktree ? [{ id, member: undefined, code: inherited }] : []
    if (codeStart.worktree !== worktree) return found
    if (state === "active" && !isOver) return [...found, { id, member, activeSince: mark }]
    return code?.mark ? [...found, { id, member, code }] : found
  })
}
