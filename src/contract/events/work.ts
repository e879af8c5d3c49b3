import { eventType } from "../event.js"

interface AboutTask {
  task: string
}

export const taskAdded = eventType<AboutTask>("task.added")
/** Format 10 logged no `fields`. */
export const taskEdited = eventType<AboutTask & { fields?: string[] }>("task.edited")
export const taskAssigned = eventType<AboutTask & { to: string | null }>("task.assigned")
export const taskClaimed = eventType<AboutTask>("task.claimed")
export const taskProgressed = eventType<AboutTask>("task.progressed")
export const taskBlocked = eventType<AboutTask & { affects: string[] }>("task.blocked")
export const taskUnblocked = eventType<AboutTask>("task.unblocked")
export const taskHandedOff = eventType<AboutTask & { to: string }>("task.handed_off")
export const taskGivenBack = eventType<AboutTask & { to: string }>("task.given_back")
export const taskFinished = eventType<AboutTask & { state: "done" | "failed"; verdict: string | null }>("task.finished")
export const taskCancelled = eventType<AboutTask>("task.cancelled")
export const taskNudged = eventType<AboutTask & { to: string }>("task.nudged")
export const taskOfferedAgain = eventType<AboutTask & { formerOwner: string }>("task.offered_again")

/** Any write to a task, for the reactions that watch the board. */
export const taskChanged = eventType<{ number: number }>("task.changed", { logged: false })

/** `task`: its task has ended or changed hands. `locked_out`: its holder has no token left. `unlinked`: its repository. */
export type ReservationEnd = "released" | "expired" | "task" | "retired" | "erased" | "locked_out" | "unlinked"

// The paths are a member's words, so they are kept beside the log. Format 10 logged only `count`.
export const filesReserved = eventType<{ count: number; task?: string; duration?: number }>("files.reserved")
export const filesReleased = eventType<{ count: number; task?: string; holder?: string; why?: ReservationEnd }>(
  "files.released",
)
