import type { ClientName } from "../../../contract/client-names.js"
import { worktreeCreated, worktreeRemoved } from "../../../contract/events/briefing.js"
import { seatAdded } from "../../../contract/events/sessions.js"
import { EarshotError } from "../../../core/errors.js"
import { nameKey } from "../../../core/names.js"
import { loadMessage } from "../../mail/messages.js"
import { withdrawMessage } from "../../mail/withdraw.js"
import type { Call, WriteCall } from "../../team/context.js"
import { retire } from "../../team/member-handlers.js"
import { newTeammate, requireFreeName, saveMembership } from "../../team/membership.js"
import { addSeat, listSeats, removeSeatsIn, setConnected } from "../../team/seats.js"
import { fromStoredPath } from "../../team/stored-paths.js"
import { blankTeammate, type Teammate } from "../../team/teammate.js"
import type { Program } from "./program.js"
import { forgetWorktree, type Intent, type Made, madeWorktrees, saveWorktree } from "./records.js"
import type { Pane } from "./tmux.js"

// The hub's side of a worktree: its member, its seats and its prompt.

/** The name of an agent that has retired may be used again, as with `join`. */
export async function refuseNameInUse({ tx, root, roster }: Call, name: string): Promise<void> {
  const known = roster.find(name)
  const same = (await madeWorktrees({ tx, root })).find(
    (one) => nameKey(one.name) === nameKey(name) || one.member === known?.id,
  )
  if (same) {
    throw new EarshotError(
      "conflict",
      `the name ${name} is in use: there is a worktree ${same.name}.`,
      `Choose another, or run earshot worktree remove ${same.name}.`,
    )
  }
  if (!known?.retired || known.human) requireFreeName(roster, name)
}

interface Enlistment {
  role: string
  prompt: string | undefined
  /** A window of one of these that is opened in the worktree speaks as its member. */
  clients: ClientName[]
  program: (Program & { pane: Pane }) | null
}

export async function enlist(call: WriteCall, intent: Intent, { role, prompt, clients, program }: Enlistment) {
  const { tx, speaker } = call
  const { name, path } = intent
  await refuseNameInUse(call, name)
  const member = await saveMembership(call, { ...(await newAgent(call, name)), role }, speaker)

  await removeSeatsIn(call, path)
  for (const client of clients) {
    await setConnected(tx, client, true)
    await addSeat(call, { client, worktree: path, slot: 1, member: member.id, connected: 1 })
    tx.emit(seatAdded, {}, { client, member: member.name })
  }
  tx.emit(worktreeCreated, { actor: speaker }, { worktree: name, program: program && (program.client ?? "command") })
  const since = tx.head.seq

  // A client that is started for it must not be woken for it as well.
  const mode = program?.client ? "quiet" : "wake"
  const receipt = prompt === undefined ? null : await call.sendMessage(call, { to: [member.name], text: prompt }, mode)
  const made: Made = { ...intent, member: member.id, createdAt: tx.now, since, program, prompt: receipt?.event ?? null }
  await saveWorktree(call, made)
  return { made, first: receipt?.id ?? null }
}

/** One that takes a retired member's name has of it only what the settings say. */
async function newAgent(call: WriteCall, name: string): Promise<Teammate> {
  const { tx, roster } = call
  const earlier = roster.find(name)
  if (!earlier) return newTeammate(call, name, false)
  for (const room of roster.rooms) {
    if (room.members?.includes(earlier.id))
      await roster.saveRoom(tx, { ...room, members: room.members.filter((id) => id !== earlier.id) })
  }
  const fresh = { ...blankTeammate(earlier.id, earlier.name), paused: tx.team.paused === 1 }
  const { declared, profile, expertise, hosting } = earlier
  return declared ? { ...fresh, declared, profile, expertise, hosting, groups: declared.groups } : fresh
}

/** For a worktree whose program could not be started. Its creator gets the error, and needs no news of the prompt. */
export async function undoEnlisting(call: WriteCall, made: Made): Promise<void> {
  if (made.prompt !== null) await withdrawMessage(call, await loadMessage(call.tx, made.prompt), call.speaker)
  await dismiss(call, made, { forced: false, branchKept: false })
}

/** Retires its member, and those of its further windows. Returns the names of the latter. */
export async function dismiss(
  call: WriteCall,
  made: Made,
  outcome: { forced: boolean; branchKept: boolean },
): Promise<string[]> {
  const { tx, root, roster, speaker } = call
  const seated = (await listSeats(tx)).filter(({ worktree }) => fromStoredPath(root, worktree) === made.path)
  const others = seated
    .map(({ member }) => roster.get(member))
    .filter(({ id, declared, human, retired }) => id !== made.member && !declared && !human && !retired)
  for (const member of [roster.get(made.member), ...others]) await retire(call, member)
  await removeSeatsIn(call, made.path)
  await forgetWorktree(tx, made.name)
  tx.emit(worktreeRemoved, { actor: speaker }, { worktree: made.name, ...outcome })
  return others.map(({ name }) => name)
}
