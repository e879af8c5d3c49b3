import { lstatSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { ClientName } from "../../contract/client-names.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import type { Worktree } from "../../contract/worktree.js"
import { sha256 } from "../../core/digest.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { nameKey } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { oneLine } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import { findRepository, repositoryOfTeam, type TeamLocation } from "../../shared/local/location.js"
import { callerEnvironment, launchSpec, newLauncher } from "../launches/launcher.js"
import { keepEnvironment, killSession, newSession } from "../launches/tmux.js"
import { requireInstalled } from "../system/exec.js"
import type { Call, PrepareContext } from "../team/context.js"
import type { Program } from "../team/launch-state.js"
import { rolesWithInstructions } from "../team/roles.js"
import { listSeats } from "../team/seats.js"
import { inspectCheckout } from "./checkout.js"
import { connectClient } from "./client-settings.js"
import { createParentFolder, deleteCheckout } from "./folders.js"
import { WorktreeGit } from "./git.js"
import { launchStatus } from "./launch-status.js"
import { withWorktreeLock } from "./lock.js"
import { register, requireUnusedName, undoRegister } from "./membership.js"
import { requireLocal } from "./permissions.js"
import { requireCommandExists, resolveProgram } from "./program.js"
import {
  deleteRecord,
  listWorktrees,
  saveRecord,
  type WorktreeRecord,
  type WorktreeSpec,
  worktreesFolder,
} from "./records.js"
import { viewWorktree } from "./view.js"

// Creating a worktree changes git, the clients' settings, tmux and the store, and no transaction spans them. So:
//
// 1. All that can be checked is checked first, and the worktree's spec is stored before anything is changed.
// 2. Each step adds its undo to a stack, which is unwound on a failure. After a crash, lock.ts rolls back by the spec.
// 3. The member is added as late as possible, since a member can only be retired, never deleted.
// 4. The tmux pane starts with a launcher, which runs the program only once the member and its prompt exist.

type CreateRequest = ParsedInputOf<typeof briefingOperations.createWorktree>

/** A request that has passed every check that the hub can make without running git. */
interface Plan {
  team: TeamLocation
  env: Environment
  program: Program | null
  /** The clients that are connected to the team already. */
  connected: ClientName[]
  spec: Omit<WorktreeSpec, "base">
  /** The caller's worktree, whose HEAD is the default base. */
  cwd: string
  notes: string[]
}

const POLL_INTERVAL = 200

export async function createWorktree(context: PrepareContext, request: CreateRequest): Promise<Worktree> {
  await context.read(async (call) => requireLocal(call, "create"))
  const { record, notes } = await withWorktreeLock(context, async (team) => {
    const earlier = await context.read((call) => findByKey(call, request))
    if (earlier) return { record: earlier, notes: [] }
    const plan = await context.read((call) => makePlan(call, team, request))
    return { record: await applyPlan(context, plan, request), notes: plan.notes }
  })

  while (context.mayWait() && (await launchStatus(context, record)).isStarting) await delay(POLL_INTERVAL)
  const worktree = await viewWorktree(context, record)
  return { ...worktree, notes: [...worktree.notes, ...notes] }
}

function keyHashOf({ key }: CreateRequest): string | null {
  return key === undefined ? null : sha256(key)
}

/** Finds the worktree that an earlier try of this call created, if the hub went away before it could answer. */
async function findByKey(call: Call, request: CreateRequest): Promise<WorktreeRecord | undefined> {
  return (await listWorktrees(call)).find(
    ({ name, creator, keyHash }) =>
      keyHash !== null && keyHash === keyHashOf(request) && creator === call.speaker.id && name === request.name,
  )
}

async function makePlan(call: Call, team: TeamLocation, request: CreateRequest): Promise<Plan> {
  const { tx, settings, speaker, place } = call
  const { root } = team
  const { name, role, prompt = "" } = request
  if (!findRepository(root)) {
    const hint = "Run git init, and make a first commit."
    throw new EarshotError("conflict", `${root} is not a git repository, so it can't have worktrees.`, hint)
  }
  if (!repositoryOfTeam(root))
    throw new EarshotError(
      "conflict",
      `this team's folder, ${root}, is not the top of its git repository, so the team can't have worktrees.`,
      "Run git init in that folder, and make a first commit.",
    )
  await requireUnusedName(call, name)
  checkSize("the prompt", prompt, null, settings.limits)

  const env = callerEnvironment(call, request.env)
  const program = await resolveProgram(call, request, env)
  requireInstalled("git", env)

  const path = join(worktreesFolder(call), name)
  if (orNull(() => lstatSync(path)))
    throw new EarshotError("conflict", `${path} is there already.`, "Choose another name, or move that away.")

  const seats = (await listSeats(tx)).filter((seat) => seat.connected)
  const connected = [...new Set(seats.map(({ client }) => client as ClientName))]
  const roles = rolesWithInstructions(settings).map(([known]) => known)
  const notes = [
    program?.client &&
      !connected.includes(program.client) &&
      `${ADAPTERS[program.client].title} is now connected to this team, as by earshot connect.`,
    !roles.some((known) => nameKey(known) === nameKey(role)) &&
      `The role ${oneLine(role)} has no instructions.${didYouMean(role, roles)}`,
  ].filter((note) => typeof note === "string")
  const spec = { name, path, creator: speaker.id, keyHash: keyHashOf(request), searchPath: env.PATH ?? "" }
  return { team, env, program, connected, spec, cwd: place?.worktree ?? root, notes }
}

async function applyPlan(
  context: PrepareContext,
  plan: Plan,
  { name, role, prompt, base }: CreateRequest,
): Promise<WorktreeRecord> {
  const { team, env, program } = plan
  const git = new WorktreeGit(team.root, env)
  await git.checkNewBranchName(name)
  const spec = { ...plan.spec, base: await git.resolveBase(base, plan.cwd) }
  const where = { cwd: spec.path, env }

  await context.store.write((tx) => saveRecord({ tx, root: team.root }, spec))
  const undoStack: (() => unknown)[] = []
  try {
    undoStack.push(async () => {
      await deleteCheckout(inspectCheckout(team, spec))
      await context.store.write((tx) => deleteRecord(tx, name))
    })
    createParentFolder(dirname(spec.path))
    await git.addWorktree(spec)
    if (program?.command) await requireCommandExists(program.command, where)
    const clients = program?.client ? [program.client] : program ? [] : plan.connected
    for (const client of clients) undoStack.push(connectClient(spec.path, client, team, env))

    // The dropbox is created now, since an agent's sandbox may not let the agent create it.
    openDropbox(team.dir)
    const launcher = newLauncher(team.dir)
    const pane = program && (await newSession(`${basename(team.root)}-${name}`, launcher.argv, where))
    if (pane) undoStack.push(() => killSession(pane, env))
    if (pane) await keepEnvironment(pane, { env, dir: team.dir })

    const registration = { role, prompt, clients, program: program && pane && { ...program, pane } }
    const { record, promptId } = await context.change((call) => register(call, spec, registration))
    undoStack.push(() => context.change((call) => undoRegister(call, record)))
    if (program) await launcher.start(launchSpec(program, promptId, { ...where, env: { ...env, EARSHOT_AS: name } }))
    return record
  } catch (cause) {
    // Failures while undoing are ignored, so that the caller gets the original error.
    for (const undo of undoStack.reverse()) await Promise.allSettled([Promise.resolve().then(undo)])
    throw cause
  }
}
