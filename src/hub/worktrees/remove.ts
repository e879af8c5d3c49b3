import { resolve } from "node:path"
import type { RemovedWorktree } from "../../contract/worktree.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { foldersUpFrom, placeOf } from "../../shared/local/location.js"
import { descendsFrom } from "../launches/processes.js"
import { updateLaunch } from "../launches/records.js"
import { killPane } from "../launches/tmux.js"
import { environmentFor } from "../system/exec.js"
import type { Call, PrepareContext } from "../team/context.js"
import { isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import { type Checkout, inspectCheckout } from "./checkout.js"
import { deleteCheckout } from "./folders.js"
import { saveIgnoredFiles } from "./ignored-files.js"
import { creationOf } from "./in-progress.js"
import { withWorktreeLock } from "./lock.js"
import { outlastsWorktree, unregister } from "./membership.js"
import { requireCanRemove, requireLocal } from "./permissions.js"
import { findWorktree, requireWorktree, type WorktreeRecord, worktreesFolder } from "./records.js"
import { findUnsavedWork, type Obstacle } from "./unsaved-work.js"
import { countReports } from "./view.js"

/**
 * Removing must never lose work, so without `force` it refuses while another agent works in the worktree, or while
 * anything there exists nowhere else. It then stops the program, checks again, saves the files that git ignores, and
 * deletes the folder and a merged branch. The record is deleted last, so a removal that fails can be run again.
 */
export async function removeWorktree(
  context: PrepareContext,
  { name: given, force = false }: { name: string; force?: boolean },
): Promise<RemovedWorktree> {
  await context.read(async (call) => requireLocal(call, "remove"))
  const interrupted = await interruptCreation(context, given)
  if (interrupted) return interrupted
  await context.pollClients()
  return withWorktreeLock(context, async (team) => {
    const { record, folder } = await context.read(async (call) => {
      const record = await requireWorktree(call, given)
      requireCanRemove(call, record)
      return { record, folder: worktreesFolder(call, record.repository) }
    })
    const { name, branch } = record
    const checkout = inspectCheckout(team, record, folder)
    const { path, state } = checkout
    const refuse = (obstacle: Obstacle | null) => {
      if (!obstacle) return
      const hint = `${obstacle.fix}, or remove it with --force, which destroys the work in it.`
      throw new EarshotError("conflict", `${name} was not removed: ${obstacle.why}.`, hint)
    }

    if (!force) refuse(await context.read(async (call) => findOtherWindow(call, record, checkout)))
    if (!force) refuse(await findUnsavedWork(checkout))
    // The program may have been started again during the checks, and must not be from now on.
    const { program } = await context.change(async (call) => {
      await updateLaunch(call, record.member, { state: "over", claim: null })
      return requireWorktree(call, name)
    })
    if (program) await killPane(program.pane, environmentFor(record))
    // The program may have written files up to its last moment.
    if (!force && program) refuse(await findUnsavedWork(checkout))

    const checkedOut = state === "linked" ? placeOf(path)?.branch : null
    const savedNote = force ? null : await saveIgnoredFiles(checkout)
    const branchKept = await deleteCheckout(checkout).catch((cause: unknown) => {
      if (!(cause instanceof EarshotError)) throw cause
      const hint = `Mend that, and run earshot worktree remove ${name} again.${savedNote ? ` ${savedNote}` : ""}`
      throw new EarshotError(cause.code, cause.message, hint)
    })
    return context.change(async (call) => {
      const others = await unregister(call, record, { forced: force, branchKept })
      const notes = [
        state === "gone" && "Its folder was gone already.",
        checkedOut && checkedOut !== branch && `It had the branch ${checkedOut} checked out, which stays.`,
        others.length > 0 && `The members of its other windows have retired too: ${listed(others)}.`,
        savedNote,
      ].filter((note) => typeof note === "string")
      const reports = await countReports(call.tx, record)
      const kept = outlastsWorktree(call.roster.get(record.member)) ? { memberKept: true } : {}
      return { name, path, branch, branchKept, reports, notes, ...kept }
    })
  })
}

/** Stops a set-up that is running, whose own rollback then removes the worktree. Null if more is left to remove. */
async function interruptCreation(context: PrepareContext, given: string): Promise<RemovedWorktree | null> {
  const creation = creationOf(context.store, given)
  if (!creation?.spec) return null
  const { name, path, branch, branchStart, creator } = creation.spec
  creation.isWithdrawn = await context.read(async (call) => {
    requireCanRemove(call, { name, creator, member: call.roster.find(name)?.id })
    return call.speaker.id === creator
  })
  creation.interruption.abort(new EarshotError("conflict", `${name} was removed during its set-up.`))
  await creation.ended
  if (await context.read((call) => findWorktree(call, name))) return null
  return { name, path, branch, branchKept: branchStart === null, reports: 0, notes: ["Its set-up was stopped."] }
}

/** Removing stops only the program that earshot started, so any other window would lose its folder while it works. */
function findOtherWindow(
  { tx, root, sessions, roster }: Call,
  record: WorktreeRecord,
  { path }: Checkout,
): Obstacle | null {
  const isInside = ({ worktree, cwd }: Session) =>
    [worktree, cwd].some((folder) => foldersUpFrom(resolve(root ?? "", folder)).includes(path))
  const session = sessions.all.find(
    (one) =>
      isOnThisMachine(one) &&
      isAlive(one, tx.now) &&
      (one.member === record.member || isInside(one)) &&
      !runsInPane(one, record),
  )
  if (!session) return null
  const which = session.process ? ` (process ${session.process.pid})` : ""
  return {
    why: `${roster.get(session.member).name} is at work${isInside(session) ? " there" : ""}, in a window of ${ADAPTERS[session.client].title} that earshot didn't start${which}`,
    fix: "Close that window",
  }
}

/** Whether the session's process descends from the pane's. A session with no known process is judged by its member. */
function runsInPane({ process, member }: Session, { program, member: own }: WorktreeRecord): boolean {
  if (!program) return false
  if (!process) return member === own
  return descendsFrom(process, program.pane.process)
}
