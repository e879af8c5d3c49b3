import { existsSync } from "node:fs"
import { basename } from "node:path"
import { MINUTE } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { isStillRunning, processInfo } from "../../core/processes.js"
import { environmentFor, requireInstalled } from "../system/exec.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Launch } from "../team/launch-state.js"
import { requireRepository } from "../team/repository.js"
import { fromStoredPath } from "../team/stored-paths.js"
import type { TeamServices } from "../team/team-services.js"
import { argsFromSettings } from "./arguments.js"
import { withCommitGrant } from "./commit-grant.js"
import { giveUp, recordGone } from "./endings.js"
import { newLauncher, relaunchSpec } from "./launcher.js"
import { endProcess } from "./processes.js"
import { type Launched, updateLaunch } from "./records.js"
import { recordFirstStart, recordRestart } from "./resuming.js"
import { findPane, keepEnvironment, killPane, newSession, respawnPane } from "./tmux.js"

// Starts a member's program again in tmux. No transaction spans tmux and the store, and yet no program runs twice:
//
// 1. A hub claims the launch in a transaction. Another takes the claim over only from a hub that has died or hangs.
// 2. What is left of the old process group is ended, and the pane gets a new launcher, which runs nothing yet.
// 3. If the claim still holds, the new launcher is recorded.
// 4. Only then is that launcher told what to run. A hub that takes over replaces it, whichever step it had reached.

const CLAIM_LASTS = MINUTE

export type Transactions = Pick<TeamServices, "read" | "change">

export function isClaimed({ claim }: Launch, now: number): boolean {
  return claim !== null && now - claim.at < CLAIM_LASTS && isStillRunning(claim.hub)
}

/** Returns the member as it was, with the id of the new claim. Null if another claim holds. */
export async function claimLaunch(change: WriteContext, id: number) {
  const member = change.roster.get(id) as Launched
  if (isClaimed(member.turns.launch, change.tx.now)) return null
  const hub = { pid: process.pid, birth: processInfo(process.pid)?.birth ?? "" }
  const claim = { id: uniqueKey(), hub, at: change.tx.now }
  await updateLaunch(change, id, { state: "requested", claim })
  return { member, claim: claim.id }
}

export type Claimed = NonNullable<Awaited<ReturnType<typeof claimLaunch>>>

/**
 * `fallback` is the environment for a program whose own has gone with its pane. Without it, that is an error. With
 * `args`, both replace what the pane has kept.
 */
export async function relaunch(
  team: Transactions,
  claimed: Claimed,
  fallback?: Environment,
  args?: readonly string[],
): Promise<void> {
  const { id } = claimed.member
  const ifClaimHolds = <Result>(work: (change: WriteContext) => Promise<Result>) =>
    team.change(async (change) => (holdsClaim(change, claimed) ? work(change) : null))
  try {
    await replaceProgram(team, claimed, ifClaimHolds, fallback, args)
    await ifClaimHolds((change) => updateLaunch(change, id, { claim: null }))
  } catch (cause) {
    const why = cause instanceof EarshotError ? `: ${cause.message.replace(/\.$/, "")}` : ""
    await ifClaimHolds((change) => giveUp(change, id, `could not be started again${why}`))
    throw cause
  }
}

function holdsClaim({ roster }: Context, { member, claim }: Claimed): boolean {
  const { turns, retired } = roster.get(member.id)
  return turns.launch?.claim?.id === claim && !retired
}

async function replaceProgram(
  team: Transactions,
  { member }: Claimed,
  ifClaimHolds: <Result>(work: (change: WriteContext) => Promise<Result>) => Promise<Result | null>,
  fallback: Environment | undefined,
  givenArgs: readonly string[] | undefined,
): Promise<void> {
  const { id, name } = member
  const { launch } = member.turns
  const { root, dir } = await team.read(async (context) => requireRepository(context))
  const tools = fallback ?? environmentFor(launch)
  requireInstalled("tmux", tools, "Install tmux, or start the agent in a terminal with earshot run.")
  const { found: old, toEnd } = await findOwnPane(launch, dir, tools)
  const kept = givenArgs ? undefined : old?.kept
  const env = kept?.env ?? fallback
  if (!env) throw new EarshotError("conflict", old ? "its variables were not kept." : "its tmux session is gone.")
  const args = givenArgs ?? kept?.args ?? (await team.read((context) => argsFromSettings(context, member)))
  const where = {
    cwd: fromStoredPath(root, launch.folder),
    env: { ...env, EARSHOT_AS: name },
    args,
    isAdopted: launch.isAdopted,
  }
  if (!existsSync(where.cwd)) throw new EarshotError("not_found", `the folder that ${name} ran in is gone.`)
  requireInstalled(launch.program.client ?? "sh", env)

  if (toEnd) await endProcess(toEnd.process, { withGroup: true })
  const launcher = newLauncher(dir)
  const pane = old
    ? await respawnPane(old.pane, launcher.argv, tools)
    : await newSession(`${basename(root)}-${name}`, launcher.argv, { cwd: where.cwd, env })
  await keepEnvironment(pane, { env, args, dir })

  const resumption = await ifClaimHolds(async (change) => {
    if (!launch.isNew) await recordGone(change, id)
    const [hasArgs, hasWorkerArgs] = [launch.hasArgs, launch.hasWorkerArgs].map((had) => had && args.length > 0)
    await updateLaunch(change, id, { pane, runner: null, searchPath: env.PATH ?? "", hasArgs, hasWorkerArgs })
    return launch.isNew ? recordFirstStart(change, id) : recordRestart(change, id)
  })
  if (!resumption) return killPane(pane, tools)
  const granted = await withCommitGrant(team, { member: id, program: launch.program }, where)
  await launcher.start(relaunchSpec(launch.program, launch.prompt?.id ?? null, granted, resumption), pane)
}

/** The launch's pane, if tmux still has it. A copy of the team has the same records, and must leave the original's alone. */
export async function findOwnPane({ pane, claim }: Launch, dir: string, env: Environment) {
  const found = pane && (await findPane(pane, env, { mayBeRespawned: claim !== null }))
  const isForeign = Boolean(found?.kept && found.kept.dir !== dir && existsSync(found.kept.dir))
  // A program runs on even if tmux can't be reached, as when a cleaner of /tmp has deleted its socket.
  const isRunning = pane !== null && isStillRunning(pane.process)
  return { found: isForeign ? null : found, toEnd: !isForeign && (found || isRunning) ? pane : null }
}
