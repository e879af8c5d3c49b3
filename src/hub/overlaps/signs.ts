import type { Context } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import type { SplitRepository } from "./sides.js"
import { stampOfCheckout, stampOfTrunks } from "./stamps.js"

/** For each worktree, and for each repository's refs, a text that changes when something may have changed there. */
export type Signs = Map<string, string>

export function refsKey({ root }: SplitRepository): string {
  return `refs of ${root}`
}

export function signsOf(context: Context, repositories: SplitRepository[]): Signs {
  const signs: Signs = new Map()
  for (const repository of repositories) {
    const { root, sides } = repository
    signs.set(refsKey(repository), JSON.stringify([stampOfTrunks(root), sides.map(({ branch }) => branch)]))
    const ofAll = sides.map(({ members }) => members.map((member) => signOfLife(context, member)))
    for (const [index, { worktree, members }] of sides.entries()) {
      // An agent without hooks edits in silence, so its worktree is read whenever another is.
      const ofMembers = members.some((member) => hasNoHooks(context, member)) ? ofAll : ofAll[index]
      signs.set(worktree, JSON.stringify([stampOfCheckout(worktree), ofMembers]))
    }
  }
  return signs
}

function signOfLife(context: Context, member: Teammate): unknown[] {
  // An agent that waits for mail calls the hub again and again, and edits nothing.
  const { state, idleSince } = presenceOf(context, member)
  const at = state === "idle" ? idleSince : context.lastSeen.of(member)?.at
  return [member.id, at, member.turns.latest?.ending?.at, member.turns.open && context.tx.now]
}

function hasNoHooks({ sessions }: Context, member: Teammate): boolean {
  return !sessions.of(member.id) && !member.turns.exit && !isHosted(member)
}

export function isAnyoneInTurn(context: Context, repositories: SplitRepository[]): boolean {
  const members = repositories.flatMap(({ sides }) => sides.flatMap((side) => side.members))
  return members.some((member) => member.turns.open || presenceOf(context, member).session?.state === "working")
}
