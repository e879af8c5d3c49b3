import type { Operation, Via } from "../../contract/operation.js"
import type { CallerLocation } from "../../contract/session.js"
import { sha256 } from "../../core/digest.js"
import { formatAge } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { HUMAN } from "../../core/names.js"
import { isRunning } from "../../core/processes.js"
import { quoted } from "../../core/text.js"
import { isGuestCall } from "./access.js"
import { refuseIfStartedByAgent } from "./agent-processes.js"
import type { Call, Context } from "./context.js"
import { listSeats } from "./seats.js"
import type { Teammate } from "./teammate.js"
import { findToken, type PresentedToken, type Token, type TokenPurpose } from "./tokens.js"

/** What a caller has presented to say who it is. */
export interface Credentials {
  /** A member's token. Null for the machine's own user, who may speak as anyone. */
  token: string | null
  /** What the token must be good for. By default the API. */
  purpose?: TokenPurpose
  as?: string
  via: Via
  callerLocation?: CallerLocation
}

/** Finds the member that a call speaks as. */
export async function authenticate(
  context: Context,
  { token: secret, purpose = "api", as, callerLocation }: Credentials,
  operation: Operation,
): Promise<{ speaker: Teammate; token: PresentedToken | null }> {
  const { tx, roster } = context
  if (secret === null) {
    const speaker = await localSpeaker(context, as, callerLocation ?? {})
    if (speaker.human && callerLocation?.isInCheck)
      throw new EarshotError("forbidden", "a command in a task's check can't speak as a human.", "Leave out --as.")
    if (speaker.human) refuseIfStartedByAgent(context, callerLocation?.ancestors)
    return { speaker, token: null }
  }
  const wanted = operation.token ?? purpose
  const token = await findToken(tx, sha256(secret))
  if (token?.purpose !== wanted || tx.now >= (token.expiresAt ?? Infinity))
    throw rejectedTokenError(token, wanted, tx.now)
  const speaker = roster.get(token.member)

  if (as !== undefined && roster.findByAnyName(as) !== speaker)
    throw new EarshotError("forbidden", `this token speaks only as ${speaker.name}, not as ${quoted(as)}.`)
  return { speaker, token: { ...token, secret } }
}

function rejectedTokenError(token: Token | undefined, wanted: TokenPurpose, now: number): EarshotError {
  const expiry = token?.purpose === wanted && `expired ${formatAge(token.expiresAt ?? now, now)}`
  if (wanted === "invitation") {
    const why = token?.gave ? "has been used already" : expiry || "is unknown, has expired or was revoked"
    return new EarshotError("unauthorized", `this invitation ${why}.`, "Ask for a new one.")
  }
  if (token?.purpose === "invitation")
    return new EarshotError("unauthorized", "this is an invitation, not a token.", "earshot accept takes it.")
  return invalidTokenError(expiry || undefined)
}

export function invalidTokenError(why = "is unknown or was revoked"): EarshotError {
  return new EarshotError(
    "unauthorized",
    `this token ${why}.`,
    "The human makes another with earshot invite NAME or earshot token create NAME.",
  )
}

/** Who a local call speaks as. These checks stop mistakes, not malice: any local process can omit where it runs. */
async function localSpeaker(context: Context, as: string | undefined, location: CallerLocation): Promise<Teammate> {
  const { tx, roster, sessions } = context
  const { session: claimed, isNameInherited } = location
  const session = claimed && sessions.find(claimed)
  // A client's variables outlive it in programs that it started, such as an editor or tmux.
  const isStale = claimed?.pid !== undefined && !isRunning(claimed.pid)
  const isConnected = async () =>
    (await listSeats(tx)).some(({ client, connected }) => connected && client === claimed?.client)
  if (!claimed || !(claimed.mustBeKnown || (!isStale && (session || (await isConnected()))))) {
    // A program that was running when its member was renamed goes on under the old name.
    return roster.requireActive(roster.findByAnyName(as ?? HUMAN)?.name ?? as ?? HUMAN)
  }

  // An inherited EARSHOT_AS stands for the session's member, who got another name if that one was taken.
  const isOwnName = as === undefined || (isNameInherited && as === session?.inheritedName)
  if (isOwnName && !session) {
    throw new EarshotError(
      "not_joined",
      `this ${claimed.client} session is not on the team. A subagent never is, and a headless run only when it is named.`,
      "Give it a name with EARSHOT_AS or --as. earshot doctor finds other causes.",
    )
  }
  const speaker = roster.requireActive(isOwnName && session ? roster.get(session.member).name : (as ?? ""))
  if (!speaker.human) return speaker
  throw new EarshotError(
    "forbidden",
    `a command inside a ${claimed.client} session can't speak as a human.`,
    "Leave out --as, or ask the human.",
  )
}

/** Whether the call comes from a subagent that speaks under its parent's name. */
export function isSubagent({ sessions }: Context, speaker: Teammate, { callerLocation }: Credentials): boolean {
  const claimed = callerLocation?.session
  const own = sessions.of(speaker.id)
  const session = claimed ? sessions.find(claimed) : own?.remote && own
  // A run that an agent has started inherits its name, and is not on the team itself.
  if (own && !session && callerLocation?.isNameInherited && claimed?.pid) return isRunning(claimed.pid)
  return session?.member === speaker.id && Boolean(claimed?.isSubagent || session.delegations > 0)
}

/** Enforces the `access` and `guest` of an operation's entry. A guest's named rule runs later, with the handler. */
export function authorize(call: Call, name: string, { access, guest, guestRefusal }: Operation): void {
  if (access === "human" || call.via === "page") requireHuman(call, "do this")
  if (access === "page" && call.via !== "page") throw pageOnlyError()
  if (access === "local" && !call.isLocal)
    throw new EarshotError("forbidden", "this is only for hooks and commands on the hub's own machine.")
  if (guest !== undefined || !isGuestCall(call)) return
  throw guestRefusal?.(call.speaker.name) ?? guestError(call.speaker, `call ${name}`)
}

export function requireHuman({ speaker }: Call, action: string): void {
  if (speaker.human) return
  throw new EarshotError("forbidden", `only a human may ${action}, and ${speaker.name} is an agent.`, "Ask the human.")
}

/** A guest may manage only itself. With no `member`, every guest is refused. */
export function requireCanManage(call: Call, member: Teammate | undefined, action: string): void {
  if (isGuestCall(call) && member?.id !== call.speaker.id) throw guestError(call.speaker, action)
}

export function pageOnlyError(): EarshotError {
  return new EarshotError("forbidden", "this is only for the hub's own page.")
}

function guestError(guest: Teammate, action: string): EarshotError {
  return new EarshotError("forbidden", `${guest.name}'s token may not ${action}.`, "Ask the human.")
}
