import type { Worktree } from "../../contract/worktree.js"
import { isoTime } from "../../core/clock.js"
import { errorMessage } from "../../core/errors.js"
import { placeOf } from "../../shared/local/location.js"
import { query } from "../store/query.js"
import type { Store } from "../store/store.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Call, PrepareContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import { requireRepository } from "../team/repository.js"
import { type Checkout, inspectCheckout, repairAdvice } from "./checkout.js"
import { uncommittedWork } from "./client-settings.js"
import { creationOf, isBeingMade } from "./in-progress.js"
import { launchStatus } from "./launch-status.js"
import { outlastsWorktree } from "./membership.js"
import {
  findWorktree,
  listWorktrees,
  requireWorktree,
  type WorktreeRecord,
  type WorktreeSpec,
  worktreesFolder,
} from "./records.js"

const selectReportCount = query(({ selectFrom }, p: { member: number; since: number }) =>
  selectFrom("messages")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("sender", "=", p.member)
    .where("seq", ">", p.since)
    .where("kind", "=", "ingest")
    .where("withdrawn", "=", 0),
)

export async function countReports(tx: ReadTransaction, record: WorktreeRecord): Promise<number> {
  return (await tx.first(selectReportCount, record))?.count ?? 0
}

export async function showWorktree(context: PrepareContext, { name }: { name: string }): Promise<Worktree> {
  const unregistered = await context.read((call) => viewUnregistered(call, context.store, name))
  if (unregistered) return unregistered
  const record = await context.read((call) => requireWorktree(call, name))
  await context.pollClients()
  return viewWorktree(context, record)
}

/** A worktree whose set-up is running, and which has no record with a member yet. */
async function viewUnregistered(call: Call, store: Store, given: string): Promise<Worktree | null> {
  const { spec, role = null, progress } = creationOf(store, given) ?? {}
  if (!spec || !progress || (await findWorktree(call, given))) return null
  const { name, path, branch, creator } = spec
  const created = { createdBy: call.roster.get(creator).name, createdAt: isoTime(call.tx.now), base: baseName(spec) }
  const nothingYet = { reports: 0, ahead: 0, behind: 0, uncommitted: [], program: null, prompt: null, notes: [] }
  return {
    name,
    path,
    branch,
    member: name,
    role,
    state: "offline",
    missing: false,
    ...created,
    ...nothingYet,
    setup: progress,
  }
}

function baseName({ base }: WorktreeSpec): string {
  return base.branch?.replace(/^refs\/\w+\//, "") ?? base.commit.slice(0, 12)
}

export async function showWorktrees(context: PrepareContext): Promise<{ worktrees: Worktree[] }> {
  await context.pollClients()
  const all = await context.read(listWorktrees)
  return { worktrees: await Promise.all(all.map((record) => viewWorktree(context, record))) }
}

export async function viewWorktree(context: PrepareContext, record: WorktreeRecord): Promise<Worktree> {
  const { name } = record
  const { program, prompt } = await launchStatus(context, record)
  const { team, folder, retry, ...known } = await context.read(async (call) => {
    const member = call.roster.get(record.member)
    return {
      team: requireRepository(call),
      folder: worktreesFolder(call, record.repository),
      retry: outlastsWorktree(member) ? "earshot up runs it again." : "Remove the worktree, and create it again.",
      member: member.name,
      role: member.role,
      state: presenceOf(call, member).state,
      createdBy: call.roster.get(record.creator).name,
      reports: await countReports(call.tx, record),
    }
  })

  const checkout = inspectCheckout(team, record, folder)
  const { git, path, state } = checkout
  const isLinked = state === "linked"
  const notes = isLinked ? [] : [describeDamage(checkout)]
  const branch = isLinked ? placeOf(path)?.branch : record.branch
  if (!branch) notes.push("Its HEAD is detached.")
  const isSettingUp = record.isUnfinished && isBeingMade(context.store, record)
  if (record.isUnfinished && !isSettingUp) notes.push(`Its set-up did not finish. ${retry}`)
  let uncommitted: string[] = []
  try {
    if (isLinked) uncommitted = await uncommittedWork(checkout)
  } catch (cause) {
    // One damaged worktree must not fail the whole list.
    notes.push(`Its uncommitted files are not known: ${errorMessage(cause)}`)
  }

  return {
    name,
    path,
    branch: branch ?? record.branch,
    ...known,
    createdAt: isoTime(record.createdAt),
    missing: state === "foreign" || state === "gone",
    base: baseName(record),
    ...(await git.aheadBehind(record, isLinked ? path : null)),
    uncommitted,
    program,
    prompt,
    notes,
    ...(isSettingUp && { setup: creationOf(context.store, name)?.progress ?? "starting" }),
  }
}

function describeDamage(checkout: Checkout): string {
  if (checkout.state === "moved")
    return `It or its repository was moved, so its uncommitted files are not known. ${repairAdvice(checkout)}.`
  if (checkout.state === "foreign") return "Its folder is there, but is no worktree of this repository any more."
  return `Its folder is gone. If it was moved, run git worktree repair with its new path. If it was deleted, earshot worktree remove ${checkout.spec.name} clears up the rest.`
}
