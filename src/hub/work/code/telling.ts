import { describeCode, describeEarlierCode, type EarlierCode, listFiles } from "../../../contract/wording/task-code.js"
import { listed, oneLine } from "../../../core/text.js"
import { joinTexts, type QuotingText, quoteOf, quoting } from "../../mail/quotes.js"
import type { ReadTransaction } from "../../store/transaction.js"
import type { Context } from "../../team/context.js"
import { linkedRepositoryOf } from "../../team/repository.js"
import { fromStoredPath } from "../../team/stored-paths.js"
import type { Teammate } from "../../team/teammate.js"
import { isGuest } from "../../team/tokens.js"
import { homeOf } from "../../team/workplaces.js"
import { sourcesOf } from "../authorship.js"
import { formatTaskId, listTasks, loadTasks, requireTask, type StoredTask } from "../tasks.js"
import { readHead } from "./head.js"
import { joinCode, type StoredCode } from "./record.js"
import { type Reader, shortHash, viewCode } from "./view.js"

// What members are told of code: their own task's, and that of the tasks which it reviews or comes after.

/** A task that comes after more than this many is told only the ids of the rest. */
const MAX_TOLD = 4

interface Earlier {
  /** A task, and then its revisions. The last names the work. */
  tasks: StoredTask[]
  task: StoredTask
  code: StoredCode
}

/** The lines for the message that gives a task to its owner. Null if no code has to do with it. */
export async function codeBriefing(context: Context, task: StoredTask, owner: Teammate): Promise<QuotingText | null> {
  const earlier = await earlierWork(context, task, owner.id)
  if (earlier.length === 0 && !task.code) return null
  const isRemote = owner.declared?.run?.by === "a2a" || (await isGuest(context.tx, owner))
  const reader = { worktree: await homeOf(context, owner), maySeeFolders: !isRemote }
  const parts = earlier
    .slice(0, MAX_TOLD)
    .map((one) => quoteLines(describeEarlierCode(viewEarlier(context, task, one, reader)), one.tasks))
  const untold = earlier.slice(MAX_TOLD).map((one) => one.task)
  if (untold.length > 0) parts.push(quoting`More code is on ${listTasks(untold)}.`)
  if (task.code) {
    const lines = describeCode(
      viewCode(context, task.code, reader),
      "Code so far",
      mergeCommand(context, task.code, reader),
    )
    parts.push(quoteLines(lines, [task]))
  }
  const said = parts.filter(({ text }) => text)
  return said.length > 0 ? joinTexts(said, "\n") : null
}

export async function viewEarlierCode(context: Context, task: StoredTask, reader: Reader): Promise<EarlierCode[]> {
  return (await earlierWork(context, task, task.owner)).map((one) => viewEarlier(context, task, one, reader))
}

/** A note for the member that has finished a task, or handed it off. */
export function uncommittedNotes({ code, number }: StoredTask): string[] {
  if (!code?.uncommitted?.length) return []
  return [
    `Left uncommitted, and so not in ${formatTaskId(number)}'s code: ${listFiles(code.uncommitted, code.uncommittedCount)}`,
  ]
}

/** A line that says where the commits of these finished tasks are, after a line break. Empty if they have none. */
export function describeBranches(tasks: readonly StoredTask[]): QuotingText {
  const places = new Map<string, StoredTask[]>()
  for (const task of tasks.toSorted((a, b) => a.number - b.number)) {
    const { code, state } = task
    if (state !== "done" || !code?.commitCount) continue
    const place = oneLine(
      `${code.branch ?? shortHash(code.head)}${code.repository ? ` in ${code.repository}` : ""}`,
      100,
    )
    places.set(place, [...(places.get(place) ?? []), task])
  }
  const named = [...places].map(([place, some]) => `${place} (${some.map(formatTaskId).slice(-8).join(", ")})`)
  if (named.length === 0) return quoting``
  return quoting`\n${named.length > 1 ? "Branches" : "Branch"}: ${quoteLines([listed(named, "and", 20)], [...places.values()].flat())}`
}

function quoteLines(lines: string[], tasks: readonly StoredTask[]): QuotingText {
  return quoteOf(
    lines.join("\n"),
    tasks.flatMap((task) => sourcesOf(task, "code")),
  )
}

function viewEarlier(context: Context, later: StoredTask, { task, code }: Earlier, reader: Reader): EarlierCode {
  const merge = later.reviews === null ? mergeCommand(context, code, reader) : null
  return { task: formatTaskId(task), code: viewCode(context, code, reader), merge }
}

/** Null if the reader has the commits for certain, or works in another repository. Otherwise a merge does no harm. */
function mergeCommand(context: Context, code: StoredCode, { worktree }: Reader): string | null {
  const { root } = context
  const repository = worktree === null ? null : linkedRepositoryOf(context, worktree)
  if (code.commitCount === 0 || repository !== code.repository) return null
  const head = worktree === null ? null : readHead(worktree)
  const isSameBranch = worktree === fromStoredPath(root, code.worktree) && head?.branch === code.branch
  if ((isSameBranch || head?.commit === code.head) && code.unmerged.length === 0) return null
  return `git merge ${[...code.unmerged, code.head].map(shortHash).join(" ")}`
}

/** The work that a task reviews, revises for another member, or comes after. */
async function earlierWork({ tx }: Context, later: StoredTask, owner: number | null): Promise<Earlier[]> {
  if (later.reviews !== null) {
    const task = await requireTask(tx, later.reviews)
    return task.code ? [{ tasks: [task], task, code: task.code }] : []
  }
  const revised = (await loadTasks(tx, later.revises === null ? [] : [later.revises])).filter(
    (one) => one.owner !== owner,
  )
  const byOriginal = new Map<number, StoredTask[]>()
  for (const earlier of [...revised, ...(await loadTasks(tx, later.after))]) {
    const series = await seriesUpTo(tx, await workBehind(tx, earlier))
    const original = series[0]?.number ?? 0
    if (series.length > (byOriginal.get(original)?.length ?? 0)) byOriginal.set(original, series)
  }
  return [...byOriginal.values()].flatMap((tasks) => {
    const task = tasks.at(-1)
    const [first, ...rest] = tasks.flatMap(({ code }) => code ?? [])
    const code = first && rest.reduce((all, next) => ({ ...joinCode(all, next), whole: next.whole }), first)
    return task?.state === "done" && code && code.commitCount + code.uncommittedCount > 0 ? [{ tasks, task, code }] : []
  })
}

/** To come after a review is to come after the work that was approved in the end. */
async function workBehind(tx: ReadTransaction, task: StoredTask): Promise<StoredTask> {
  const next = task.settledBy ?? task.reviews
  return next === null ? task : workBehind(tx, await requireTask(tx, next))
}

async function seriesUpTo(tx: ReadTransaction, task: StoredTask): Promise<StoredTask[]> {
  return task.revises === null ? [task] : [...(await seriesUpTo(tx, await requireTask(tx, task.revises))), task]
}
