import { setTimeout as delay } from "node:timers/promises"
import { seatAdded } from "../../contract/events/sessions.js"
import type { Environment } from "../../core/environment.js"
import { requestRestart } from "../launches/endings.js"
import { closedSessions, isLaunchedHere, saveLaunch, updateLaunch } from "../launches/records.js"
import { claimLaunch, isClaimed, relaunch } from "../launches/relaunch.js"
import type { PrepareContext, WriteCall } from "../team/context.js"
import type { DeclaredClient } from "../team/declared-client.js"
import { saveMembership } from "../team/membership.js"
import { addSeat, listSeats, setConnected } from "../team/seats.js"
import { toStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { hashEntry } from "../team/trust.js"
import type { Start } from "./plan.js"
import { isRunning } from "./selection.js"

const POLL_INTERVAL = 100

/** Starts the member's program in `folder`. Returns false if something else has started it meanwhile. */
export async function startProgram(
  context: PrepareContext,
  id: number,
  { declared, folder, env }: Pick<Start, "declared"> & { folder: string; env: Environment },
): Promise<boolean> {
  for (;;) {
    const claimed = await context.change(async (call) => {
      const member = call.roster.get(id)
      // An automatic restart is under way, and may yet fail.
      if (isLaunchedHere(member) && isClaimed(member.turns.launch, call.tx.now)) return "later"
      if (isRunning(call, member)) return null
      if (declared) await recordDeclared(call, member, declared, folder)
      else await updateLaunch(call, id, { runner: null })
      await requestRestart(call, id, { restarts: [] })
      return claimLaunch(call, id)
    })
    if (claimed === null) return false
    if (claimed !== "later") return relaunch(context, claimed, env, declared?.run.args).then(() => true)
    await delay(POLL_INTERVAL)
  }
}

async function recordDeclared(call: WriteCall, member: Teammate, { run, entry }: DeclaredClient, folder: string) {
  const { id } = member
  const { client } = run
  if (member.retired) await saveMembership(call, { ...member, retired: false }, call.speaker)
  await seatByName(call, member, client, folder)

  const active = call.roster.get(id)
  const earlier = isLaunchedHere(active) ? active.turns.launch : undefined
  const sessions = member.retired ? [] : await closedSessions(call, id, earlier?.since ?? 0)
  // A conversation is resumed only by the client and in the folder that it had, and only if none has followed it.
  const foreign = sessions.find((one) => one.hasHadTurn && (one.client !== client || one.cwd !== folder))
  const isNew = sessions.length === 0 || foreign === sessions[0]
  await saveLaunch(call, id, {
    program: { client, command: null },
    folder,
    entry: hashEntry(entry),
    pane: earlier?.pane ?? null,
    resuming: earlier?.resuming === "failed" ? "failed" : "no",
    isNew: isNew && !member.turns.latest,
    ...(!isNew && { since: foreign?.id ?? earlier?.since ?? 0 }),
  })
}

/**
 * A seat has the hub look for the member's window. This one's slot is none that a window without a name is given, so
 * several members can share a folder, and the user's own window there never speaks as one of them.
 */
async function seatByName(call: WriteCall, { id, name }: Teammate, client: string, worktree: string): Promise<void> {
  const { tx, root } = call
  await setConnected(tx, client, true)
  const stored = toStoredPath(root, worktree)
  if ((await listSeats(tx)).some((one) => one.member === id && one.client === client && one.worktree === stored)) return
  await addSeat(call, { client, worktree, slot: -id, member: id, connected: 1 })
  tx.emit(seatAdded, {}, { client, member: name })
}
