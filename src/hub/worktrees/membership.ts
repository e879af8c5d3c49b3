import { existsSync } from "node:fs"
import type { ClientName } from "../../contract/client-names.js"
import { worktreeCreated, worktreeRemoved } from "../../contract/events/briefing.js"
import { seatAdded } from "../../contract/events/sessions.js"
import { EarshotError } from "../../core/errors.js"
import { isStillRunning } from "../../core/processes.js"
import { saveLaunch } from "../launches/records.js"
import { loadMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { hasHubDied } from "../system/processes.js"
import type { Call, WriteCall, WriteContext } from "../team/context.js"
import type { Launch, Program } from "../team/launch-state.js"
import { retire } from "../team/member-handlers.js"
import { newTeammate, requireFreeName, saveMembership } from "../team/membership.js"
import { addSeat, listSeats, removeSeatsIn, setConnected } from "../team/seats.js"
import { fromStoredPath } from "../team/stored-paths.js"
import { notifyWorkers } from "../team/team-services.js"
import { blankTeammate, type Teammate } from "../team/teammate.js"
import { updateTurns } from "../turns/record.js"
import {
  deleteRecord,
  findWorktree,
  listWorktrees,
  saveRecord,
  type WorktreeRecord,
  type WorktreeSpec,
} from "./records.js"

// The hub's side of a worktree: its member, its seats and its prompt.

/** A retired agent's name may be used again, as with `join`. */
export async function requireUnusedName(call: Call, name: string): Promise<void> {
  const [known, same] = [call.roster.find(name), await findWorktree(call, name)]
  if (same) {
    const hint = `Choose another, or run earshot worktree remove ${same.name}.`
    throw new EarshotError("conflict", `the name ${name} is in use: there is a worktree ${same.name}.`, hint)
  }
  if (!known?.retired || known.human) requireFreeName(call.roster, name)
}

export interface Registration {
  role: string
  prompt: string | undefined
  program: Program | null
  /** A window of one of these clients, opened in the worktree, speaks as the worktree's member. */
  clients: ClientName[]
}

export interface Registered {
  record: WorktreeRecord
  promptId: string | null
}

/** Adds the worktree's member and its seats, and sends it the prompt. The record stays unfinished. */
export async function register(call: WriteCall, spec: WorktreeSpec, registration: Registration): Promise<Registered> {
  const { role, prompt, program, clients } = registration
  await requireUnusedName(call, spec.name)
  const member = await saveMembership(call, { ...(await newAgent(call, spec.name)), role }, call.speaker)
  await removeSeatsIn(call, spec.path)
  await seatMember(call, member, spec.path, clients)
  const created = newRecord(call, spec, member.id, program)

  // A client is started with the prompt, so the prompt must not wake it as well.
  const mode = program?.client ? "quiet" : "wake"
  const receipt = prompt === undefined ? null : await call.sendMessage(call, { to: [member.name], text: prompt }, mode)
  const record = { ...created, prompt: receipt?.event ?? null }
  await saveRecord(call, record)
  return { record, promptId: receipt?.id ?? null }
}

/** Has the first window of each client in the worktree speak as the member. */
export async function seatMember(call: WriteContext, member: Teammate, path: string, clients: ClientName[]) {
  const { tx, root } = call
  const here = (await listSeats(tx)).filter(({ worktree }) => fromStoredPath(root, worktree) === path)
  const isSeated = (client: ClientName) => here.some((seat) => seat.client === client && seat.member === member.id)
  for (const client of clients) await setConnected(tx, client, true)
  if (clients.every(isSeated)) return
  await removeSeatsIn(call, path)
  for (const client of clients) {
    await addSeat(call, { client, worktree: path, slot: 1, member: member.id, connected: 1 })
    tx.emit(seatAdded, {}, { client, member: member.name })
  }
}

/** Logs the creation, and returns its record, unfinished and not yet stored. */
export function newRecord(
  { tx, speaker }: WriteCall,
  spec: WorktreeSpec,
  member: number,
  program: Program | null,
): WorktreeRecord {
  tx.emit(
    worktreeCreated,
    { actor: speaker },
    { worktree: spec.name, program: program && (program.client ?? "command") },
  )
  return { ...spec, member, createdAt: tx.now, since: tx.head.seq, program: null, prompt: null, isUnfinished: true }
}

/** Stores the record of a worktree that is set up, and whose program is about to start. */
export async function finishRecord(
  call: WriteCall,
  started: WorktreeRecord,
  { promptId, hasArgs }: { promptId: string | null; hasArgs: boolean },
): Promise<WorktreeRecord> {
  const record = { ...started, isUnfinished: false }
  const { name, retired } = call.roster.get(record.member)
  if (retired) throw new EarshotError("retired", `${name} has retired.`)
  await saveRecord(call, record)
  const prompt = record.program?.client && promptId && record.prompt ? { id: promptId, seq: record.prompt } : null
  // An agent can give no arguments but those that the settings have.
  const argsOrigin = call.speaker.human ? { hasArgs } : { hasWorkerArgs: hasArgs }
  await recordLaunch(call, record, { prompt, ...argsOrigin })
  return record
}

/** Records the worktree's program, if it has one, as its member's. */
async function recordLaunch(call: WriteContext, record: WorktreeRecord, more: Partial<Launch>): Promise<void> {
  if (!record.program) return
  const { member, path: folder, searchPath, since } = record
  const { pane, ...program } = record.program
  await saveLaunch(call, member, { program, pane, folder, searchPath, since, startedAfter: since, ...more })
  notifyWorkers(call.tx)
}

/** Format 10 stored a program only with its worktree. A pane whose socket isn't here may be on another machine. */
export async function recordEarlierLaunches(change: WriteContext): Promise<void> {
  for (const record of await listWorktrees(change)) {
    const pane = record.program?.pane
    if (pane && !change.roster.get(record.member).turns.launch && existsSync(pane.socket))
      await recordLaunch(change, record, { state: isStillRunning(pane.process) ? "running" : "over" })
  }
}

/** A hub that is killed during a set-up can't tell the creator, who was promised word of a failure. */
export async function reportInterruptedSetups(change: WriteContext): Promise<void> {
  for (const { hub, ...record } of await listWorktrees(change)) {
    const [member, creator] = [change.roster.get(record.member), change.roster.get(record.creator)]
    if (!record.isUnfinished || !hub || !hasHubDied(hub) || outlastsWorktree(member) || creator.retired) continue
    await saveRecord(change, record)
    const text = `${member.name} was not started, since the hub ended during its set-up. Remove its worktree, and create it again.`
    await sendNotice(change, { to: [creator], kind: "heads_up", mode: "wake", text })
  }
}

/** An agent that takes a retired member's name inherits nothing from it, except what the settings declare. */
async function newAgent(call: WriteCall, name: string): Promise<Teammate> {
  const { tx, roster } = call
  const previous = roster.find(name)
  if (!previous) return newTeammate(call, name, false)
  for (const room of roster.rooms) {
    if (room.members?.includes(previous.id))
      await roster.saveRoom(tx, { ...room, members: room.members.filter((id) => id !== previous.id) })
  }
  const fresh = { ...blankTeammate(previous.id, previous.name), paused: tx.team.paused === 1 }
  const { declared, profile, expertise, hosting } = previous
  return declared ? { ...fresh, declared, profile, expertise, hosting, groups: declared.groups } : fresh
}

/** For a program that could not be started. The prompt is withdrawn, to spare its sender a notice of unread mail. */
export async function undoRegister(call: WriteCall, record: WorktreeRecord): Promise<void> {
  if (record.prompt !== null) await withdrawMessage(call, await loadMessage(call.tx, record.prompt), call.speaker)
  await unregister(call, record, { forced: false, branchKept: false })
}

/** A member that `up` starts stays on the team, and gets a worktree again at the next `up`. */
export function outlastsWorktree({ declared, retired }: Teammate): boolean {
  return Boolean(declared?.client) && !retired
}

/** Deletes the record, and retires the worktree's member and those of its other windows. Returns the others' names. */
export async function unregister(
  call: WriteCall,
  record: WorktreeRecord,
  outcome: { forced: boolean; branchKept: boolean },
): Promise<string[]> {
  const { tx, root, roster, speaker } = call
  const seated = (await listSeats(tx)).filter(({ worktree }) => fromStoredPath(root, worktree) === record.path)
  const others = seated
    .map(({ member }) => roster.get(member))
    .filter(({ id, declared, human, retired }) => id !== record.member && !declared && !human && !retired)
  const own = roster.get(record.member)
  for (const member of outlastsWorktree(own) ? others : [own, ...others]) await retire(call, member)
  await removeSeatsIn(call, record.path)
  await deleteRecord(tx, record.name)
  await updateTurns(call, record.member, { launch: null })
  tx.emit(worktreeRemoved, { actor: speaker }, { worktree: record.name, ...outcome })
  return others.map(({ name }) => name)
}
