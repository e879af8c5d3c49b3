import { existsSync } from "node:fs"
import { EarshotError } from "../../core/errors.js"
import { counted, listed } from "../../core/text.js"
import { repositoryOfWorktree, type TeamRepository } from "../../shared/local/repositories.js"
import { isLaunchedHere, isParentRunning } from "../launches/records.js"
import { closeDeadSessions } from "../sessions/lifecycle.js"
import type { Context, WriteCall } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { listSeats, removeSeatsIn } from "../team/seats.js"
import { isOnThisMachine } from "../team/sessions.js"
import { fromStoredPath } from "../team/stored-paths.js"
import { updateTurns } from "../turns/record.js"
import { endReservationsIn } from "../work/reservations.js"
import { deleteRecord, listWorktrees } from "../worktrees/records.js"

// What must be gone from a repository before it is unlinked, and what ends with the link. Members and their mail stay.

function isIn(context: Context, { name }: TeamRepository, path: string): boolean {
  const found = repositoryOfWorktree(requireRepository(context), fromStoredPath(context.root, path))
  return found.isLinked && found.name === name
}

async function worktreesIn(context: Context, { root }: TeamRepository) {
  return (await listWorktrees(context)).filter(({ repository }) => repository === root)
}

/** An agent that went on working there would find no team, or start one of its own. */
export async function requireUnused(call: WriteCall, repository: TeamRepository): Promise<void> {
  await closeDeadSessions(call)
  const open = call.roster.active.filter((member) => {
    const session = call.sessions.of(member.id)
    if (session && isOnThisMachine(session)) return isIn(call, repository, session.worktree)
    const launch = isLaunchedHere(member) && member.turns.launch
    return launch && isParentRunning(launch) && isIn(call, repository, launch.folder)
  })
  if (open.length > 0) {
    throw new EarshotError(
      "conflict",
      `${listed(open.map(({ name }) => name))} ${open.length === 1 ? "is" : "are"} still open in ${repository.name}.`,
      "Close each window, or end it with earshot down NAME. Their mail and tasks are kept.",
    )
  }
  const made = (await worktreesIn(call, repository)).filter(({ path }) => existsSync(path))
  // Behind a broken link they are out of reach, or are those of the team that this one is a copy of.
  if (made.length > 0 && repository.problem === null) {
    throw new EarshotError(
      "conflict",
      `${repository.name} still has ${counted(made.length, "worktree")} that earshot made: ${listed(made.map(({ name }) => name))}.`,
      "Remove each with earshot worktree remove NAME, which refuses to lose work.",
    )
  }
}

/** Returns what the human should know. */
export async function vacate(call: WriteCall, repository: TeamRepository): Promise<string[]> {
  const ended = await endReservationsIn(call, (worktree) => isIn(call, repository, worktree))
  const seats = (await listSeats(call.tx)).filter(({ worktree }) => isIn(call, repository, worktree))
  for (const { worktree } of seats) await removeSeatsIn(call, worktree)
  for (const { name } of await worktreesIn(call, repository)) await deleteRecord(call.tx, name)
  // A restart would start the agent outside the team.
  const launched = call.roster.active.filter(
    (member) => isLaunchedHere(member) && isIn(call, repository, member.turns.launch.folder),
  )
  for (const { id } of launched) await updateTurns(call, id, { launch: null })

  const staying = call.roster.active.filter(
    (one) => launched.includes(one) || seats.some(({ member }) => member === one.id),
  )
  const names = listed(staying.map(({ name }) => name))
  return [
    ...(ended > 0 ? [`${counted(ended, "reservation")} in ${repository.name} ended.`] : []),
    ...(names ? [`Still on the team, with their mail and tasks: ${names}. earshot retire NAME takes one off.`] : []),
  ]
}
