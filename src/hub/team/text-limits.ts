import { escapedBytes, lineCount, type TextLimit } from "../../core/text-limit.js"
import { STRICTEST_BYTES } from "../../shared/clients/defaults.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import type { Context } from "./context.js"
import type { Teammate } from "./teammate.js"

/** Even a low `limits.context` leaves this much for mail beside a greeting. */
const MIN_CHARACTERS = 800

/** How much may go into the member's model at once, after `preceding`: `limits.context`, within its client's cap. */
export function textLimitFor({ sessions, settings }: Context, member: Teammate, preceding = ""): TextLimit {
  const { context } = settings.limits
  const client = sessions.of(member.id)?.client
  // An unknown client may be the strictest, unless the team has raised the limit past that.
  const cap: Partial<TextLimit> = client ? ADAPTERS[client].textCap : { bytes: Math.max(STRICTEST_BYTES, context) }
  const bytes = cap.bytes && Math.max(1, cap.bytes - escapedBytes(preceding))
  const lines = cap.lines && Math.max(1, cap.lines - lineCount(preceding))
  const characters = Math.min(
    Math.max(MIN_CHARACTERS, context - preceding.length),
    (cap.characters ?? Number.POSITIVE_INFINITY) - preceding.length,
    bytes ?? Number.POSITIVE_INFINITY,
  )
  return { characters, bytes, lines }
}
