import type { Context } from "hono"
import { httpStatusOf, toFailure } from "../../../core/errors.js"
import type { Gateways } from "../../team/gateway.js"

// The answers that all of a hub's listeners have in common.

export function answerReadiness(c: Context, teams: Gateways): Promise<Response> {
  return teams.checkReady().then(
    () => c.json({ ready: true }),
    // This route needs no token and the message may name the database, so only the code is shown.
    (cause: unknown) => c.json({ error: { code: toFailure(cause).error.code, message: "the hub is not ready." } }, 503),
  )
}

export function answerFailure(cause: unknown, c: Context): Response {
  const failure = toFailure(cause)
  const status = httpStatusOf(failure)
  if (status === 401) c.header("www-authenticate", "Bearer")
  if (status === 429 || status === 503) c.header("retry-after", "1")
  return c.json(failure, status)
}
