import { eventType } from "../event.js"

/** `digest` covers what is left of the message, so that it can still be verified. `partly`: only quotes were erased. */
export const messageErased = eventType<{ digest: string; partly?: true }>("message.erased")
export const taskErased = eventType<{ task: string }>("task.erased")
export const memberErased = eventType<{ member: string; memberId: number }>("member.erased")
/** `ranges` are inclusive runs of the sequence numbers of the pruned messages, with no kept message inside a run. */
export const mailPruned = eventType<{ count: number; ranges: [number, number][] }>("mail.pruned")
