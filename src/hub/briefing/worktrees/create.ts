import { lstatSync } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { ClientName } from "../../../contract/client-names.js"
import type { ParsedInputOf } from "../../../contract/operation.js"
import type { briefingOperations } from "../../../contract/operations/briefing.js"
import type { Worktree } from "../../../contract/worktree.js"
import { sha256 } from "../../../core/digest.js"
import type { Environment } from "../../../core/environment.js"
import { EarshotError } from "../../../core/errors.js"
import { checkSize } from "../../../core/limits.js"
import { nameKey } from "../../../core/names.js"
import { didYouMean } from "../../../core/suggest.js"
import { oneLine } from "../../../core/text.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { openDropbox } from "../../../shared/local/dropbox.js"
import { findRepository, repositoryOfTeam, type TeamLocation } from "../../../shared/local/location.js"
import type { Call, PrepareContext } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { listSeats } from "../../team/seats.js"
import { describedRoles } from "../roles.js"
import { connectIn } from "./client-settings.js"
import { requireInstalled } from "./exec.js"
import { Git } from "./git.js"
import { progressOf } from "./launch-status.js"
import { oneAtATime, undoIntent } from "./lock.js"
import { enlist, refuseNameInUse, undoEnlisting } from "./membership.js"
import { requireLocal } from "./permissions.js"
import {
  callersEnvironment,
  chosenProgram,
  newLauncher,
  type Program,
  refuseMissingCommand,
  ticketFor,
} from "./program.js"
import { folderForWorktrees, type Intent, type Made, madeWorktrees, saveWorktree } from "./records.js"
import { closeSession, openSession } from "./tmux.js"
import { viewWorktree } from "./view.js"

type Wish = ParsedInputOf<typeof briefingOperations.createWorktree>

/** A wish that has passed every check that the hub can make without git. */
interface Plan {
  team: TeamLocation
  env: Environment
  program: Program | null
  /** Those that work in the team's other worktrees. */
  connected: ClientName[]
  intent: Omit<Intent, "base">
  /** Where the caller works. */
  cwd: string
  notes: string[]
}

const LOOK_EVERY = 200

export async function createWorktree(services: PrepareContext, wish: Wish): Promise<Worktree> {
  await services.read(async (call) => requireLocal(call, "create a worktree"))
  const { made, notes } = await oneAtATime(services, async () => {
    const earlier = await services.read((call) => madeWithKey(call, wish))
    if (earlier) return { made: earlier, notes: [] }
    const plan = await services.read((call) => planFor(call, wish))
    return { made: await carryOut(services, plan, wish), notes: plan.notes }
  })

  while (services.mayWait() && (await progressOf(services, made)).isUnderWay) await delay(LOOK_EVERY)
  const worktree = await viewWorktree(services, made)
  return { ...worktree, notes: [...worktree.notes, ...notes] }
}

function keyHashOf({ key }: Wish): string | null {
  return key === undefined ? null : sha256(key)
}

/** The call is being repeated, because the hub went away while it waited for the prompt. */
async function madeWithKey(call: Call, wish: Wish): Promise<Made | undefined> {
  return (await madeWorktrees(call)).find(
    ({ name, creator, keyHash }) =>
      keyHash !== null && keyHash === keyHashOf(wish) && creator === call.speaker.id && name === wish.name,
  )
}

async function planFor(call: Call, wish: Wish): Promise<Plan> {
  const { tx, settings, speaker, place } = call
  const { root, dir } = requireRepository(call)
  const { name, role, prompt = "" } = wish
  if (!findRepository(root))
    throw new EarshotError(
      "conflict",
      `${root} is not a git repository, so it can't have worktrees.`,
      "Run git init, and make a first commit.",
    )
  if (!repositoryOfTeam(root))
    throw new EarshotError(
      "conflict",
      `this team's folder, ${root}, is not the top of its git repository, so the team can't have worktrees.`,
      "Run git init in that folder, and make a first commit.",
    )
  await refuseNameInUse(call, name)
  checkSize("the prompt", prompt, null, settings.limits)

  const env = callersEnvironment(call, wish.env)
  const program = await chosenProgram(call, wish, env)
  requireInstalled("git", env)

  const path = join(folderForWorktrees(call), name)
  if (isTaken(path))
    throw new EarshotError("conflict", `${path} is there already.`, "Choose another name, or move that away.")

  const connected = [
    ...new Set((await listSeats(tx)).flatMap((seat) => (seat.connected ? [seat.client as ClientName] : []))),
  ]
  const roles = describedRoles(settings).map(([known]) => known)
  const notes = [
    program?.client &&
      !connected.includes(program.client) &&
      `${ADAPTERS[program.client].title} is now connected to this team, as by earshot connect.`,
    !roles.some((known) => nameKey(known) === nameKey(role)) &&
      `The role ${oneLine(role)} has no instructions.${didYouMean(role, roles)}`,
  ].filter((note) => typeof note === "string")
  const intent = { name, path, creator: speaker.id, keyHash: keyHashOf(wish), searchPath: env.PATH ?? "" }
  return { team: { root, dir }, env, program, connected, intent, cwd: place?.worktree ?? root, notes }
}

function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path))
  } catch {
    return false
  }
}

/** A member can't be deleted, so it comes after all that may fail, and the program is let go only then. */
async function carryOut(services: PrepareContext, plan: Plan, { name, role, prompt, base }: Wish): Promise<Made> {
  const { team, env, program } = plan
  const git = new Git(team.root, env)
  await git.refuseAsNewBranch(name)
  const intent = { ...plan.intent, base: await git.resolveBase(base, plan.cwd) }
  const where = { cwd: intent.path, env }

  await services.store.write((tx) => saveWorktree({ tx, root: team.root }, intent))
  const undoings: (() => unknown)[] = [() => undoIntent(services.store, team.root, intent)]
  try {
    await git.addWorktree(intent)
    if (program?.command) await refuseMissingCommand(program.command, where)
    const clients = program?.client ? [program.client] : program ? [] : plan.connected
    for (const client of clients) undoings.push(connectIn(intent.path, client, team, env))

    // So that an agent whose sandbox keeps it from making the folder still finds it.
    openDropbox(team.dir)
    const launcher = newLauncher(team.dir)
    const started = program && {
      ...program,
      pane: await openSession(`${basename(team.root)}-${name}`, launcher.argv, where),
    }
    if (started) undoings.push(() => closeSession(started.pane, env))

    const { made, first } = await services.change((call) =>
      enlist(call, intent, { role, prompt, clients, program: started }),
    )
    undoings.push(() => services.change((call) => undoEnlisting(call, made)))
    if (program) launcher.start(ticketFor(program, first, { cwd: intent.path, env: { ...env, EARSHOT_AS: name } }))
    return made
  } catch (cause) {
    // The caller must hear of the first failure, not of one in clearing up.
    for (const undo of undoings.reverse())
      await Promise.resolve()
        .then(undo)
        .catch(() => {})
    throw cause
  }
}
