import type { Repository, TeamLocation } from "../../../shared/local/location.js"
import { isGuestCall } from "../../team/access.js"
import type { Call, Context, PrepareContext, WriteCall } from "../../team/context.js"
import { fromStoredPath, toStoredPath } from "../../team/stored-paths.js"
import type { Teammate } from "../../team/teammate.js"
import {
  activeTasksOf,
  findUnfinished,
  formatTaskId,
  isSubmitted,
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
 *   show     it goes on, and nothing is stored
 */
export type Occasion = "claim" | "finish" | "release" | "show"

export interface CodeUpdate {
  /** The task as it was when git was read. */
  task: StoredTask
  occasion: Occasion
  start: CodeStart
  code: StoredCode | undefined
}

const UNREADABLE = "Its worktree was gone or had no commit by the end, so its last commits are not known."
const PAUSES_KEPT = 20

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
  const read = plan && (await readPlanned(context, plan))
  return read && { task: plan.task, occasion, ...read }
}

/** Does nothing if another call has overtaken this one since git was read, and made what was read out of date. */
export async function storeCode({ tx }: WriteCall, number: number, update: CodeUpdate | null): Promise<void> {
  const task = await findUnfinished(tx, number)
  if (!task || update?.task.number !== number) return
  const { task: before, occasion, start, code } = update
  if (task.owner !== before.owner && task.owner !== start.member) return
  if (occasion === "claim" && task.claimedAt !== before.claimedAt) return
  const earlier = task.authors?.code?.filter(({ member }) => member !== start.member) ?? []
  const authors = { ...task.authors, code: [...earlier, { member: start.member }] }
  await updateTask(tx, task, { codeStart: start, code, authors })
}

/** For a task that is active again after a check. If its owner has gone on to another, the commits since are that one's. */
export async function startAfterCheck({ tx, root }: Context, task: StoredTask): Promise<CodeStart | undefined> {
  const { number, code, codeStart: start } = task
  if (!start || !code) return start
  const others = await activeTasksOf(tx, start.member)
  const hasGoneOn = others.some((other) => other.number !== number && other.codeStart?.worktree === start.worktree)
  const repository = hasGoneOn ? worktreeAt(fromStoredPath(root, start.worktree)) : null
  if (!repository) return start
  const pause = { from: code.mark, to: readMark(repository.gitDir) }
  return { ...start, pauses: [...(start.pauses ?? []), pause].slice(-PAUSES_KEPT) }
}

type Reading = Pick<CodeUpdate, "start" | "code">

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
  /** The owner has finished it, so what the worktree has gained since is other work. */
  keepsCode: boolean
}

async function makePlan(call: Call, task: StoredTask, occasion: Occasion): Promise<Plan | null> {
  const { root, dir, roster, speaker } = call
  const member = task.owner === null ? speaker : roster.get(task.owner)
  const isOwn = member.id === speaker.id
  const current = task.codeStart && !task.codeStart.isOver ? task.codeStart : null
  const goesOn = current?.member === member.id && task.claimedAt !== null
  const isNeeded = {
    claim: isOwn && !goesOn,
    finish: isOwn || (speaker.human && !isSubmitted(task)),
    release: isOwn || !isGuestCall(call),
    show: goesOn && !isSubmitted(task) && !isGuestCall(call),
  }[occasion]
  if (root === null || dir === null || !isNeeded) return null

  const team = { root, dir }
  const claimedIn = goesOn ? fromStoredPath(root, current.worktree) : null
  const mayStart = occasion !== "show" && (occasion !== "release" || task.owner === speaker.id)
  const workplace = mayStart ? await workplaceOf(call, team, member, claimedIn) : null
  const next = workplace?.worktree === claimedIn ? null : workplace
  const hasLeftMain = next?.mainWorktree === claimedIn
  const keepsCode = !isOwn && isSubmitted(task)
  return current || next ? { task, occasion, team, member, current, next, hasLeftMain, keepsCode } : null
}

async function readPlanned(context: PrepareContext, plan: Plan): Promise<Reading | null> {
  const { task, occasion, team, member, current, next } = plan
  if (next && current && plan.hasLeftMain) return readAfterMove(context, plan, current, next)
  const earlier = (current && !plan.keepsCode && (await readSince(context, plan, current))) || task.code
  if (!next) {
    const isOver = occasion === "release" || occasion === "claim"
    return current && { start: { ...current, isOver }, code: earlier }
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
  return { start, code: code ?? inherited ?? (head ? blankCode(team, next.worktree, head) : undefined) }
}

/** The work is what was committed in the new worktree since the claim. What happened in the main one is others'. */
async function readAfterMove(
  context: PrepareContext,
  plan: Plan,
  current: CodeStart,
  next: Repository,
): Promise<Reading> {
  const { task, team, occasion } = plan
  const mark = markBefore(task.claimedAt ?? 0)
  const start = { ...current, worktree: toStoredPath(team.root, next.worktree), mark, isOver: occasion === "release" }
  return { start, code: (await readSince(context, plan, start)) ?? task.code }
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
  if (!repository) return outdatedCode(task)
  const { neighbours, revised } = await context.read(async (call) => ({
    neighbours: await neighboursOf(call, task, start),
    revised: task.revises === null ? undefined : (await requireTask(call.tx, task.revises)).code,
  }))
  const git = gitFor(team, repository.worktree, member)
  const work = { id: formatTaskId(task), repository, git, start, neighbours }
  return (await readCode(team, work, revised)) ?? outdatedCode(task)
}

/** The claim's record has no commits, and must not pass for all that was done. */
function outdatedCode({ code }: StoredTask): StoredCode | null {
  if (!code) return null
  const caveats = [...new Set([...code.caveats, UNREADABLE])]
  return { ...code, uncommitted: null, uncommittedCount: 0, caveats, isOutdated: true }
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
