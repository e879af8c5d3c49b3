import { isStillRunning } from "../../core/processes.js"
import type { Context } from "./context.js"
import { REMOTE_DIALOGS } from "./guarded-entries.js"
import { type HeldDialog, isOnThisMachine, type Session } from "./sessions.js"
import { isTrusted } from "./trust.js"

export async function areDialogsRemote(context: Context): Promise<boolean> {
  return context.settings.dialogs === "remote" && (await isTrusted(context, REMOTE_DIALOGS))
}

/** A hook that is killed can't release its dialog, so its process is checked. */
export function heldDialogsOf(session: Session): HeldDialog[] {
  return session.heldDialogs?.filter(({ hook }) => !isOnThisMachine(session) || isStillRunning(hook)) ?? []
}

/** The dialogs that a human can answer now, oldest first. */
export function openDialogsOf(session: Session): HeldDialog[] {
  return heldDialogsOf(session).filter(({ answer }) => !answer)
}
