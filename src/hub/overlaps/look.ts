import type { Context, WriteContext } from "../team/context.js"
import { toStoredPath } from "../team/stored-paths.js"
import {
  isEditedSince,
  type Ledger,
  loadAllLedgers,
  loadLedger,
  pairOf,
  type StoredConflict,
  saveLedger,
  stampsOf,
} from "./conflicts.js"
import { forgetMended, updateNotices } from "./notices.js"
import { findSplitRepositories, type Side, type SplitRepository } from "./sides.js"
import type { Survey } from "./survey.js"

// A look reads the rows, runs git outside any transaction, and stores what it has found. Looks may overlap, in one hub
// or in several. One whose conflicts were changed meanwhile stores nothing, since it can't tell which is the newer.

/** Of each pair. More would only fill the database: the command lists them all. */
const MAX_STORED_FILES = 200

/** What a look reads before it runs git. */
export interface LookStart {
  root: string | null
  repositories: SplitRepository[]
  ledger: Ledger
}

export async function startLook(context: Context): Promise<LookStart> {
  return { root: context.root, repositories: await findSplitRepositories(context), ledger: await loadLedger(context) }
}

/** The conflicts that stand after a survey. Where it knows too little, the earlier ones stay. */
export function conflictsAfter(
  { root, ledger }: LookStart,
  { findings, failures, unsettled }: Survey,
): StoredConflict[] {
  if (findings.some(({ conflicts }) => conflicts === null)) return ledger.conflicts
  const unknown = [...unsettled, ...failures.map(({ side }) => side.worktree)].map((path) => toStoredPath(root, path))
  const kept = ledger.conflicts.filter(({ sides }) => sides.some(({ worktree }) => unknown.includes(worktree)))
  const stored = ({ worktree, branch, members, isOnTrunk }: Side) => ({
    worktree: toStoredPath(root, worktree),
    branch,
    members: members.map(({ id }) => id),
    isOnTrunk,
  })
  const earlier = new Map(ledger.conflicts.map((one) => [pairOf(one), one.files]))
  const found = findings.map(({ repository, sides: [a, b], conflicts, unread }): StoredConflict => {
    const pair: StoredConflict = { repository: repository.name, sides: [stored(a), stored(b)], files: [] }
    const unproven = earlier.get(pairOf(pair))?.filter((file) => unread.includes(file)) ?? []
    return { ...pair, files: [...(conflicts ?? []), ...unproven].sort().slice(0, MAX_STORED_FILES) }
  })
  const byPair = new Map([...found.filter(({ files }) => files.length > 0), ...kept].map((one) => [pairOf(one), one]))
  return [...byPair.values()].map((conflict) => ({ ...conflict, stamps: stampsOf(root, conflict) }))
}

export function areSameConflicts(a: StoredConflict[], b: StoredConflict[]): boolean {
  const [first, second] = [a, b].map((all) => JSON.stringify(all.map(({ stamps, ...conflict }) => conflict)))
  return first === second
}

/** Returns false if another look has come between. */
export async function finishLook(
  change: WriteContext,
  start: LookStart,
  conflicts: StoredConflict[],
): Promise<boolean> {
  const ledger = await loadLedger(change)
  if (!areSameConflicts(ledger.conflicts, start.ledger.conflicts)) return false
  await saveIfChanged(change, ledger, { conflicts, told: await updateNotices(change, conflicts, ledger.told) })
  return true
}

/** Tells the leads in the transaction that ends a task, so that the notice comes with the wake that they get anyway. */
export async function tellLeads(change: WriteContext): Promise<void> {
  const ledger = await loadLedger(change)
  if (ledger.conflicts.length === 0 || change.root === null) return
  // Any other waits for the look that follows.
  const isCurrent = (conflict: StoredConflict) => !isEditedSince(change.root, conflict)
  const told = await updateNotices(change, ledger.conflicts, ledger.told, isCurrent)
  await saveIfChanged(change, ledger, { ...ledger, told })
}

/** Forgets the names of a member's branches and files. A later look finds those that are still in its worktree. */
export async function eraseConflicts(change: WriteContext, member: number): Promise<void> {
  for (const [site, ledger] of await loadAllLedgers(change)) {
    const conflicts = ledger.conflicts.filter(({ sides }) => !sides.some(({ members }) => members.includes(member)))
    const told = await updateNotices(change, conflicts, ledger.told, () => false)
    await saveLedger(change, { conflicts, told: forgetMended(told, Number.MAX_SAFE_INTEGER) }, site)
  }
}

async function saveIfChanged(change: WriteContext, before: Ledger, after: Ledger): Promise<void> {
  if (JSON.stringify(before) !== JSON.stringify(after)) await saveLedger(change, after)
}
