import { existsSync } from "node:fs"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { repositoryNamed } from "../../shared/local/repositories.js"
import { defaultBranch } from "../launches/commit-grant.js"
import { isLaunchedHere } from "../launches/records.js"
import { requireInstalled } from "../system/exec.js"
import type { Call } from "../team/context.js"
import { type DeclaredClient, declaredClientOf } from "../team/declared-client.js"
import type { Program } from "../team/launch-state.js"
import { linkedRepositoryOf, requireRepository } from "../team/repository.js"
import { fromStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { isTrusted } from "../team/trust.js"
import type { MemberWorktree } from "../worktrees/declared.js"
import { findWorktree } from "../worktrees/records.js"
import { hasLostItsRun, isRunning, isToComeBack, selectMembers } from "./selection.js"

const EXAMPLE_RUN = `run: { client: ${CLIENT_NAMES[0]} }`

/** How one member is to be started. */
export interface Start {
  program: Program
  /** Null for a member that is only brought back as it was. */
  declared: DeclaredClient | null
  /** Its folder, or else the worktree to make or reuse. */
  place: string | MemberWorktree
}

export interface Plan {
  member: Teammate
  /** Null for a member that is running, or has retired. */
  start: Start | null
}

/** Refuses if any member can't be started, as far as that is known without git. It changes nothing. */
export async function planStarts(call: Call, names: readonly string[], env: Environment): Promise<Plan[]> {
  const isMeant = (member: Teammate) =>
    Boolean(member.declared?.client) || (isToComeBack(member) && !hasLostItsRun(member))
  const members = selectMembers(call, names, isMeant)
  if (members.length === 0) {
    const hint = `earshot init --team writes a team, or give a member ${EXAMPLE_RUN} in earshot.yaml.`
    throw new EarshotError(
      "conflict",
      `there is nobody to start${names.length > 0 ? ` in ${listed(names)}` : ""}.`,
      hint,
    )
  }
  const missing = members.filter((member) => !isRunning(call, member) && !(member.retired && names.length === 0))
  await requireTrust(call, missing)
  if (missing.length > 0) requireInstalled("tmux", env, "Install tmux, in which earshot up starts the agents.")
  const plans: Plan[] = []
  for (const member of members)
    plans.push({ member, start: missing.includes(member) ? await planStart(call, member, env) : null })
  requireOwnBranches(call, plans)
  return plans
}

async function requireTrust(call: Call, members: readonly Teammate[]): Promise<void> {
  const untrusted: string[] = []
  for (const member of members) {
    const declared = declaredClientOf(call, member)
    if (declared && !(await isTrusted(call, declared.entry))) untrusted.push(member.name)
  }
  if (untrusted.length === 0) return
  const message = `what earshot.yaml runs for ${listed(untrusted)} is not trusted yet.`
  throw new EarshotError("forbidden", message, "earshot trust shows it, and allows it.")
}

async function planStart(call: Call, member: Teammate, env: Environment): Promise<Start> {
  const declared = declaredClientOf(call, member)
  if (!declared) return planReturn(call, member, env)
  const { name } = member
  const { client, worktree, branch, repository = null } = declared.run
  const team = requireRepository(call)
  requireInstalled(client, env, `Install ${ADAPTERS[client].title}, or give ${name} another client in earshot.yaml.`)
  const { root } = repository === null ? team : repositoryNamed(team, repository)
  const place = worktree ? { name, branch, repository, client, env } : root
  return { program: { client, command: null }, declared, place }
}

async function planReturn(call: Call, member: Teammate, env: Environment): Promise<Start> {
  const { name } = member
  if (!isLaunchedHere(member) || hasLostItsRun(member)) {
    const hint = member.retired ? `earshot join ${name} brings it back.` : `Give it ${EXAMPLE_RUN} in earshot.yaml.`
    throw new EarshotError("conflict", `earshot doesn't know what to start for ${name}.`, hint)
  }
  const { program } = member.turns.launch
  const { client } = program
  if (client) requireInstalled(client, env, `Install ${ADAPTERS[client].title}, which ${name} ran in.`)
  const folder = fromStoredPath(call.root, member.turns.launch.folder)
  const record = existsSync(folder) ? undefined : await findWorktree(call, name)
  if (!client || record?.path !== folder) return { program, declared: null, place: folder }
  const repository = linkedRepositoryOf(call, record.repository)
  return { program, declared: null, place: { name, repository, client, env } }
}

function requireOwnBranches(call: Call, plans: readonly Plan[]): void {
  const takers = new Map<string, string>()
  for (const { start } of plans) {
    if (!start || typeof start.place === "string") continue
    const { name, repository, client, branch = defaultBranch(call, name, client) } = start.place
    const key = JSON.stringify([repository, branch])
    const other = takers.get(key)
    if (other) {
      const message = `${other} and ${name} both have the branch ${quoted(branch)}, and git checks it out only once.`
      throw new EarshotError("invalid_settings", message, "Give one of them another branch in earshot.yaml.")
    }
    takers.set(key, name)
  }
}
