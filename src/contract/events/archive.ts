import { eventType } from "../event.js"

/** `digest` is that of what is left of the message, so that this can still be checked. `partly` means only its quotes. */
export const messageErased = eventType<{ digest: string; partly?: true }>("message.erased")
export const taskErased = eventType<{ task: string }>("task.erased")
export const memberErased = eventType<{ member: string; memberId: number }>("member.erased")
/** `ranges` are the numbers of the events that recorded them, each from the first to the last, with no kept one between. */
export const mailPruned = eventType<{ count: number; ranges: [number, number][] }>("mail.pruned")
