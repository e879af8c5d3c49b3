import { memberChanged, memberJoined, settingsApplied } from "../../contract/events/team.js"
import type { DeclaredMember } from "../../contract/settings.js"
import { EarshotError } from "../../core/errors.js"
import { canonicalJson } from "../../core/json.js"
import { HUMAN, nameKey } from "../../core/names.js"
import type { WriteContext } from "./context.js"
import { resetRejoinedMember } from "./rejoin.js"
import type { Roster } from "./roster.js"
import { blankTeammate, type Teammate } from "./teammate.js"
import { revokeTokens } from "./tokens.js"

export function requireFreeName(roster: Roster, name: string): void {
  const holder = roster.describeName(name)
  if (holder) throw new EarshotError("conflict", `the name ${name} is taken: it is ${holder}.`, "Choose another.")
}

export function newTeammate({ tx, roster }: WriteContext, name: string, human: boolean): Teammate {
  requireFreeName(roster, name)
  return { ...blankTeammate(roster.all.length + 1, name), human, paused: tx.team.paused === 1 && !human }
}

/** Stores a member that is new or may have changed. `actor` is absent when the settings did it. */
export async function saveMembership(change: WriteContext, wanted: Teammate, actor?: Teammate): Promise<Teammate> {
  const { tx, roster } = change
  const member = { ...wanted, groups: normalizeGroups(roster, wanted) }
  const before = roster.find(member.name)
  if (before && canonicalJson(before) === canonicalJson(member)) return before
  const event = before && before.retired === member.retired ? memberChanged : memberJoined
  tx.emit(event, { actor }, { member: member.name, memberId: member.id })
  if (before?.retired && !member.retired) await resetRejoinedMember(tx, member.id)
  if (!before) await dropFormerName(change, member.name)
  return roster.save(tx, member)
}

/** A former name refers to its last holder only, so earlier holders give it up. */
export async function dropFormerName({ tx, roster }: WriteContext, name: string): Promise<void> {
  for (const member of roster.all) {
    const formerNames = member.formerNames.filter((former) => nameKey(former) !== nameKey(name))
    if (formerNames.length < member.formerNames.length) await roster.save(tx, { ...member, formerNames })
  }
}

/** Each group once, spelled as the team already spells it. */
function normalizeGroups(roster: Roster, { name, groups }: Teammate): string[] {
  const byKey = new Map<string, string>()
  for (const group of groups) {
    const holder = nameKey(group) === nameKey(name) ? "a member" : roster.describeName(group)
    if (holder && holder !== "a group") {
      throw new EarshotError("conflict", `a group can't be called ${group}: that is ${holder}.`, "Choose another name.")
    }
    if (!byKey.has(nameKey(group))) byKey.set(nameKey(group), roster.findGroup(group)?.name ?? group)
  }
  return [...byKey.values()]
}

/**
 * Updates the roster to match the settings. Only fields that were edited in the file are applied, so that a later
 * `join` stands, and a member that is removed from the file stays on the team with its mail.
 */
export async function applyDeclaredMembers(change: WriteContext): Promise<void> {
  const { tx, roster, settings } = change
  tx.emit(settingsApplied, {}, {})
  if (!roster.find(HUMAN)) await saveMembership(change, newTeammate(change, HUMAN, true))

  const declaredNames = new Set(Object.keys(settings.members).map(nameKey))
  // An entry follows its member through a rename, until the member has one under its new name.
  const memberFor = (name: string) => {
    const member = roster.findByAnyName(name)
    return member && declaredNames.has(nameKey(member.name)) ? roster.find(name) : member
  }
  const entries = Object.entries(settings.members).map(([name, entry]) => ({ name, entry, id: memberFor(name)?.id }))
  // Existing members go first, since a group that one leaves may free a name for a new member.
  for (const member of roster.all) {
    const entry = entries.find(({ id }) => id === member.id)?.entry ?? null
    if (!entry && !member.declared) continue
    const { human } = await saveMembership(change, withDeclaration(member, entry))
    // Agents can edit the settings, and a human's token can allow what a dialog asks.
    if (human && !member.human && settings.dialogs === "remote") await revokeTokens({ tx, speaker: member }, member)
  }
  for (const { name, entry, id } of entries) {
    if (id === undefined)
      await saveMembership(change, withDeclaration(newTeammate(change, name, entry.human ?? false), entry))
  }
}

/** Applies the fields in which the member's entry in the settings has changed. */
function withDeclaration(member: Teammate, entry: DeclaredMember | null): Teammate {
  const before = member.declared
  const edited = (field: "role" | "profile") =>
    entry?.[field] === before?.[field] ? member[field] : (entry?.[field] ?? null)
  const editedList = (field: "skills" | "subjects" | "passesTo") =>
    String(entry?.[field]) === String(before?.[field]) ? member.expertise[field] : (entry?.[field] ?? [])
  const dropped = new Set(before?.groups.map(nameKey))
  for (const group of entry?.groups ?? []) dropped.delete(nameKey(group))
  return {
    ...member,
    role: edited("role"),
    profile: edited("profile"),
    expertise: {
      ...member.expertise,
      skills: editedList("skills"),
      subjects: editedList("subjects"),
      passesTo: editedList("passesTo"),
    },
    human: member.name === HUMAN || (entry?.human === before?.human ? member.human : (entry?.human ?? false)),
    groups: [...member.groups.filter((group) => !dropped.has(nameKey(group))), ...(entry?.groups ?? [])],
    declared: entry,
  }
}
