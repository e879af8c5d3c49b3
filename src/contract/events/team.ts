import { eventType } from "../event.js"

interface AboutMember {
  member: string
  memberId: number
}

export const memberJoined = eventType<AboutMember>("member.joined")
export const memberChanged = eventType<AboutMember>("member.changed")
export const memberRenamed = eventType<AboutMember & { formerly: string }>("member.renamed")
export const memberRetired = eventType<AboutMember>("member.retired")

/** A retired member's name is in use again. Mail up to `seq` was for the earlier holder of the name. */
export const memberReturned = eventType<{ memberId: number; seq: number }>("member.returned", { logged: false })
export const memberIdle = eventType("member.idle", { logged: false })
/** The member may have begun or ended a turn. */
export const activityChanged = eventType<{ memberId: number }>("member.stirred", { logged: false })
export const memberReported = eventType<{ memberId: number }>("member.reported", { logged: false })
export const settingsApplied = eventType("team.settings_applied", { logged: false })

/** `settings apply` has replaced the settings. */
export const settingsChanged = eventType("team.settings_changed")

/** `member` is null for the whole team. */
export const teamPaused = eventType<{ member: string | null }>("team.paused")
export const teamResumed = eventType<{ member: string | null }>("team.resumed")

export const tokenCreated = eventType<AboutMember>("token.created")
export const invitationCreated = eventType<AboutMember>("invitation.created")
export const invitationAccepted = eventType<AboutMember>("invitation.accepted")
export const tokenRevoked = eventType<AboutMember & { count: number }>("token.revoked")

/** `entries` are the settings that are trusted now. */
export const trustChanged = eventType<{ entries: string[] }>("trust.changed")
