import type { TeamLocation } from "../../shared/local/location.js"
import type { Store } from "../store/store.js"
import type { PrepareContext } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { inspectCheckout } from "./checkout.js"
import { deleteCheckout } from "./folders.js"
import { saveIgnoredFiles } from "./ignored-files.js"
import { isBeingMade } from "./in-progress.js"
import { deleteRecord, listInterrupted, type WorktreeSpec } from "./records.js"
import { findUnsavedWork, unsavedFiles } from "./unsaved-work.js"

const queues = new WeakMap<Store, Promise<unknown>>()
const ignore = () => {}

/**
 * Runs a team's changes to worktrees one at a time, so that what was checked still holds and git's locks don't
 * collide. Each first rolls back any creation that a dying hub left unfinished.
 */
export function withWorktreeLock<Result>(
  context: PrepareContext,
  work: (team: TeamLocation, notesOfRollback: string[]) => Promise<Result>,
) {
  const { store } = context
  const done = (queues.get(store) ?? Promise.resolve()).then(async () => {
    const team = await context.read(async (call) => requireRepository(call))
    const notes: string[] = []
    for (const spec of await context.read(listInterrupted)) {
      // A rollback that fails must not block every other worktree.
      const note = isBeingMade(store, spec) ? null : await recover(store, team, spec).catch(ignore)
      if (note) notes.push(`The set-up of ${spec.name} had been interrupted. ${note}`)
    }
    return work(team, notes)
  })
  queues.set(store, done.catch(ignore))
  return done
}

/** If someone has worked in the unfinished worktree since, it is left to them, and only its record is deleted. */
async function recover(store: Store, team: TeamLocation, spec: WorktreeSpec): Promise<string | null> {
  const checkout = inspectCheckout(team, spec)
  // What a set-up has written can't be told from a person's work, so it is all moved aside.
  const savesFiles = spec.hasRecipe
  let note: string | null = null
  if (!(await findUnsavedWork(checkout, { savesFiles }))) {
    note = await saveIgnoredFiles(checkout, savesFiles ? await unsavedFiles(checkout) : [])
    await deleteCheckout(checkout)
  }
  await store.write((tx) => deleteRecord(tx, spec.name))
  return note
}
