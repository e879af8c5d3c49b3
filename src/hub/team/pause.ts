import { memberChanged, memberJoined, teamPaused, teamResumed } from "../../contract/events/team.js"
import type { teamOperations } from "../../contract/operations/team.js"
import { EVERYONE, nameKey } from "../../core/names.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { PauseRow } from "../store/tables.js"
import { type Handlers, type Reaction, reaction, type WriteCall, type WriteContext } from "./context.js"
import { requireCanManage, requireHuman } from "./credentials.js"
import type { Teammate } from "./teammate.js"

// Pauses stack. Each has a scope, which is the team, a group or one member, and a member is paused until every pause
// that holds it has ended.

/** The scope of a pause of one member. */
const BY_NAME = ""

export const pauseHandlers = {
  pause: { run: (call, { name }) => setPaused(call, name, true) },
  resume: { run: (call, { name }) => setPaused(call, name, false) },
} satisfies Partial<Handlers<typeof teamOperations>>

export const pauseReactions: Reaction[] = [memberJoined, memberChanged].map((event) =>
  reaction(event, (change, { memberId }) => joinGroupPauses(change, memberId)),
)

const selectAll = query(({ selectFrom }) => selectFrom("pauses").select(["member", "scope", "lifted"]))

const removeOfMember = query(({ deleteFrom }, p: { member: number }) =>
  deleteFrom("pauses").where("member", "=", p.member),
)

async function setPaused(call: WriteCall, name: string | undefined, isPaused: boolean) {
  const { tx, roster, speaker } = call
  const named = name === undefined ? undefined : roster.find(name)
  const group = name === undefined || named ? undefined : roster.findGroup(name)
  if (name !== undefined && !named && !group) throw roster.unknownNameError(name)
  requireCanManage(call, named, "pause others")
  if (named?.human) requireHuman(call, "pause a human")

  const scope = named ? BY_NAME : nameKey(group?.name ?? EVERYONE)
  const isEveryone = scope === EVERYONE
  const covered = named ? [named] : isEveryone ? roster.all : (group?.members ?? [])
  const rows = await pausesOf(call)
  // A pause of a group or the team spares humans, who must still hear what needs them.
  if (isPaused) await addPause(call, rows, scope, named ? covered : covered.filter(({ human }) => !human))
  else if (!named && (isEveryone ? tx.team.paused === 1 : isInForce(rows, scope))) await endPause(call, rows, scope)
  else await liftAllPauses(call, rows, covered)
  // Agents that join during a pause of the whole team start out paused.
  if (isEveryone) tx.team.paused = asColumn(isPaused)
  const subject = isEveryone ? undefined : (named ?? group)
  tx.emit(isPaused ? teamPaused : teamResumed, { actor: speaker }, { member: subject?.name ?? null })
  return { paused: isPaused, members: roster.active.filter((member) => member.paused).map((member) => member.name) }
}

async function joinGroupPauses(change: WriteContext, id: number): Promise<void> {
  const { tx, roster } = change
  const { name, groups, human, retired } = roster.get(id)
  if (groups.length === 0 || human || retired) return
  for (const scope of groups.map(nameKey)) {
    const rows = await pausesOf(change)
    if (!isInForce(rows, scope) || rows.some((row) => row.member === id && row.scope === scope)) continue
    await addPause(change, rows, scope, [roster.get(id)])
    tx.emit(teamPaused, {}, { member: name })
  }
}

/** A paused member with no row joined during the team's pause, or was stored by format 10. */
async function pausesOf({ tx, roster }: WriteContext): Promise<PauseRow[]> {
  const rows = (await tx.all(selectAll)).filter(({ member, lifted }) => lifted || roster.get(member).paused)
  const held = new Set(rows.filter(({ lifted }) => !lifted).map(({ member }) => member))
  for (const { id, human } of roster.all.filter((member) => member.paused && !held.has(member.id)))
    rows.push({ member: id, scope: tx.team.paused === 1 && !human ? EVERYONE : BY_NAME, lifted: 0 })
  return rows
}

function isInForce(rows: readonly PauseRow[], scope: string): boolean {
  return rows.some((row) => row.scope === scope && !row.lifted)
}

async function addPause(change: WriteContext, rows: PauseRow[], scope: string, members: Teammate[]): Promise<void> {
  for (const { id } of members) {
    const others = rows.filter((row) => row.member === id && row.scope !== scope)
    await savePauses(change, id, [...others, { member: id, scope, lifted: 0 }])
  }
}

/** Ends one pause, also for members who have left its group since. */
async function endPause(change: WriteContext, rows: PauseRow[], scope: string): Promise<void> {
  for (const { member } of rows.filter((row) => row.scope === scope)) {
    const others = rows.filter((row) => row.member === member && row.scope !== scope)
    await savePauses(change, member, others)
  }
}

/** A group's row stays, marked as lifted, so that the group's pause doesn't take the member in again. */
async function liftAllPauses(change: WriteContext, rows: PauseRow[], members: readonly Teammate[]): Promise<void> {
  for (const { id } of members.filter((member) => member.paused)) {
    const ofGroups = rows.filter(({ member, scope }) => member === id && scope !== BY_NAME && scope !== EVERYONE)
    const lifted = ofGroups.map((row): PauseRow => ({ ...row, lifted: 1 }))
    await savePauses(change, id, lifted)
  }
}

async function savePauses({ tx, roster }: WriteContext, id: number, rows: PauseRow[]): Promise<void> {
  await tx.run(removeOfMember, { member: id })
  await tx.insert("pauses", rows)
  const isPaused = rows.some(({ lifted }) => !lifted)
  if (roster.get(id).paused !== isPaused) await roster.save(tx, { ...roster.get(id), paused: isPaused })
  tx.toNotify.add(id)
}
