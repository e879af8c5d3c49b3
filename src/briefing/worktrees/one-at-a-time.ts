import { existsSync, readdirSync } from "node:fs"
import type { Store } from "../../store/store.js"
import type { Services } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { Git, isWorktree } from "./git.js"
import { forgetWorktree, type Intent, unfinishedWorktrees } from "./records.js"
import { environmentFor } from "./tools.js"

const lastInLine = new WeakMap<Store, Promise<unknown>>()

/** Worktrees are made and removed one at a time, so that what was checked still holds, and git's locks don't collide. */
export function oneAtATime<Result>(services: Services, work: () => Promise<Result>): Promise<Result> {
  const done = (lastInLine.get(services.store) ?? Promise.resolve()).then(async () => {
    const { root, cutShort } = await services.read(async ({ tx, ...call }) => ({
      root: requireRepository(call).root,
      cutShort: await unfinishedWorktrees(tx),
    }))
    // One that can't be cleared away must not hold up all others.
    for (const intent of cutShort) await clearAway(services.store, root, intent).catch(() => {})
    return work()
  })
  lastInLine.set(
    services.store,
    done.catch(() => {}),
  )
  return done
}

/** A hub died while it was making this. If someone has worked in it since, it is theirs now. */
async function clearAway(store: Store, root: string, intent: Intent): Promise<void> {
  const { path } = intent
  const git = new Git(root, environmentFor(intent))
  const files = isWorktree(path) ? await git.uncommittedIn(path) : existsSync(path) ? readdirSync(path) : []
  await (files.length > 0 ? store.write((tx) => forgetWorktree(tx, intent.name)) : undoIntent(store, root, intent))
}

/** Takes away whatever git has made of it. */
export async function undoIntent(store: Store, root: string, intent: Intent): Promise<void> {
  const git = new Git(root, environmentFor(intent))
  await git.destroyWorktree(intent.path)
  await git.dropBranchIfMerged(intent)
  await store.write((tx) => forgetWorktree(tx, intent.name))
}
