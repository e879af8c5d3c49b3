import { HUMAN, nameKey } from "../../core/names.js"
import { dropboxIn } from "../../shared/local/dropbox.js"
import type { Context } from "../team/context.js"
import { rolesWithInstructions } from "../team/roles.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { listWorktrees } from "../worktrees/records.js"

export async function instructionsFor(context: Context, member: Teammate): Promise<string | null> {
  const [, role] =
    rolesWithInstructions(context.settings).find(([name]) => nameKey(name) === nameKey(member.role ?? "")) ?? []
  if (!role?.instructions) return null
  const placeholders = {
    name: member.name,
    anchor: await anchorOf(context, member),
    dropbox: context.dir === null ? "the hub's own" : dropboxIn(context.dir),
  }
  return role.instructions.replace(
    /\{(name|anchor|dropbox)\}/g,
    (_, key: keyof typeof placeholders) => placeholders[key],
  )
}

/** Whom a member reports to: the agent that created its worktree, else the team's anchor, else a human. */
async function anchorOf(context: Context, member: Teammate): Promise<string> {
  const { roster } = context
  const own = (await listWorktrees(context)).find((worktree) => worktree.member === member.id)
  const creator = roster.active.find(({ id }) => id === own?.creator)
  if (creator && !creator.human) return creator.name
  return (roster.active.find((other) => other.id !== member.id && hasRole(other, ["anchor"])) ?? creator)?.name ?? HUMAN
}
