import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import type { Store } from "../store/store.js"
import { hasHubDied, thisHub } from "../system/processes.js"
import type { WorktreeSpec } from "./records.js"

// A set-up may take minutes, so it runs outside the worktree lock. This list holds a worktree's name meanwhile, and
// tells a worktree that is being made from one that a dead hub left half made.

export interface Creation {
  /** Tells a repeat of the creating call from another call. */
  keyHash: string | null
  role: string | null
  /** Whether it will start a program that counts toward the agents' limit. */
  isLimited: boolean
  /** Set once it is stored. */
  spec: WorktreeSpec | null
  /** What `copy` or `setup` is doing. */
  progress: string | null
  interruption: AbortController
  /** Its creator has broken it off, and so needs no word of that. */
  isWithdrawn?: boolean
  /** Resolves once it is finished or undone. */
  ended: Promise<unknown>
}

const creations = new WeakMap<Store, Map<string, Creation>>()

export function creationsIn(store: Store): Creation[] {
  return [...(creations.get(store)?.values() ?? [])]
}

export function creationOf(store: Store, name: string): Creation | undefined {
  return creations.get(store)?.get(nameKey(name))
}

/** By this hub, or by another on this machine. */
export function isBeingMade(store: Store, { name, hub }: WorktreeSpec): boolean {
  if (creationOf(store, name)?.spec) return true
  return hub?.machine === thisHub().machine && hub.pid !== process.pid && !hasHubDied(hub)
}

/** Runs `work` as the only creation of that name. An earlier one is waited for if `waitsFor` says so, and else refuses it. */
export async function whileCreating<Result>(
  store: Store,
  { name, keyHash, waitsFor }: { name: string; keyHash: string | null; waitsFor(earlier: Creation): boolean },
  work: (creation: Creation) => Promise<Result>,
): Promise<Result> {
  for (let earlier = creationOf(store, name); earlier; earlier = creationOf(store, name)) {
    if (!waitsFor(earlier))
      throw new EarshotError(
        "conflict",
        `the name ${name} is in use: a worktree ${name} is being made.`,
        "Choose another.",
      )
    await earlier.ended
  }
  const all = creations.get(store) ?? new Map<string, Creation>()
  creations.set(store, all)
  const done: Promise<Result> = Promise.resolve()
    .then(() => work(creation))
    .finally(() => all.delete(nameKey(name)))
  const creation: Creation = {
    keyHash,
    role: null,
    isLimited: false,
    spec: null,
    progress: null,
    interruption: new AbortController(),
    ended: done.catch(() => {}),
  }
  all.set(nameKey(name), creation)
  return done
}
