import { resolve } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { quoted } from "../../core/text.js"
import { realPathOf } from "../../shared/local/location.js"
import { query } from "../store/query.js"
import type { WorktreeRow } from "../store/tables/briefing.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { HubProcess } from "../system/processes.js"
import type { Context } from "../team/context.js"
import type { Pane, Program } from "../team/launch-state.js"
import { fromStoredPath, toLinkedPath, toStoredPath } from "../team/stored-paths.js"
import type { Copied } from "./copying.js"

/** What is stored before git runs. A row that has only this, and no member, marks a creation that is unfinished. */
export interface WorktreeSpec {
  name: string
  path: string
  /** The main worktree of its repository, which is the team's own or a linked one. */
  repository: string
  branch: string
  /** The commit at which earshot made the branch. Null for a branch that was there before, which is never deleted. */
  branchStart: string | null
  creator: number
  /** The hash of the creating call's key, by which a repeat of that call finds the worktree. */
  keyHash: string | null
  /** The start point, and its full ref if that was a branch. */
  base: { branch: string | null; commit: string }
  /** The creator's PATH, on which git and tmux were found. */
  searchPath: string
  /** Whether it gets `copy` or `setup`. */
  hasRecipe?: boolean
  copied: Copied | null
  /** The hub that made it, until its creator has been told that this died meanwhile. */
  hub?: HubProcess
}

export interface WorktreeRecord extends WorktreeSpec {
  member: number
  createdAt: number
  /** The number of the `worktree.created` event. */
  since: number
  program: (Program & { pane: Pane }) | null
  /** The number of the message that holds the prompt. */
  prompt: number | null
  /** Its `copy` and `setup` are running, or were interrupted. */
  isUnfinished?: boolean
}

const selectAll = query(({ selectFrom }) => selectFrom("worktrees").selectAll())

const remove = query(({ deleteFrom }, p: { name: string }) => deleteFrom("worktrees").where("name", "=", p.name))

type Scope<Tx extends ReadTransaction = ReadTransaction> = Pick<Context<Tx>, "tx" | "root">

function parseRow(root: string | null, { name, member, details }: WorktreeRow): WorktreeRecord {
  const stored = JSON.parse(details)
  // In format 10, every worktree is in the team's own repository, on a new branch of its own name.
  const defaults = { repository: ".", branch: name, branchStart: stored.base?.commit, copied: null }
  const record: WorktreeRecord = { ...defaults, ...stored, name, member }
  return { ...record, path: fromStoredPath(root, record.path), repository: fromStoredPath(root, record.repository) }
}

export function worktreesFolder({ settings }: Context, repository: string): string {
  return realPathOf(resolve(repository, settings.worktrees.folder))
}

/** The oldest first. */
export async function listWorktrees({ tx, root, roster }: Context): Promise<WorktreeRecord[]> {
  const rows = (await tx.all(selectAll)).filter(({ member }) => member !== null)
  const records = rows.map((row) => {
    const record = parseRow(root, row)
    // A restart gives the program another process, and may give it another pane.
    const { launch } = roster.get(record.member).turns
    return launch?.pane ? { ...record, program: { ...launch.program, pane: launch.pane } } : record
  })
  return records.sort((a, b) => a.since - b.since)
}

export async function listInterrupted({ tx, root }: Scope): Promise<WorktreeSpec[]> {
  return (await tx.all(selectAll)).filter(({ member }) => member === null).map((row) => parseRow(root, row))
}

export async function saveRecord(
  { tx, root }: Scope<Transaction>,
  record: WorktreeSpec | WorktreeRecord,
): Promise<void> {
  const toStored = record.repository === root ? toStoredPath : toLinkedPath
  const paths = { path: toStored(root, record.path), repository: toStored(root, record.repository) }
  const { name, member, ...details } = { member: null, ...record, ...paths }
  await deleteRecord(tx, name)
  await tx.insert("worktrees", [{ name, member, details: JSON.stringify(details) }])
}

export async function deleteRecord(tx: Transaction, name: string): Promise<void> {
  await tx.run(remove, { name })
}

/** By the worktree's name, or by its member's, which differs after a rename. */
export async function findWorktree(context: Context, name: string): Promise<WorktreeRecord | undefined> {
  const [all, named] = [await listWorktrees(context), context.roster.find(name)]
  return all.find((one) => nameKey(one.name) === nameKey(name)) ?? all.find(({ member }) => member === named?.id)
}

export async function requireWorktree(context: Context, name: string): Promise<WorktreeRecord> {
  const found = await findWorktree(context, name)
  if (found) return found
  const names = (await listWorktrees(context)).map((one) => one.name)
  const message = `earshot has no worktree called ${quoted(name)}.${didYouMean(name, names)}`
  throw new EarshotError("not_found", message, "earshot worktree list shows those that it has made.")
}
