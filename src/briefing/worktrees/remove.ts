import { existsSync, readdirSync } from "node:fs"
import { EarshotError } from "../../core/errors.js"
import type { Services } from "../../team/context.js"
import type { TeamLocation } from "../../team/location.js"
import { requireRepository } from "../../team/repository.js"
import { describeFiles } from "../wording.js"
import type { RemovedWorktree } from "../worktree.schema.js"
import { uncommittedWork } from "./client-settings.js"
import { Git, isWorktree } from "./git.js"
import { dismiss } from "./membership.js"
import { oneAtATime } from "./one-at-a-time.js"
import { requireLocal, requireSayOverWorktree } from "./privilege.js"
import { type Made, requireWorktree } from "./records.js"
import { closeSession } from "./tmux.js"
import { environmentFor } from "./tools.js"
import { reportsFiled } from "./view.js"

/** The record goes last, so that a removal that is cut short can be run again. */
export async function removeWorktree(
  services: Services,
  { name, force = false }: { name: string; force?: boolean },
): Promise<RemovedWorktree> {
  await services.read(async (call) => requireLocal(call, "remove a worktree"))
  return oneAtATime(services, async () => {
    const { made, team } = await services.read(async (call) => {
      const made = await requireWorktree(call, name)
      requireSayOverWorktree(call, made)
      return { made, team: requireRepository(call) }
    })
    const env = environmentFor(made)
    const git = new Git(team.root, env)
    const notes = existsSync(made.path) ? [] : ["Its folder had been deleted already."]

    if (!force) await refuseToLoseWork(git, made, team)
    if (made.program) await closeSession(made.program.pane, env)
    // The program may have written up to its last moment.
    if (!force && made.program) await refuseToLoseWork(git, made, team)

    await git.destroyWorktree(made.path)
    const branchKept = await git.dropBranchIfMerged(made)
    return services.change(async (call) => {
      await dismiss(call, made, { forced: force, branchKept })
      const reports = await reportsFiled(call.tx, made)
      return { name: made.name, path: made.path, branch: made.name, branchKept, reports, notes }
    })
  })
}

async function refuseToLoseWork(git: Git, made: Made, team: TeamLocation): Promise<void> {
  const refusal = (why: string, fix: string) =>
    new EarshotError(
      "conflict",
      `${made.name} was not removed: ${why}.`,
      `${fix}, or remove it with --force, which destroys that.`,
    )
  const { path } = made
  if (await git.isLocked(path)) throw refusal("it is locked", "Run git worktree unlock")
  if (!isWorktree(path)) {
    if (existsSync(path) && readdirSync(path).length > 0)
      throw refusal(`${path} is no worktree any more, but holds files`, "Move them away")
    return
  }
  const files = await uncommittedWork(git, path, team)
  if (files.length > 0) throw refusal(`it has uncommitted work in ${describeFiles(files)}`, "Commit it")
  if (await git.hasStrayCommits(made))
    throw refusal("its HEAD is detached, at commits that no branch has", "Give them a branch")
}
