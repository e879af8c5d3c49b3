import { eventType } from "../event.js"

export const turnBegan = eventType<{ by: string }>("turn.began")
/** A turn that is `put_off` was ended from outside, or met its budget, and counts as no failure. */
export const turnEnded = eventType<{ outcome: "done" | "failed" | "put_off"; tokens: number; cause?: string }>(
  "turn.ended",
)
