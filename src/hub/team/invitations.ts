import { roomJoined } from "../../contract/events/routing.js"
import { invitationAccepted, invitationCreated } from "../../contract/events/team.js"
import type { OutputOf } from "../../contract/operation.js"
import type { teamOperations } from "../../contract/operations/team.js"
import { randomSecret, sha256 } from "../../core/digest.js"
import { DAY } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { formatInvitation, parseInvitation } from "../../core/invitation.js"
import { bareName } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { quoted } from "../../core/text.js"
import type { Handlers, WriteCall } from "./context.js"
import { joinTeam } from "./member-handlers.js"
import { viewMember } from "./member-view.js"
import { isInRoom } from "./rooms.js"
import type { Teammate } from "./teammate.js"
import { parseLimits } from "./token-limits.js"
import { requireToken, viewToken } from "./token-view.js"
import { deriveToken, findToken, isLive, revokeTokens, saveToken, seedOf } from "./tokens.js"

// The member is added when it is invited, so that any error goes to the human who can fix it, and mail can queue up.

const DEFAULT_LIFETIME = DAY
/** How long an acceptance whose answer was lost can be repeated. */
const REPEATABLE_FOR = 7 * DAY

export const invitationHandlers = {
  invite: {
    async run(call, { rooms = [], to, kinds, expires = DEFAULT_LIFETIME, url = call.hubUrl, replaces, key, ...about }) {
      const { tx, roster, speaker } = call
      const known = roster.find(about.name)
      if (known?.human && !about.human)
        throw new EarshotError(
          "conflict",
          `${known.name} is a human, so whoever accepts would read all mail and manage the team.`,
          "Add --human if that is meant, or choose another name.",
        )
      const member = await joinTeam(call, about)
      for (const room of rooms) await addToRoom(call, member, room)

      const old = replaces === undefined ? undefined : await requireToken(call, member, replaces)
      const given = parseLimits(roster, member, { to, kinds })
      const secret = deriveToken(randomSecret(12), key)
      const invitation = await saveToken(tx, {
        hash: sha256(secret),
        member: member.id,
        purpose: "invitation",
        createdAt: tx.now,
        expiresAt: tx.now + expires,
        limits: { to: given?.to ?? old?.limits?.to, kinds: given?.kinds ?? old?.limits?.kinds },
        replaces: old?.hash,
      })
      tx.emit(invitationCreated, { actor: speaker }, { member: member.name, memberId: member.id })
      return { ...viewToken(call, invitation), invitation: formatInvitation({ url, secret }), url, isNew: !known }
    },
    repeat: {
      keep: (made) => ({ ...made, invitation: seedOf(parseInvitation(made.invitation).secret) }),
      async restore(_, kept, { key }) {
        const made = kept as OutputOf<typeof teamOperations.invite>
        return { ...made, invitation: formatInvitation({ url: made.url, secret: deriveToken(made.invitation, key) }) }
      },
    },
  },

  accept: {
    async run(call, { key = randomSecret() }) {
      const { tx, speaker, token: invitation } = call
      if (!invitation) throw new EarshotError("unauthorized", "this needs an invitation's secret as its bearer token.")

      // The token is derived from the invitation's secret and the key. Neither is stored, so only a repeat gets it.
      const token = deriveToken(sha256(invitation.hash + invitation.secret).slice(0, 16), invitation.secret + key)
      const hash = sha256(token)
      const { secret, limits, replaces, gave, ...stored } = invitation
      if (gave === undefined) {
        const old = replaces === undefined ? undefined : await findToken(tx, replaces)
        if (old) await revokeTokens(call, speaker, old)
        await saveToken(tx, { hash, member: speaker.id, purpose: "api", createdAt: tx.now, expiresAt: null, limits })
        await saveToken(tx, { ...stored, gave: hash, expiresAt: tx.now + REPEATABLE_FOR })
        tx.emit(invitationAccepted, { actor: speaker }, { member: speaker.name, memberId: speaker.id })
      } else {
        const given = gave === hash ? await findToken(tx, hash) : undefined
        if (!given || !isLive(given, tx.now))
          throw new EarshotError("unauthorized", "this invitation has been used already.", "Ask for a new one.")
      }
      return { token, member: await viewMember(call, speaker) }
    },
    repeat: { keep: () => undefined },
  },
} satisfies Partial<Handlers<typeof teamOperations>>

async function addToRoom({ tx, roster, speaker }: WriteCall, member: Teammate, name: string): Promise<void> {
  const room = roster.findRoom(name)
  if (!room) {
    const names = roster.rooms.map((one) => one.name)
    throw new EarshotError(
      "unknown_name",
      `there is no room called ${quoted(bareName(name))}.${didYouMean(bareName(name), names)}`,
      "earshot room create NAME adds one.",
    )
  }
  if (isInRoom(room, member)) return
  tx.emit(roomJoined, { actor: speaker }, { room: room.name, members: [member.name] })
  await roster.saveRoom(tx, { ...room, members: [...(room.members ?? []), member.id] })
}
