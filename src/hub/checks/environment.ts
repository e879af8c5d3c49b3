import type { Environment } from "../../core/environment.js"
import { environmentFor } from "../system/exec.js"
import type { Context } from "../team/context.js"
import { guardedEntries } from "../team/guarded-entries.js"
import { requireRepository } from "../team/repository.js"
import type { Teammate } from "../team/teammate.js"
import { listWorktrees } from "../worktrees/records.js"

// A check runs code that an agent wrote, and what it prints is stored and sent to models.

const OWN_VARIABLE = /^(EARSHOT_|PGPASSWORD$)/
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)$/i

export interface Environments {
  /** For git and the set-up, which may need the token of a registry. */
  checkout: Environment
  check: Environment
}

/** The hub's environment with the owner's PATH, without the hub's keys, and with `earshot` speaking as the owner. */
export async function environmentsFor(context: Context, owner: Teammate, worktree: string): Promise<Environments> {
  const record = (await listWorktrees(context)).find(({ path }) => path === worktree)
  const searchPath = owner.turns.launch?.searchPath ?? record?.searchPath ?? ""
  const named = guardedEntries(context.settings).flatMap(({ variables = [] }) => variables)
  const checkout = {
    ...without(environmentFor({ searchPath }), (name) => OWN_VARIABLE.test(name) || named.includes(name)),
    EARSHOT_AS: owner.name,
    // An agent's code may not speak as a human, here as in the agent's own shell.
    ...(!owner.human && { EARSHOT_IN_CHECK: "1" }),
    EARSHOT_DIR: requireRepository(context).dir,
  }
  return { checkout, check: without(checkout, (name) => SECRET_NAME.test(name)) }
}

function without(env: Environment, isLeftOut: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isLeftOut(name)))
}
