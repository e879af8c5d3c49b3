import { resolve } from "node:path"
import { describeFiles } from "../../../contract/wording/worktree.js"
import type { RemovedWorktree } from "../../../contract/worktree.js"
import { EarshotError } from "../../../core/errors.js"
import { isStillRunning, processInfo } from "../../../core/processes.js"
import { listed } from "../../../core/text.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { foldersUpFrom, placeOf } from "../../../shared/local/location.js"
import type { Call, PrepareContext } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { isAlive, isOnThisMachine, type Session } from "../../team/sessions.js"
import { type Site, siteOf } from "./checkout.js"
import { environmentFor } from "./exec.js"
import { Git } from "./git.js"
import { keepIgnoredFiles } from "./ignored-files.js"
import { oneAtATime } from "./lock.js"
import { dismiss } from "./membership.js"
import { requireLocal, requireSayOverWorktree } from "./permissions.js"
import { folderForWorktrees, type Made, requireWorktree } from "./records.js"
import { closeSession } from "./tmux.js"
import { type Risk, workAtRisk } from "./unsaved-work.js"
import { reportsFiled } from "./view.js"

/** The record goes last, so that a removal that is cut short can be run again. */
export async function removeWorktree(
  services: PrepareContext,
  { name, force = false }: { name: string; force?: boolean },
): Promise<RemovedWorktree> {
  await services.read(async (call) => requireLocal(call, "remove a worktree"))
  await services.pollClients()
  return oneAtATime(services, async () => {
    const { made, team, folder } = await services.read(async (call) => {
      const made = await requireWorktree(call, name)
      requireSayOverWorktree(call, made)
      return { made, team: requireRepository(call), folder: folderForWorktrees(call) }
    })
    const env = environmentFor(made)
    const git = new Git(team.root, env)
    const site = siteOf(team.root, made, folder)
    const refuse = (risk: Risk | null) => {
      if (!risk) return
      const hint = `${risk.fix}, or remove it with --force, which destroys the work in it.`
      throw new EarshotError("conflict", `${made.name} was not removed: ${risk.why}.`, hint)
    }

    if (!force) refuse(await services.read(async (call) => agentAtWork(call, made, site)))
    if (!force) refuse(await workAtRisk(git, team, made, site))
    if (made.program) await closeSession(made.program.pane, env)
    // The program may have written up to its last moment.
    if (!force && made.program) refuse(await workAtRisk(git, team, made, site))

    const checkedOut = site.state === "linked" ? placeOf(site.path)?.branch : null
    const kept = force ? null : await keepIgnoredFiles(git, team, made.name, site)
    const keptNote = kept && `Files that git ignores were moved to ${kept.folder}: ${describeFiles(kept.files)}.`
    const branchKept = await destroy(git, made, site, keptNote)
    return services.change(async (call) => {
      const others = await dismiss(call, made, { forced: force, branchKept })
      const notes = [
        site.state === "gone" && "Its folder was gone already.",
        checkedOut && checkedOut !== made.name && `It had the branch ${checkedOut} checked out, which stays.`,
        others.length > 0 && `The members of its other windows have retired too: ${listed(others)}.`,
        keptNote,
      ].filter((note) => typeof note === "string")
      const reports = await reportsFiled(call.tx, made)
      return { name: made.name, path: site.path, branch: made.name, branchKept, reports, notes }
    })
  })
}

/** Returns whether the branch is kept. */
async function destroy(git: Git, made: Made, site: Site, keptNote: string | null): Promise<boolean> {
  try {
    await git.destroyWorktree(site)
    return await git.dropBranchIfMerged(made)
  } catch (cause) {
    if (!(cause instanceof EarshotError)) throw cause
    const hint = `Mend that, and run earshot worktree remove ${made.name} again.${keptNote ? ` ${keptNote}` : ""}`
    throw new EarshotError(cause.code, cause.message, hint)
  }
}

/** Removing stops only the program that earshot started, so any other window would lose its folder while it works. */
function agentAtWork({ tx, root, sessions, roster }: Call, made: Made, site: Site): Risk | null {
  const isInside = (folder: string) => foldersUpFrom(resolve(root ?? "", folder)).includes(site.path)
  const session = sessions.all.find(
    (one) =>
      isOnThisMachine(one) &&
      isAlive(one, tx.now) &&
      (one.member === made.member || isInside(one.worktree) || isInside(one.cwd)) &&
      !runsInPane(one, made),
  )
  if (!session) return null
  const which = session.process ? ` (process ${session.process.pid})` : ""
  return {
    why: `${roster.get(session.member).name} is at work${isInside(session.worktree) || isInside(session.cwd) ? " there" : ""}, in a window of ${ADAPTERS[session.client].title} that earshot didn't start${which}`,
    fix: "Close that window",
  }
}

function runsInPane({ process, member }: Session, { program, member: own }: Made): boolean {
  if (!program) return false
  if (!process) return member === own
  if (!isStillRunning(program.pane.process)) return false
  for (let next = processInfo(process.pid); next; next = processInfo(next.parent))
    if (next.pid === program.pane.process.pid) return true
  return false
}
