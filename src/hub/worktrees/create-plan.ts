import type { ClientName } from "../../contract/client-names.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import { sha256 } from "../../core/digest.js"
import type { Environment } from "../../core/environment.js"
import { checkSize } from "../../core/limits.js"
import { nameKey } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { oneLine, quoted } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { listRepositories, repositoryOfWorktree } from "../../shared/local/repositories.js"
import { defaultBranch, isCommitGrantTrusted } from "../launches/commit-grant.js"
import { callerEnvironment } from "../launches/launcher.js"
import type { Store } from "../store/store.js"
import type { Call, PrepareContext } from "../team/context.js"
import { commitGrantEntry, isWorkerRole } from "../team/guarded-entries.js"
import { rolesWithInstructions } from "../team/roles.js"
import { listSeats } from "../team/seats.js"
import { hasRole } from "../team/teammate.js"
import { chooseBranch } from "./branches.js"
import { type BranchChoice, WorktreeGit } from "./git.js"
import { type Registration, requireUnusedName } from "./membership.js"
import { completeSpec, requireFreeFolder, startSpec } from "./new-checkout.js"
import { checkProgramLimit, resolveArguments } from "./permissions.js"
import { resolveProgram } from "./program.js"
import { checkRecipe, loadRecipe, type Recipe } from "./recipe.js"
import { findWorktree, type WorktreeRecord, type WorktreeSpec } from "./records.js"

export type CreateRequest = ParsedInputOf<typeof briefingOperations.createWorktree>

/** A request that has passed every check that can be made beforehand. */
export interface Plan extends Registration {
  team: TeamLocation
  spec: WorktreeSpec
  choice: BranchChoice
  recipe: Recipe
  env: Environment
  args: readonly string[]
  isLimited: boolean
  notes: string[]
}

export function keyHashOf({ key }: CreateRequest): string | null {
  return key === undefined ? null : sha256(key)
}

/** Finds the worktree that an earlier try of this call created, if the hub went away before it could answer. */
export async function findByKey(call: Call, request: CreateRequest): Promise<WorktreeRecord | undefined> {
  const [found, keyHash] = [await findWorktree(call, request.name), keyHashOf(request)]
  return keyHash !== null && found?.keyHash === keyHash && found.creator === call.speaker.id ? found : undefined
}

export async function makePlan(context: PrepareContext, team: TeamLocation, request: CreateRequest): Promise<Plan> {
  const { start, cwd, branch, ...plan } = await context.read((call) => checkRequest(call, context.store, team, request))
  const wanted = { branch, mayExist: request.branch !== undefined, base: request.base, cwd, path: start.path }
  const choice = await chooseBranch(new WorktreeGit(start.repository, plan.env), wanted)
  const notes = [...plan.notes, ...(await checkRecipe(plan.recipe, plan.env))]
  const spec = completeSpec(start, choice, plan.recipe)
  return { ...plan, team, spec, choice, notes }
}

async function checkRequest(call: Call, store: Store, team: TeamLocation, request: CreateRequest) {
  const { tx, settings, speaker, place } = call
  const { name, prompt, role = hasRole(speaker, ["lead"]) ? "worker" : "correspondent" } = request
  const env = callerEnvironment(call, request.env)
  const cwd = place?.worktree ?? team.root
  const start = { ...startSpec(call, name, repositoryOfWorktree(team, cwd).root, env), keyHash: keyHashOf(request) }
  await requireUnusedName(call, name)
  checkSize("the prompt", prompt ?? "", null, settings.limits)

  const program = await resolveProgram(call, request, env)
  if (program) await checkProgramLimit(call, store)
  const args = await resolveArguments(call, { client: program?.client ?? null, role, given: request.args })
  requireFreeFolder(start.path)
  const recipe = await loadRecipe(call, start.repository)

  const seats = (await listSeats(tx)).filter((seat) => seat.connected)
  const connected = [...new Set(seats.map(({ client }) => client as ClientName))]
  const clients = program?.client ? [program.client] : program ? [] : connected
  const roles = rolesWithInstructions(settings).map(([known]) => known)
  const linked = listRepositories(team).filter(({ isLinked }) => isLinked)
  const adapter = program?.client && ADAPTERS[program.client]
  const cannotCommit = adapter?.allowCommits && isWorkerRole(role) && !(await isCommitGrantTrusted(call))
  const notes = [
    cannotCommit &&
      `${adapter.title} has to ask before each commit, until the human ${commitGrantEntry(settings) ? "" : "sets worktrees.commits: true and "}runs earshot trust.`,
    program?.client &&
      !connected.includes(program.client) &&
      `${ADAPTERS[program.client].title} is now connected to this team, as by earshot connect.`,
    !roles.some((known) => nameKey(known) === nameKey(role)) &&
      `The role ${oneLine(role)} has no instructions.${didYouMean(role, roles)}`,
    ...Object.keys(settings.worktrees.repositories)
      .filter((key) => !linked.some((one) => one.name === key))
      .map((key) => `worktrees.repositories has ${quoted(key)}, which is no linked repository, so it has no effect.`),
  ].filter((note) => typeof note === "string")
  const isLimited = program !== null && !speaker.human
  const branch = request.branch ?? defaultBranch(call, name, program?.client)
  return { start, cwd, branch, env, program, args, recipe, role, prompt, clients, isLimited, notes }
}
