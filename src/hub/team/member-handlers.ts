import { memberRenamed, memberRetired } from "../../contract/events/team.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { teamOperations } from "../../contract/operations/team.js"
import { EarshotError } from "../../core/errors.js"
import { HUMAN, nameKey } from "../../core/names.js"
import type { Handlers, WriteCall } from "./context.js"
import { requireCanManage, requireHuman } from "./credentials.js"
import { viewMember } from "./member-view.js"
import { dropFormerName, newTeammate, requireFreeName, saveMembership } from "./membership.js"
import type { Teammate } from "./teammate.js"
import { revokeTokens } from "./tokens.js"

export const memberHandlers = {
  join: { run: async (call, about) => viewMember(call, await joinTeam(call, about)) },

  rename: {
    async run(call, { name, to }) {
      const { tx, roster, speaker } = call
      const member = roster.require(name)
      if (member.human) requireHuman(call, "rename a human")
      refuseDefaultHuman(member, "renamed")
      if (nameKey(to) !== nameKey(member.name)) requireFreeName(roster, to)

      await dropFormerName(call, to)
      const formerNames = [...new Set([...member.formerNames, member.name])]
      tx.emit(memberRenamed, { actor: speaker }, { member: to, memberId: member.id, formerly: member.name })
      return viewMember(call, await roster.save(tx, { ...member, name: to, formerNames }))
    },
  },

  retire: {
    async run(call, { name }) {
      const member = call.roster.require(name)
      requireCanManage(call, member, "retire other members")
      if (member.human) requireHuman(call, "retire a human")
      refuseDefaultHuman(member, "retired")
      return viewMember(call, await retire(call, member))
    },
  },
} satisfies Partial<Handlers<typeof teamOperations>>

export async function joinTeam(
  call: WriteCall,
  { name, role, profile, skills, subjects, passesTo, groups, human }: ParsedInputOf<typeof teamOperations.join>,
): Promise<Teammate> {
  const known = call.roster.find(name)
  requireCanManage(call, known, "add or change other members")
  // A group or a role would bring a guest other members' mail.
  if (groups || (role && role !== known?.role)) requireCanManage(call, undefined, "choose its own role or groups")
  if (human || known?.human) requireHuman(call, "add or change a human")

  const member = known ?? newTeammate(call, name, human ?? false)
  const joined = {
    ...member,
    role: role ?? member.role,
    profile: profile ?? member.profile,
    expertise: {
      ...member.expertise,
      ...(skills && { skills }),
      ...(subjects && { subjects }),
      ...(passesTo && { passesTo }),
    },
    groups: groups ? [...(member.declared?.groups ?? []), ...groups] : member.groups,
    human: member.human || (human ?? false),
    retired: false,
  }
  return saveMembership(call, joined, call.speaker)
}

export async function retire(call: WriteCall, member: Teammate): Promise<Teammate> {
  const { tx, roster, speaker } = call
  if (member.retired) return member
  tx.emit(memberRetired, { actor: speaker }, { member: member.name, memberId: member.id })
  await revokeTokens(call, member)
  return roster.save(tx, { ...member, retired: true })
}

function refuseDefaultHuman(member: Teammate, action: string): void {
  if (member.name !== HUMAN) return
  throw new EarshotError(
    "conflict",
    `every team has the member ${HUMAN}, so it can't be ${action}.`,
    "earshot join NAME --human adds a person under their own name.",
  )
}
