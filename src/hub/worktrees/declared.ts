import { rm } from "node:fs/promises"
import { dirname } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import { placeOf } from "../../shared/local/location.js"
import { repositoryNamed } from "../../shared/local/repositories.js"
import { defaultBranch } from "../launches/commit-grant.js"
import type { Call, PrepareContext } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { chooseBranch } from "./branches.js"
import { type Checkout, inspectCheckout, repairAdvice } from "./checkout.js"
import { connectClient } from "./client-settings.js"
import { deleteCheckout, deleteFolder } from "./folders.js"
import { type BranchChoice, WorktreeGit } from "./git.js"
import { whileCreating } from "./in-progress.js"
import { withWorktreeLock } from "./lock.js"
import { newRecord, seatMember } from "./membership.js"
import { addCheckout, completeSpec, requireFreeFolder, setUp, startSpec, withRollback } from "./new-checkout.js"
import { requireLocal } from "./permissions.js"
import { checkRecipe, loadRecipe, type Recipe } from "./recipe.js"
import {
  deleteRecord,
  findWorktree,
  listInterrupted,
  saveRecord,
  type WorktreeRecord,
  type WorktreeSpec,
} from "./records.js"
import { findUnsavedWork } from "./unsaved-work.js"

// The worktree of a member that the settings declare. It outlasts the member's program, so it may be there already,
// have lost its folder, or have been left by a hub that died during its set-up.

export interface MemberWorktree {
  name: string
  /** Default: `defaultBranch`. */
  branch?: string | undefined
  /** A linked repository's name, or null for the team's own. */
  repository: string | null
  client: ClientName
  env: Environment
  /** Breaks off the set-up. Its reason is thrown, if that is an `EarshotError`. */
  signal?: AbortSignal
  onProgress?(line: string): void
}

interface Plan {
  member: number
  record: WorktreeRecord | undefined
  spec: WorktreeSpec
  checkout: Checkout
  /** Null if the folder is there. */
  choice: BranchChoice | null
  /** Null if the folder is there and set up. */
  recipe: Recipe | null
}

/** Makes every check of `ensureMemberWorktree` for each request, and changes nothing. */
export async function checkMemberWorktrees(context: PrepareContext, requests: MemberWorktree[]): Promise<void> {
  const check = async () => {
    const plans = await Promise.all(requests.map(async (one) => ({ ...one, ...(await makePlan(context, one)) })))
    // Finding the files to copy lists the whole repository, so it is done once for each.
    const byRepository = new Map(
      plans.flatMap(({ recipe, env }) => (recipe ? [[recipe.repository, { recipe, env }]] : [])),
    )
    await Promise.all([...byRepository.values()].map(({ recipe, env }) => checkRecipe(recipe, env)))
  }
  // What a dead hub left of a worktree would be in the way, and is cleared away under the lock.
  const isClean = (await context.read(listInterrupted)).length === 0
  await (isClean ? check() : withWorktreeLock(context, check))
}

/** Makes or finds the worktree, sets it up and connects the client. Several members' set-ups may run at once. */
export function ensureMemberWorktree(
  context: PrepareContext,
  request: MemberWorktree,
): Promise<{ path: string; branch: string; notes: string[] }> {
  const { name, client, env, signal, onProgress } = request
  const save = (stored: WorktreeSpec | WorktreeRecord) => context.change((call) => saveRecord(call, stored))
  return whileCreating(context.store, { name, keyHash: null, waitsFor: () => true }, (creation) =>
    withRollback(context, async (undoStack) => {
      const { member, record, spec, checkout, choice, recipe } = await withWorktreeLock(context, async (team) => {
        const plan = await makePlan(context, request)
        const { record, spec, checkout, choice, recipe } = plan
        if (recipe) creation.spec = spec
        if (recipe && record) await save({ ...record, ...spec, isUnfinished: true })
        if (!choice) return plan

        onProgress?.("making its worktree")
        if (!record) await save(spec)
        undoStack.push(async () => {
          if (record) return deleteFolder(inspectCheckout(team, spec))
          await deleteCheckout(inspectCheckout(team, spec))
          await context.store.write((tx) => deleteRecord(tx, spec.name))
        })
        if (record && checkout.gitDir) await rm(checkout.gitDir, { recursive: true })
        await addCheckout(spec, choice, env)
        return plan
      })
      const { path } = spec
      const { copied = spec.copied, notes = [] } = recipe
        ? await setUp(context, creation, { recipe, cwd: path, env, signal, onProgress })
        : {}

      await withWorktreeLock(context, async (team) => {
        undoStack.push(connectClient(path, client, team, env))
        openDropbox(team.dir)
        await context.change(async (call) => {
          const ready = { ...spec, copied: copied ?? spec.copied }
          await seatMember(call, call.roster.get(member), path, [client])
          await saveRecord(call, { ...(record ?? newRecord(call, spec, member, null)), ...ready, isUnfinished: false })
        })
      })
      const branch = placeOf(path)?.branch ?? spec.branch
      const wanted = request.branch ?? branch
      if (record && choice) notes.push(`Its folder was gone, and is back from the branch ${branch}.`)
      if (!choice && checkout.state === "linked" && wanted !== branch && !wanted.endsWith(`/${branch}`))
        notes.push(`Its worktree is on the branch ${branch}, not on ${wanted} as earshot.yaml says.`)
      return { path, branch, notes }
    }),
  )
}

async function makePlan(context: PrepareContext, request: MemberWorktree): Promise<Plan> {
  const { env } = request
  const { team, member, record, start, branch } = await context.read((call) => findMember(call, request))
  const { repository } = start
  const git = new WorktreeGit(repository, env)
  const choose = (wanted: string, path: string) =>
    chooseBranch(git, { branch: wanted, mayExist: true, cwd: repository, path }).catch((cause: unknown) => {
      if (!(cause instanceof EarshotError)) throw cause
      const source = record ? "" : " that earshot.yaml gives it"
      throw new EarshotError(cause.code, `${start.name} can't have the branch${source}: ${cause.message}`, cause.hint)
    })
  const trustedRecipe = () => context.read((call) => loadRecipe(call, repository))

  if (!record) {
    const choice = await choose(branch, start.path)
    const recipe = await trustedRecipe()
    const spec = completeSpec(start, choice, recipe)
    const checkout = inspectCheckout(team, spec)
    // A worktree that git has there, and earshot has no record of, is taken over. No rollback deletes it.
    const isThere = checkout.state === "linked" && placeOf(spec.path)?.branch === spec.branch
    if (!isThere) requireFreeFolder(spec.path)
    return { member, record, spec, checkout, choice: isThere ? null : choice, recipe }
  }

  const checkout = inspectCheckout(team, record, dirname(start.path))
  const spec = { ...record, path: checkout.path, hub: start.hub }
  if (checkout.state === "moved")
    throw new EarshotError("conflict", `the worktree of ${start.name} was moved.`, `${repairAdvice(checkout)}.`)
  if (checkout.state === "linked")
    return { member, record, spec, checkout, choice: null, recipe: record.isUnfinished ? await trustedRecipe() : null }

  requireFreeFolder(spec.path)
  const obstacle = await findUnsavedWork(checkout)
  if (obstacle) {
    const message = `the folder of ${start.name}'s worktree is gone, and can't be brought back: ${obstacle.why}.`
    throw new EarshotError("conflict", message, `${obstacle.fix}, or run earshot worktree remove ${spec.name} --force.`)
  }
  const choice = await choose(record.branch, spec.path)
  return { member, record, spec, checkout, choice, recipe: await trustedRecipe() }
}

async function findMember(call: Call, { name, branch, repository: linked, client, env }: MemberWorktree) {
  requireLocal(call, "create")
  const team = requireRepository(call)
  const member = call.roster.require(name)
  const start = startSpec(call, member.name, linked === null ? team.root : repositoryNamed(team, linked).root, env)
  const record = await findWorktree(call, member.name)
  if (record && (record.member !== member.id || record.repository !== start.repository)) {
    const which = record.member === member.id ? `is in the repository ${record.repository}` : "is another member's"
    const hint = `Run earshot worktree remove ${record.name}.`
    throw new EarshotError("conflict", `there is a worktree ${record.name} already, which ${which}.`, hint)
  }
  return { team, member: member.id, record, start, branch: branch ?? defaultBranch(call, member.name, client) }
}
