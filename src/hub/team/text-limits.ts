import type { ClientName } from "../../contract/client-names.js"
import { escapedBytes, lineCount, type TextLimit } from "../../core/text-limit.js"
import type { Context } from "./context.js"
import type { Teammate } from "./teammate.js"

const STRICTEST_BYTES = 10_000

/** The most that each client passes to its model uncut, from a hook and from a tool alike. */
const CLIENT_CAPS: Record<ClientName, Partial<TextLimit>> = {
  // It saves a longer text from a hook to a file, and shows only a preview.
  claude: { characters: 10_000 },
  // It allows 2,500 tokens, reckons four bytes to a token, and cuts out the middle.
  codex: { bytes: STRICTEST_BYTES },
  // These two append a hook's text to a tool's result and then cut the whole, so each gets about half:
  // of 64 KB in Gemini CLI, and of 50 KB or 2,000 lines in OpenCode.
  gemini: { bytes: 30_000 },
  opencode: { bytes: 20_000, lines: 900 },
}

/** Even a low `limits.context` leaves this much for mail beside a greeting. */
const MIN_CHARACTERS = 800

/** How much may go into the member's model at once, after `preceding`: `limits.context`, within its client's cap. */
export function textLimitFor({ sessions, settings }: Context, member: Teammate, preceding = ""): TextLimit {
  const { context } = settings.limits
  const client = sessions.of(member.id)?.client
  // An unknown client may be the strictest, unless the team has raised the limit past that.
  const cap = client ? CLIENT_CAPS[client] : { bytes: Math.max(STRICTEST_BYTES, context) }
  const bytes = cap.bytes && Math.max(1, cap.bytes - escapedBytes(preceding))
  const lines = cap.lines && Math.max(1, cap.lines - lineCount(preceding))
  const characters = Math.min(
    Math.max(MIN_CHARACTERS, context - preceding.length),
    (cap.characters ?? Number.POSITIVE_INFINITY) - preceding.length,
    bytes ?? Number.POSITIVE_INFINITY,
  )
  return { characters, bytes, lines }
}
