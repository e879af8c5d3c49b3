import { sha256 } from "../../core/digest.js"
import type { EventRow } from "./tables.js"

export const CHAIN_START = "0".repeat(64)

/** Covers every column of the event and, through the hash before it, every earlier event. This format is fixed. */
export function chainHash(previous: string, event: Omit<EventRow, "hash">): string {
  const { seq, at, type, actor, actor_name, message, message_id, data } = event
  return sha256(previous + JSON.stringify([seq, at, type, actor, actor_name, message, message_id, data]))
}
