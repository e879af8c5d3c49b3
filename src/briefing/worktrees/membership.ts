import { seatAdded } from "../../clients/events.schema.js"
import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { deliveriesOf } from "../../mail/deliveries.js"
import { loadMessage } from "../../mail/messages.js"
import { withdrawMessage } from "../../mail/withdraw.js"
import type { ClientName } from "../../team/client-names.schema.js"
import type { Call, Command } from "../../team/context.js"
import { retire } from "../../team/member-handlers.js"
import { enrol, newTeammate, refuseTakenName } from "../../team/membership.js"
import { addSeat, removeSeatsIn, setConnected } from "../../team/seats.js"
import { worktreeCreated, worktreeRemoved } from "../events.schema.js"
import { type Program, takesAsArgument } from "./program.js"
import { forgetWorktree, type Intent, type Made, madeWorktrees, saveWorktree } from "./records.js"
import type { Pane } from "./tmux.js"

// The hub's side of a worktree: its member, its seats and its prompt.

/** The name of an agent that has retired may be used again, as with `join`. */
export async function refuseNameInUse({ tx, roster }: Call, name: string): Promise<void> {
  const known = roster.find(name)
  const same = (await madeWorktrees(tx)).find((one) => nameKey(one.name) === nameKey(name) || one.member === known?.id)
  if (same) {
    throw new EarshotError(
      "conflict",
      `the name ${name} is in use: there is a worktree ${same.name}.`,
      `Choose another, or run earshot worktree remove ${same.name}.`,
    )
  }
  if (!known?.retired || known.human) refuseTakenName(roster, name)
}

interface Enlistment {
  role: string
  prompt: string | undefined
  /** A window of one of these that is opened in the worktree speaks as its member. */
  clients: ClientName[]
  program: (Program & { pane: Pane }) | null
}

export async function enlist(call: Command, intent: Intent, { role, prompt, clients, program }: Enlistment) {
  const { tx, roster, speaker } = call
  const { name, path } = intent
  await refuseNameInUse(call, name)
  const member = await enrol(
    call,
    { ...(roster.find(name) ?? newTeammate(call, name, false)), role, retired: false },
    speaker,
  )

  await removeSeatsIn(tx, path)
  for (const client of clients) {
    await setConnected(tx, client, true)
    await addSeat(tx, { client, worktree: path, slot: 1, member: member.id, connected: 1 })
    tx.emit(seatAdded, {}, { client, member: member.name })
  }
  tx.emit(worktreeCreated, { actor: speaker }, { worktree: name, program: program && (program.client ?? "command") })
  const since = tx.head.seq

  // A client that is started with it must not be woken for it as well.
  const mode = takesAsArgument(program, prompt ?? "") ? "quiet" : "wake"
  const receipt = prompt === undefined ? null : await call.post(call, { to: [member.name], text: prompt }, mode)
  const made: Made = { ...intent, member: member.id, createdAt: tx.now, since, program, prompt: receipt?.event ?? null }
  await saveWorktree(tx, made)
  return { made, first: receipt && { id: receipt.id, from: speaker.name, text: prompt ?? "" } }
}

export async function dismiss(
  call: Command,
  made: Made,
  outcome: { forced: boolean; branchKept: boolean },
): Promise<void> {
  const { tx, roster, speaker } = call
  // Or it would be the first message of the next worktree with this name.
  if (
    made.prompt !== null &&
    (await deliveriesOf(tx, made.prompt)).some((one) => one.recipient === made.member && one.isInQueue)
  )
    await withdrawMessage(call, await loadMessage(tx, made.prompt), speaker)

  await retire(call, roster.get(made.member))
  await removeSeatsIn(tx, made.path)
  await forgetWorktree(tx, made.name)
  tx.emit(worktreeRemoved, { actor: speaker }, { worktree: made.name, ...outcome })
}
