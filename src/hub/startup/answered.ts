import type { Environment } from "../../core/environment.js"
import { asksForTrust } from "../../shared/clients/adapters/first-run-questions.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { installationAt } from "../../shared/clients/setup/installation.js"
import { requestRestart } from "../launches/endings.js"
import { isLaunchedHere } from "../launches/records.js"
import { claimLaunch, relaunch } from "../launches/relaunch.js"
import { screenOf } from "../launches/screen.js"
import type { PrepareContext } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { fromStoredPath } from "../team/stored-paths.js"

/**
 * Every window of a client asks the same questions of trust, and goes on showing one that was answered in another.
 * Starts such a window again, and returns whether it did.
 */
export async function restartIfAnswered(context: PrepareContext, id: number, env: Environment): Promise<boolean> {
  const { member, team, hasHadTurn } = await context.read(async (call) => ({
    member: call.roster.get(id),
    team: requireRepository(call),
    hasHadTurn: call.sessions.of(id)?.hasHadTurn,
  }))
  if (!isLaunchedHere(member) || hasHadTurn) return false
  const { program, folder, startedAfter } = member.turns.launch
  if (!program.client || !asksForTrust((await screenOf(member)) ?? "")) return false

  const worktree = fromStoredPath(team.root, folder)
  const installation = installationAt(worktree, ADAPTERS[program.client], team, env)
  const site = installation.sites.find((one) => one.worktree === worktree)
  if (!site || (await installation.findProblems(site)).some(({ check }) => check === "trust")) return false

  const claimed = await context.change(async (call) => {
    const { launch } = call.roster.get(id).turns
    if (launch?.state !== "running" || launch.startedAfter !== startedAfter) return null
    await requestRestart(call, id, {})
    return claimLaunch(call, id)
  })
  if (claimed) await relaunch(context, claimed, env)
  return claimed !== null
}
