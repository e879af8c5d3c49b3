import { isUnableToAct } from "../team/ability.js"
import type { Context } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"

export function bufferOf({ roster }: Context, { id, declared }: Teammate): Teammate | undefined {
  const buffer = declared?.buffer === undefined ? undefined : roster.findByAnyName(declared.buffer)
  return buffer && !buffer.retired && buffer.id !== id ? buffer : undefined
}

/** Why this buffer can't take work now, if it can't. */
export function whyUnavailable(context: Context, buffer: Teammate): string | null {
  if (buffer.rest) return `${buffer.name} is resting too`
  if (buffer.paused) return `${buffer.name} is paused`
  if (presenceOf(context, buffer).state === "offline") return `${buffer.name} is offline`
  return buffer.stall || isUnableToAct(context, buffer) ? `${buffer.name} is stalled` : null
}
