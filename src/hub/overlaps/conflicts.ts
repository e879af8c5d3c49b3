import type { Conflict } from "../../contract/overlap.js"
import { describeConflict } from "../../contract/wording/overlaps.js"
import { oneLine } from "../../core/text.js"
import { type QuotingText, quoteOf } from "../mail/quotes.js"
import { query } from "../store/query.js"
import type { ConflictsRow } from "../store/tables/overlaps.js"
import type { Context, WriteContext } from "../team/context.js"
import { fromStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { siteOf } from "../team/workplaces.js"
import { stampOfCheckout, stampOfFiles, stampOfTrunks } from "./stamps.js"

export interface StoredSide {
  /** A stored path. */
  worktree: string
  branch: string | null
  members: number[]
  /** Such a side's changes may be anybody's, as after a human's merge. */
  isOnTrunk?: boolean
}

export interface StoredConflict {
  repository: string | null
  sides: [StoredSide, StoredSide]
  files: string[]
  /** As they were when the conflict was last seen. */
  stamps?: { files: string; refs: string }
}

/** A notice, and those of the conflicting files in it of which its reader need not hear again. */
export interface SentNotice {
  member: number
  notice: number
  /** Each is `pairOf` a conflict, followed by one of its files. */
  items: string[]
  /** When each of the items that no longer conflict was found mended. */
  mendedAt?: Record<string, number>
}

/** The conflicts that git last found, and the notices that were sent about them. */
export interface Ledger {
  conflicts: StoredConflict[]
  told: SentNotice[]
}

const select = query(({ selectFrom }, p: { site: string }) =>
  selectFrom("conflicts").select("details").where("site", "=", p.site),
)

const selectAll = query(({ selectFrom }) => selectFrom("conflicts").select(["site", "details"]))

const upsert = query(({ db, team }, p: ConflictsRow) =>
  db
    .insertInto("conflicts")
    .values({ team, site: p.site, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "site"]).doUpdateSet({ details: p.details })),
)

export async function loadLedger(context: Context): Promise<Ledger> {
  const row = await context.tx.first(select, { site: siteOf(context) })
  return row ? JSON.parse(row.details) : { conflicts: [], told: [] }
}

/** One for each clone that a hub runs in, by `siteOf`. */
export async function loadAllLedgers({ tx }: Context): Promise<Map<string, Ledger>> {
  return new Map((await tx.all(selectAll)).map(({ site, details }) => [site, JSON.parse(details)]))
}

export function saveLedger(change: WriteContext, ledger: Ledger, site = siteOf(change)): Promise<void> {
  return change.tx.run(upsert, { site, details: JSON.stringify(ledger) })
}

/** Names a pair of worktrees, whoever works in them and on whichever branch. */
export function pairOf({ sides }: StoredConflict): string {
  return JSON.stringify(sides.map(({ worktree }) => worktree).sort())
}

export function stampsOf(root: string | null, { sides, files }: StoredConflict): NonNullable<StoredConflict["stamps"]> {
  const worktrees = sides.map(({ worktree }) => fromStoredPath(root, worktree))
  return {
    files: worktrees.map((worktree) => stampOfFiles(worktree, files)).join(),
    refs: worktrees.map((worktree) => stampOfCheckout(worktree) + stampOfTrunks(worktree)).join(),
  }
}

/** Whether one of the conflicting files has been touched since the conflict was last seen, and so may be mended. */
export function isEditedSince(root: string | null, conflict: StoredConflict): boolean {
  return stampsOf(root, conflict).files !== conflict.stamps?.files
}

export function membersOn({ roster }: Context, { members }: StoredSide): Teammate[] {
  return members.map((id) => roster.get(id)).filter(({ retired }) => !retired)
}

export function viewConflict(context: Context, { repository, sides, files }: StoredConflict): Conflict {
  const shown = sides.map((side) => ({
    members: membersOn(context, side).map(({ name }) => name),
    branch: side.branch,
  }))
  return { members: shown.flatMap(({ members }) => members), conflicts: files, repository, sides: shown }
}

/** The conflicts that stood at the last look, except those of a side whose agents have all retired since. */
async function standingConflicts(context: Context): Promise<StoredConflict[]> {
  const { conflicts } = await loadLedger(context)
  return conflicts.filter(({ sides }) => sides.every((side) => membersOn(context, side).length > 0))
}

export async function viewConflicts(context: Context): Promise<Conflict[]> {
  return (await standingConflicts(context)).map((conflict) => viewConflict(context, conflict))
}

/** A sentence for each conflict. */
export async function quoteConflicts(context: Context): Promise<QuotingText[]> {
  return (await standingConflicts(context)).map((one) => quoteFrom(one, describeConflict(viewConflict(context, one))))
}

/** Agents name the branches and the files, so erasing one of them must find the text. */
export function quoteFrom({ sides }: StoredConflict, text: string): QuotingText {
  return quoteOf(
    oneLine(text),
    sides.flatMap(({ members }) => members.map((member) => ({ member }))),
  )
}
