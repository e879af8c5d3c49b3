import { eventType } from "../event.js"

/** `by` is the kind of a hosted member's `run:`, or `gateway` for a turn that runs outside the hub. */
export const turnBegan = eventType<{ by: string }>("turn.began")
/** A turn that is `put_off` was interrupted or met its budget, which counts as no failure. */
export const turnEnded = eventType<{ outcome: "done" | "failed" | "put_off"; tokens: number; cause?: string }>(
  "turn.ended",
)

/** Any member's turn has begun, whoever runs it. */
export const turnStarted = eventType<{ memberId: number }>("turn.started", { logged: false })
