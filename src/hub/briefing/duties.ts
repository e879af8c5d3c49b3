import type { Duties, Feature } from "../../contract/duties.js"
import type { Context } from "../team/context.js"
import { isInRoom } from "../team/rooms.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { listWorktrees } from "../worktrees/records.js"
import { instructionsFor } from "./roles.js"

export async function dutiesOf(context: Context, member: Teammate): Promise<Duties> {
  const { roster, settings } = context
  const teamHas = (...roles: string[]) => roster.active.some((other) => hasRole(other, roles))
  const hasOwnWorktree = (await listWorktrees(context)).some((worktree) => worktree.member === member.id)
  const editsFiles =
    member.declared?.run?.by !== "model" &&
    !hasRole(member, ["reviewer"]) &&
    !(hasRole(member, ["lead"]) && teamHas("worker"))
  const used: Record<Feature, boolean> = {
    rooms: roster.rooms.some((room) => room.members !== null && isInRoom(room, member)),
    reports: teamHas("anchor", "correspondent") || settings.rules.some(({ then }) => then.mode === "passive"),
    // Between workers' worktrees the hub finds conflicts by itself.
    reservations: editsFiles && !(hasOwnWorktree && hasRole(member, ["worker"])),
    worktrees: hasRole(member, ["lead", "anchor"]),
  }
  const uses = (Object.keys(used) as Feature[]).filter((feature) => used[feature])
  return { role: member.role, instructions: await instructionsFor(context, member), uses }
}
