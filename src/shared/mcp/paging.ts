import { fields, wholeNumber } from "../../contract/fields.js"
import type { Caller } from "../../contract/operations.js"
import { quoteLines } from "../../contract/wording/frame.js"
import { EarshotError } from "../../core/errors.js"
import { withCommas } from "../../core/text.js"
import { sizeOf } from "../../core/text-limit.js"
import { parseInput } from "../../core/validate.js"

/** A result that may be too long for a model's context. */
export interface LongResult {
  /** A line in earshot's words, which starts every part. */
  heading?: string
  text: string
  /** Whether `text` is members' words, which go behind a bar. */
  isQuoted?: boolean
  /** The call that gives the same result again and changes nothing. */
  tool: string
  args: Record<string, unknown>
}

const offsetSchema = fields({ offset: wholeNumber(0).default(0) })

/** Quoting can make a character six times as long, and a piece must fit even then. */
const PIECES_IN_BUDGET = 16
/** The size of a line break, which a client may measure as JSON writes it. */
const LINE_BREAK = 2

/**
 * As much of the result as fits, from `offset`, and then the call that gives the rest. The offset counts lines, and
 * pieces of long lines, so it keeps its place when a time in an earlier line changes between calls.
 */
export async function paginate(result: LongResult, caller: Caller, writtenOffset?: unknown): Promise<string> {
  const { offset } = parseInput(offsetSchema, { offset: writtenOffset })
  const { contextLimit, textLimit } = await caller.call("me", {})
  const { heading, text, isQuoted, tool, args } = result
  const shown = (part: string) => (isQuoted ? quoteLines(part.replace(/\n$/, "")) : part.replace(/\n$/, ""))
  const framed = (...lines: string[]) => (heading ? [heading, ...lines] : lines).join("\n")

  const longest = Math.floor(contextLimit / PIECES_IN_BUDGET)
  const pieces = (text.match(new RegExp(`[^\\n]{1,${longest}}\\n?|\\n`, "gu")) ?? []).slice(offset)
  if (offset > 0 && pieces.length === 0)
    throw new EarshotError("invalid_input", `the offset ${offset} is past the end.`, "Leave it out to start again.")
  const rest = pieces.join("")
  const whole = rest.length <= contextLimit && framed(shown(rest))
  if (whole && sizeOf(whole, textLimit) <= contextLimit) return whole

  const continuation = (count: number, left: number) =>
    `(${withCommas(left)} more characters: ${tool} ${JSON.stringify({ ...args, offset: offset + count })})`
  let room = contextLimit - sizeOf(framed("", continuation(pieces.length, rest.length)), textLimit)
  const overflow = pieces.findIndex((piece, at) => {
    room -= sizeOf(shown(piece), textLimit) + LINE_BREAK
    return at > 0 && room < 0
  })
  if (overflow < 0) return framed(shown(rest))
  const part = pieces.slice(0, overflow).join("")
  return framed(shown(part), continuation(overflow, rest.length - part.length))
}
