import { DAY, MINUTE, parseDuration, SECOND } from "../../core/duration.js"
import { codeOf } from "../../core/errors.js"
import { TurnFault } from "./turn.js"

// What a server's answer, or its silence, means.

type Headers = Record<string, string | undefined>

/** The time before which the server wants no new try, if it has named one. */
export function retryTimeIn(headers: Headers, now: number): number | undefined {
  const [exact, written] = [headers["retry-after-ms"], headers["retry-after"]]
  const wait = exact ? Number(exact) : Number(written || Number.NaN) * SECOND
  const time = Number.isNaN(wait) ? Date.parse(written ?? "") : now + wait
  return time > now ? Math.ceil(Math.min(time, now + DAY)) : undefined
}

/** The share that is left of the tightest limit, in Anthropic's headers or in OpenAI's. */
export function headroomIn(headers: Headers, now: number): { headroom: number; until: number } | null {
  const limits = Object.keys(headers)
    .filter((name) => /ratelimit.*remaining/.test(name))
    .map((name) => ({
      headroom: Math.min(1, Number(headers[name]) / Number(headers[name.replace("remaining", "limit")])),
      until: resetTimeOf(headers[name.replace("remaining", "reset")], now),
    }))
  return limits.filter(({ headroom }) => headroom >= 0).sort((a, b) => a.headroom - b.headroom)[0] ?? null
}

/** Written as a time, as a duration such as 6m0s, as seconds to go, or as seconds or milliseconds since 1970. */
function resetTimeOf(written = "", now: number): number {
  const within = (time: number) =>
    Number.isNaN(time) ? now + MINUTE : Math.ceil(Math.min(Math.max(time, now), now + DAY))
  if (/^[\d.]+$/.test(written)) {
    const number = Number(written)
    return within(number > 1e12 ? number : number > 1e9 ? number * SECOND : now + number * SECOND)
  }
  try {
    return within(now + parseDuration(written))
  } catch {
    return within(Date.parse(written))
  }
}

/** Never the error's own words, which may hold the address or a header. */
export function whyUnreachable(cause: unknown): string {
  for (let error = cause; error instanceof Error; error = error.cause) {
    if (/redirect/.test(error.message)) return "its address redirects to another, which is not followed"
    if (/^[A-Z_]+$/.test(codeOf(error))) return `its address could not be reached (${codeOf(error)})`
  }
  return "its address could not be reached"
}

export function faultForStatus(status: number, headers: Headers, now: number, detail = ""): TurnFault {
  const retryAt = retryTimeIn(headers, now)
  // What a server says about a key may hold a part of it.
  if (status === 401 || status === 403)
    return new TurnFault("set_up", `its address refused its key, or wants one (status ${status})`)
  if (status === 429) return new TurnFault("rate_limit", "it is at its rate limit (status 429)", { detail, retryAt })
  const blame = status >= 500 || status === 408 || status === 409 ? "service" : "set_up"
  return new TurnFault(blame, `its address answered with status ${status}`, { detail, retryAt })
}
