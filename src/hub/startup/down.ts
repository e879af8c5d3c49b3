import { memberStopped } from "../../contract/events/launches.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { StoppedMember, startupOperations } from "../../contract/operations/startup.js"
import { EarshotError } from "../../core/errors.js"
import { recordGone, updateExit } from "../launches/endings.js"
import { endProcess } from "../launches/processes.js"
import { isLaunchedHere, isParentRunning, updateLaunch } from "../launches/records.js"
import { findOwnPane } from "../launches/relaunch.js"
import { reviewLaunches } from "../launches/review.js"
import { killPane } from "../launches/tmux.js"
import { giveBack } from "../mail/leases.js"
import { listLeased } from "../mail/queue.js"
import { environmentFor } from "../system/exec.js"
import type { PrepareContext, WriteCall } from "../team/context.js"
import { isDown, type Launch } from "../team/launch-state.js"
import { requireRepository } from "../team/repository.js"
import type { Teammate } from "../team/teammate.js"
import { creationOf, creationsIn } from "../worktrees/in-progress.js"
import { jobsOf } from "./jobs.js"
import { isRunningInTmux, isToComeBack, selectMembers, whereElseOpen } from "./selection.js"

// `earshot down`. A member is recorded as down before its program is ended, so that nothing starts it again, and so
// that its turn counts as cut short whatever the client's last hooks say.

type DownRequest = ParsedInputOf<typeof startupOperations.down>

const BROKEN_OFF = "was being set up, and that was broken off."

export async function stopMembers(context: PrepareContext, { names }: DownRequest) {
  const jobs = jobsOf(context.store)
  const isMeant = (member: Teammate) =>
    jobs.isPreparing(member.id) ||
    (!member.retired && Boolean(member.declared?.client)) ||
    isToComeBack(member) ||
    isRunningInTmux(member)
  await context.read(async (call) => selectMembers(call, names, isMeant))
  const reason = new EarshotError("conflict", "earshot down has broken off its set-up.")
  const brokenOff = new Set(await undoCreations(context, names, reason))
  await context.pollClients()
  await reviewLaunches(context)
  const members = await context.read(async (call) => selectMembers(call, names, isMeant))
  const stop = async ({ id, name }: Teammate) => {
    if (await jobs.cancelPreparations(id, reason)) brokenOff.add(name)
    return jobs.inTurn(id, () => stopMember(context, id))
  }
  const stopped = await Promise.all(members.map(stop))
  for (const name of brokenOff) {
    const known = stopped.find((member) => member.name === name)
    if (!known) stopped.push({ name, state: "offline", wasStopped: false, detail: BROKEN_OFF })
    else if (!known.wasStopped) known.detail = BROKEN_OFF
  }
  return { members: stopped }
}

/** An agent's `worktree_create` may still be setting up, and would then start its program. Returns the names. */
async function undoCreations({ store }: PrepareContext, names: readonly string[], reason: Error): Promise<string[]> {
  const meant = names.length > 0 ? names.flatMap((name) => creationOf(store, name) ?? []) : creationsIn(store)
  const byAgents = meant.filter(({ isLimited }) => isLimited)
  for (const { interruption } of byAgents) interruption.abort(reason)
  await Promise.all(byAgents.map(({ ended }) => ended))
  // One that has no set-up has started its program, which is stopped like any other.
  return byAgents.flatMap(({ spec, progress }) => (spec && progress !== null ? spec.name : []))
}

async function stopMember(context: PrepareContext, id: number): Promise<StoppedMember> {
  const { stopped, launch, dir } = await context.change(async (call) => ({
    ...(await markDown(call, call.roster.get(id))),
    dir: requireRepository(call).dir,
  }))
  if (!launch) return stopped
  const isPaneGone = await endProgram(launch, dir)
  // A client that was still starting may have opened a session, and taken mail, in its last moments.
  await context.change(async (call) => {
    if (whereElseOpen(call, call.roster.get(id)) && !isDown(call.roster.get(id))) return
    await recordDown(call, id)
    if (isPaneGone) await updateLaunch(call, id, { pane: null })
  })
  return stopped
}

async function markDown(call: WriteCall, member: Teammate): Promise<{ stopped: StoppedMember; launch?: Launch }> {
  const { id, name } = member
  const elsewhere = whereElseOpen(call, member)
  if (elsewhere)
    return { stopped: { name, state: "running", wasStopped: false, detail: `is ${elsewhere}. Quit it there.` } }
  const { launch } = member.turns
  if (!launch || !(isLaunchedHere(member) || isRunningInTmux(member)))
    return { stopped: { name, state: "offline", wasStopped: false, detail: null } }

  if (!isDown(member)) call.tx.emit(memberStopped, { actor: call.speaker }, { member: name, memberId: id })
  await recordDown(call, id)
  return { stopped: { name, state: "down", wasStopped: isParentRunning(launch), detail: null }, launch }
}

async function recordDown(call: WriteCall, id: number): Promise<void> {
  const stoppedWindow = call.sessions.of(id)?.process
  await updateLaunch(call, id, { state: "down", claim: null, runner: null, ...(stoppedWindow && { stoppedWindow }) })
  await recordGone(call, id)
  for (const row of await listLeased(call.tx, id)) await giveBack(call, row, "released")
  await updateExit(call, id, { wasDown: true, expectedBy: undefined, note: undefined })
}

/** Returns whether it has closed the pane too. That stays if it is all that has the client's arguments. */
async function endProgram(launch: Launch, dir: string): Promise<boolean> {
  const env = environmentFor(launch)
  const { toEnd } = await findOwnPane(launch, dir, env)
  if (!toEnd) return false
  await (launch.hasArgs ? endProcess(toEnd.process, { withGroup: true }) : killPane(toEnd, env))
  return !launch.hasArgs
}
