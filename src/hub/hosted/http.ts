import { DAY, MINUTE, parseDuration, SECOND } from "../../core/duration.js"
import { type Headers, parseRetryAfter } from "../../core/http.js"
import { TurnError } from "../turns/turn-error.js"

/** The share that is left of the tightest rate limit, from Anthropic's or OpenAI's headers. */
export function parseHeadroom(headers: Headers, now: number): { headroom: number; until: number } | null {
  const limits = Object.keys(headers)
    .filter((name) => /ratelimit.*remaining/.test(name))
    .map((name) => ({
      headroom: Math.min(1, Number(headers[name]) / Number(headers[name.replace("remaining", "limit")])),
      until: parseResetTime(headers[name.replace("remaining", "reset")], now),
    }))
  return limits.filter(({ headroom }) => headroom >= 0).sort((a, b) => a.headroom - b.headroom)[0] ?? null
}

/** A reset is written as a time, as a duration such as 6m0s, as seconds to go, or as seconds or milliseconds since 1970. */
function parseResetTime(written = "", now: number): number {
  const clamp = (time: number) =>
    Number.isNaN(time) ? now + MINUTE : Math.ceil(Math.min(Math.max(time, now), now + DAY))
  if (/^[\d.]+$/.test(written)) {
    const number = Number(written)
    return clamp(number > 1e12 ? number : number > 1e9 ? number * SECOND : now + number * SECOND)
  }
  try {
    return clamp(now + parseDuration(written))
  } catch {
    return clamp(Date.parse(written))
  }
}

export function errorForStatus(status: number, headers: Headers, now: number, detail = ""): TurnError {
  const retryAt = parseRetryAfter(headers, now)
  // What a server says about a key may hold a part of it.
  if (status === 401 || status === 403)
    return new TurnError("set_up", `its address refused its key, or wants one (status ${status})`)
  if (status === 429) return new TurnError("rate_limit", "it is at its rate limit (status 429)", { detail, retryAt })
  const kind = status >= 500 || status === 408 || status === 409 ? "service" : "set_up"
  return new TurnError(kind, `its address answered with status ${status}`, { detail, retryAt })
}
