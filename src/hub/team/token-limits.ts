import { EarshotError } from "../../core/errors.js"
import { HUMAN } from "../../core/names.js"
import { listed } from "../../core/text.js"
import type { Room } from "./rooms.js"
import type { Roster } from "./roster.js"
import type { Teammate } from "./teammate.js"
import type { Token, TokenLimits } from "./tokens.js"

interface TokenContext {
  roster: Roster
  token?: Token | null
}

const HINT = "The human can make a token with other limits."

export function parseLimits(
  roster: Roster,
  holder: Teammate,
  { to, kinds }: { to?: readonly string[]; kinds?: readonly string[] },
): TokenLimits | undefined {
  if (!to && !kinds) return undefined
  if (holder.human)
    throw new EarshotError(
      "invalid_input",
      `${holder.name} is a human, whose token could make itself another, so it can't be limited.`,
      "Make the token for an agent.",
    )
  const asStored = (name: string) =>
    (roster.find(name) ? undefined : (roster.findRoom(name) ?? roster.findGroup(name))?.name) ??
    roster.requireActive(name).id
  return { to: to && [...new Set(to.map(asStored))], kinds: kinds && [...new Set(kinds)] }
}

export function recipientNames(roster: Roster, to: NonNullable<TokenLimits["to"]>): string[] {
  return to.map((target) => (typeof target === "number" ? roster.get(target).name : target))
}

/** A group stands for each of its members, and `human` for every person. */
export function mayWriteTo({ roster, token }: TokenContext, member: Teammate): boolean {
  const covers = (target: number | string) =>
    typeof target === "number"
      ? target === member.id || (member.human && roster.get(target).name === HUMAN)
      : (roster.findGroup(target)?.members.some(({ id }) => id === member.id) ?? false)
  return member.id === token?.member || (token?.limits?.to?.some(covers) ?? true)
}

export function requireMayWriteTo(context: TokenContext, members: readonly Teammate[]): void {
  const outside = members.filter((member) => !mayWriteTo(context, member)).map(({ name }) => name)
  if (outside.length > 0) throw recipientLimitError(context, `write to ${listed(outside, "or")}`)
}

export function requireMayPostIn(context: TokenContext, room: Room): void {
  if (context.token?.limits?.to?.includes(room.name) === false)
    throw recipientLimitError(context, `post in ${room.name}`)
}

export function requireMaySend({ token }: TokenContext, kind: string): void {
  const kinds = token?.limits?.kinds
  if (!kinds || kinds.includes(kind)) return
  const allowed = kinds.length > 0 ? `only ${listed(kinds, "and", 20)}` : "none"
  throw new EarshotError("forbidden", `this token may not send the kind ${kind}: it may send ${allowed}.`, HINT)
}

export function recipientLimitError({ roster, token }: TokenContext, action: string): EarshotError {
  const names = recipientNames(roster, token?.limits?.to ?? [])
  const allowed = names.length > 0 ? `only to ${listed(names)}` : "to nobody"
  return new EarshotError("forbidden", `this token may not ${action}: it may write ${allowed}.`, HINT)
}
