import type { TeamLocation } from "../../../shared/local/location.js"
import type { Store } from "../../store/store.js"
import type { PrepareContext } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { siteOf } from "./checkout.js"
import { environmentFor } from "./exec.js"
import { Git } from "./git.js"
import { keepIgnoredFiles } from "./ignored-files.js"
import { forgetWorktree, type Intent, unfinishedWorktrees } from "./records.js"
import { workAtRisk } from "./unsaved-work.js"

const lastInLine = new WeakMap<Store, Promise<unknown>>()

/** Worktrees are made and removed one at a time, so that what was checked still holds, and git's locks don't collide. */
export function oneAtATime<Result>(services: PrepareContext, work: () => Promise<Result>): Promise<Result> {
  const done = (lastInLine.get(services.store) ?? Promise.resolve()).then(async () => {
    const { team, cutShort } = await services.read(async (call) => ({
      team: requireRepository(call),
      cutShort: await unfinishedWorktrees(call),
    }))
    // One that can't be cleared away must not hold up all others.
    for (const intent of cutShort) await clearAway(services.store, team, intent).catch(() => {})
    return work()
  })
  lastInLine.set(
    services.store,
    done.catch(() => {}),
  )
  return done
}

/** A hub died while it was making this. If someone has worked in it since, it is theirs now. */
async function clearAway(store: Store, team: TeamLocation, intent: Intent): Promise<void> {
  const git = new Git(team.root, environmentFor(intent))
  const site = siteOf(team.root, intent)
  if (await workAtRisk(git, team, intent, site)) return store.write((tx) => forgetWorktree(tx, intent.name))
  await keepIgnoredFiles(git, team, intent.name, site)
  await undoIntent(store, team.root, intent)
}

/** Takes away whatever git has made of it. */
export async function undoIntent(store: Store, root: string, intent: Intent): Promise<void> {
  const git = new Git(root, environmentFor(intent))
  await git.destroyWorktree(siteOf(root, intent))
  await git.dropBranchIfMerged(intent)
  await store.write((tx) => forgetWorktree(tx, intent.name))
}
