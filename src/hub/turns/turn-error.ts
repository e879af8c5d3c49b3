import type { FailureKind } from "../team/turn-state.js"

/**
 * Ends a turn with no answer. Three kinds are no fault of the agent's. With `gone`, the process that ran the turn has
 * died, which is retried like a `service` failure. With `stopping` and `unwanted`, the mail goes back as it was.
 */
export class TurnError extends Error {
  /**
   * `message` is in the hub's own words. `detail` is in the agent's or its server's, and only humans are shown it.
   * `isPermanent` is for a `set_up` failure that no mail can have caused, and that lasts until somebody mends it.
   */
  constructor(
    readonly kind: FailureKind | "gone" | "stopping" | "unwanted",
    message: string,
    readonly more: { detail?: string; retryAt?: number; isPermanent?: boolean; isRefusal?: boolean } = {},
  ) {
    super(message)
  }
}

/** The agent works, but won't take this mail. Its messages are tried alone, and the one that is refused is set aside. */
export function refusedMail(message: string, detail?: string): TurnError {
  return new TurnError("mail", message, { detail, isRefusal: true })
}
