import { memberErased } from "../../contract/events/archive.js"
import { sendNotice } from "../mail/notices.js"
import { eraseConflicts } from "../overlaps/look.js"
import { forgetProfile } from "../routing/learning.js"
import { type StoredRouting, saveRouting } from "../routing/routings.js"
import { query } from "../store/query.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { forgetWorkplace } from "../team/workplaces.js"
import { eraseLoggedPaths } from "../work/reservation-log.js"
import { endReservationsHeldBy } from "../work/reservations.js"
import { erasePrintedWords } from "./printed-words.js"
import { ERASED } from "./redact.js"

const selectClaimedRoutings = query(({ selectFrom }) =>
  selectFrom("routings").select("details").where("details", "like", '%"scope":"%'),
)

const removeRoleNotes = query(({ updateTable }, p: { message: number }) =>
  updateTable("deliveries").set({ note: null }).where("message", "=", p.message),
)

const removeExpiredReservations = query(({ deleteFrom }, p: { member: number }) =>
  deleteFrom("reservations").where("member", "=", p.member),
)

/** Erases what a member wrote outside messages and tasks. */
export async function eraseMemberData(call: WriteCall, id: number): Promise<void> {
  const { tx, roster, speaker } = call
  const member = roster.get(id)
  tx.emit(memberErased, { actor: speaker }, { member: member.name, memberId: id })
  const expertise = { ...member.expertise, skills: [], subjects: [] }
  await roster.save(tx, { ...member, profile: null, expertise, report: { ...member.report, activity: null } })
  await forgetProfile(call, id)
  await erasePrintedWords(call, id)
  await eraseScopes(call, id)
  await forgetWorkplace(call, id)
  await eraseConflicts(call, id)
  await eraseReservations(call, member)
}

/** Reservation patterns are the member's words too. The member is told, or it would rely on files that are now free. */
async function eraseReservations(call: WriteCall, member: Teammate): Promise<void> {
  const { tx, speaker } = call
  const ended = await endReservationsHeldBy(call, member.id, "erased")
  await tx.run(removeExpiredReservations, { member: member.id })
  await eraseLoggedPaths(tx, member.id)
  if (ended === 0 || member.id === speaker.id) return
  const text = `${speaker.name} has erased what you wrote, which ended your reservations. Reserve again what you still need.`
  await sendNotice(call, { to: [member], kind: "heads_up", text, parties: [speaker.id] })
}

/** Erases the scopes with which the member claimed posts, and the reasons, steps and notes that may repeat them. */
async function eraseScopes({ tx }: WriteCall, member: number): Promise<void> {
  for (const { details } of await tx.all(selectClaimedRoutings)) {
    const routing: StoredRouting = JSON.parse(details)
    if (!routing.claims.some(({ from, scope }) => from === member && scope !== null)) continue
    const claims = routing.claims.map((claim) => (claim.from === member ? { ...claim, scope: null } : claim))
    await saveRouting(tx, { ...routing, claims, reason: ERASED, steps: [] })
    await tx.run(removeRoleNotes, routing)
  }
}
