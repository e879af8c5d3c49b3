import { groupBy } from "../../core/group-by.js"
import { repositoriesOf } from "../../shared/local/repositories.js"
import type { Context } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { recipeStep } from "../team/recipes.js"
import { requireRepository } from "../team/repository.js"
import type { Teammate } from "../team/teammate.js"
import { homeOf, lastWorkplaceOf, type Workplace, workplaceAt } from "../team/workplaces.js"
import { listWorktrees, type WorktreeRecord } from "../worktrees/records.js"

/** A worktree, which may be gone, and the agents that work in it. */
export interface Side {
  worktree: string
  /** The branch that it was last known to have. */
  branch: string | null
  members: Teammate[]
  /** Known once git has been asked. */
  isOnTrunk?: boolean
}

/** A repository in which agents work in more than one worktree. */
export interface SplitRepository {
  root: string
  /** Null for the team's own. */
  name: string | null
  sides: Side[]
  /** The full refs of the branches that earshot's worktrees were started from. */
  baseRefs: string[]
  /** The patterns of `worktrees.copy`. */
  copied: string[]
  /** Where the creator of a worktree found git. */
  searchPath: string
}

/** Runs no git. */
export async function findSplitRepositories(context: Context): Promise<SplitRepository[]> {
  const team = requireRepository(context)
  const records = await listWorktrees(context)
  const placed: (Workplace & { member: Teammate; record?: WorktreeRecord })[] = []
  for (const member of context.roster.agents) {
    const record = records.find((one) => one.member === member.id)
    const place = record
      ? { worktree: record.path, branch: record.branch, repository: record.repository }
      : await placeOutsideRecords(context, member)
    if (place) placed.push({ ...place, member, record })
  }
  if (new Set(placed.map(({ worktree }) => worktree)).size < 2) return []

  return repositoriesOf(team).flatMap(({ root, name, isLinked }) => {
    const here = placed.filter(({ repository }) => repository === root)
    const sides = [...groupBy(here, ({ worktree }) => worktree)].map(([worktree, all]) => ({
      worktree,
      branch: all[0]?.branch ?? null,
      members: all.map(({ member }) => member),
    }))
    const baseRefs = [...new Set(here.flatMap(({ record }) => record?.base.branch ?? []))]
    const searchPath = here.findLast(({ record }) => record)?.record?.searchPath ?? ""
    const linkedName = isLinked ? name : null
    const copied = recipeStep(context.settings, linkedName, "copy")?.value ?? []
    return sides.length > 1 ? [{ root, name: linkedName, sides, baseRefs, copied, searchPath }] : []
  })
}

async function placeOutsideRecords(context: Context, member: Teammate): Promise<Workplace | null> {
  const known = isHosted(member) ? undefined : await lastWorkplaceOf(context, member.id)
  if (known) return known
  // `connect` makes a member for each client in each worktree, and most of those are never used.
  const isUsed = isHosted(member) || member.turns.launch || member.turns.latest || context.sessions.of(member.id)
  const home = isUsed ? await homeOf(context, member) : null
  return home === null ? null : workplaceAt(context, home)
}
