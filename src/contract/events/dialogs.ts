import type { DialogAnswer } from "../dialog.js"
import { eventType } from "../event.js"
import type { Via } from "../operation.js"

/**
 * Why a hook has stopped holding a dialog. `delivered`: it has given the client a human's answer. `closed`: the dialog
 * has closed in its window. `attended`: a person may be at the window, which hides the dialog while it is held.
 */
export const RELEASE_REASONS = ["delivered", "closed", "attended"] as const
export type ReleaseReason = (typeof RELEASE_REASONS)[number]

export const dialogOpened = eventType<{ dialog: string; kind: string }>("dialog.opened")
export const dialogAnswered = eventType<{
  dialog: string
  member: string
  decision: DialogAnswer["decision"]
  via: Via
}>("dialog.answered")
export const dialogReleased = eventType<{ dialog: string; why: ReleaseReason | "turned_off" | "erased" }>(
  "dialog.released",
)
