import { resolve } from "node:path"
import type { ClientName } from "../../../contract/client-names.js"
import { EarshotError } from "../../../core/errors.js"
import { nameKey } from "../../../core/names.js"
import { didYouMean } from "../../../core/suggest.js"
import { quoted } from "../../../core/text.js"
import { realPathOf } from "../../../shared/local/location.js"
import { query } from "../../store/query.js"
import type { WorktreeRow } from "../../store/tables/briefing.js"
import type { ReadTransaction, Transaction } from "../../store/transaction.js"
import type { Context } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { fromStoredPath, toStoredPath } from "../../team/stored-paths.js"
import type { Pane } from "./tmux.js"

// A worktree is recorded before git is run, with no member. One that is found so later was cut short, and is undone.

export interface Intent {
  /** Also the name of its branch. */
  name: string
  path: string
  creator: number
  /** Of the call that made it, so that a repeated call finds it. */
  keyHash: string | null
  /** The branch that it started from, if it was one, and the commit. */
  base: { branch: string | null; commit: string }
  /** The creator's PATH, on which git and tmux were found. */
  searchPath: string
}

export interface Made extends Intent {
  member: number
  createdAt: number
  /** The number of the event that recorded it. */
  since: number
  program: { client: ClientName | null; command: string | null; pane: Pane } | null
  /** The number of the message that holds the prompt. */
  prompt: number | null
}

const selectAll = query(({ db, team }) => db.selectFrom("worktrees").selectAll().where("team", "=", team))

const remove = query(({ db, team }, p: { name: string }) =>
  db.deleteFrom("worktrees").where("team", "=", team).where("name", "=", p.name),
)

type Team<Tx extends ReadTransaction = ReadTransaction> = Pick<Context<Tx>, "tx" | "root">

function recordOf(root: string | null, { name, member, details }: WorktreeRow): Made {
  const record: Made = { ...JSON.parse(details), name, member }
  return { ...record, path: fromStoredPath(root, record.path) }
}

export function folderForWorktrees(context: Context): string {
  return realPathOf(resolve(requireRepository(context).root, context.settings.worktrees.folder))
}

/** The oldest first. */
export async function madeWorktrees({ tx, root }: Team): Promise<Made[]> {
  const rows = (await tx.all(selectAll)).filter(({ member }) => member !== null)
  return rows.map((row) => recordOf(root, row)).sort((a, b) => a.since - b.since)
}

export async function unfinishedWorktrees({ tx, root }: Team): Promise<Intent[]> {
  return (await tx.all(selectAll)).filter(({ member }) => member === null).map((row) => recordOf(root, row))
}

export async function saveWorktree({ tx, root }: Team<Transaction>, record: Intent | Made): Promise<void> {
  const { name, member, ...details } = { member: null, ...record, path: toStoredPath(root, record.path) }
  await forgetWorktree(tx, name)
  await tx.insert("worktrees", [{ name, member, details: JSON.stringify(details) }])
}

export async function forgetWorktree(tx: Transaction, name: string): Promise<void> {
  await tx.run(remove, { name })
}

/** By its own name, or by its member's after a rename. */
export async function requireWorktree({ tx, root, roster }: Context, name: string): Promise<Made> {
  const all = await madeWorktrees({ tx, root })
  const found =
    all.find((one) => nameKey(one.name) === nameKey(name)) ?? all.find(({ member }) => member === roster.find(name)?.id)
  if (found) return found
  throw new EarshotError(
    "not_found",
    `earshot has no worktree called ${quoted(name)}.${didYouMean(
      name,
      all.map((one) => one.name),
    )}`,
    "earshot worktree list shows those that it has made.",
  )
}
