import type { TeamLocation } from "../../shared/local/location.js"
import type { Store } from "../store/store.js"
import type { PrepareContext } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { inspectCheckout } from "./checkout.js"
import { deleteCheckout } from "./folders.js"
import { saveIgnoredFiles } from "./ignored-files.js"
import { deleteRecord, listInterrupted, type WorktreeSpec } from "./records.js"
import { findUnsavedWork } from "./unsaved-work.js"

const queues = new WeakMap<Store, Promise<unknown>>()
const ignore = () => {}

/**
 * Runs a team's creations and removals one at a time, so that what was checked still holds and git's locks don't
 * collide. Each first rolls back any creation that a dying hub left unfinished.
 */
export function withWorktreeLock<Result>(context: PrepareContext, work: (team: TeamLocation) => Promise<Result>) {
  const { store } = context
  const done = (queues.get(store) ?? Promise.resolve()).then(async () => {
    const team = await context.read(async (call) => requireRepository(call))
    // A rollback that fails must not block every other worktree.
    for (const spec of await context.read(listInterrupted)) await recover(store, team, spec).catch(ignore)
    return work(team)
  })
  queues.set(store, done.catch(ignore))
  return done
}

/** If someone has worked in the unfinished worktree since, it is left to them, and only its record is deleted. */
async function recover(store: Store, team: TeamLocation, spec: WorktreeSpec): Promise<void> {
  const checkout = inspectCheckout(team, spec)
  if (!(await findUnsavedWork(checkout))) {
    await saveIgnoredFiles(checkout)
    await deleteCheckout(checkout)
  }
  await store.write((tx) => deleteRecord(tx, spec.name))
}
