import type { routingOperations } from "../../contract/operations/routing.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import type { Handlers } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { viewMember } from "../team/member-view.js"
import { saveMembership } from "../team/membership.js"
import { isInRoom } from "../team/rooms.js"
import { viewDigest } from "./learning.js"

export const digestHandlers = {
  digest: {
    async run(call) {
      const { roster, speaker } = call
      requireCanManage(call, undefined, "read the digest")
      const ownRooms = roster.rooms.filter((room) => isInRoom(room, speaker)).map(({ id }) => id)
      return viewDigest(call, speaker.human ? undefined : ownRooms)
    },
  },

  acceptSuggestion: {
    async run(call, { name, subjects }) {
      const member = call.roster.requireActive(name)
      const suggested = (await viewDigest(call)).suggestions.find((one) => one.name === member.name)?.subjects ?? []
      const unknown = subjects?.find((subject) => !suggested.includes(subject.toLowerCase()))
      if (suggested.length === 0 || unknown !== undefined) {
        const what = suggested.length === 0 ? "nothing" : `${listed(suggested)}, but not ${quoted(unknown ?? "")},`
        const hint = `earshot join ${member.name} --subjects sets any subjects.`
        throw new EarshotError("not_found", `the digest suggests ${what} for ${member.name}.`, hint)
      }
      const accepted = subjects?.map((subject) => subject.toLowerCase()) ?? suggested
      const expertise = { ...member.expertise, subjects: [...member.expertise.subjects, ...accepted] }
      return viewMember(call, await saveMembership(call, { ...member, expertise }, call.speaker))
    },
  },
} satisfies Partial<Handlers<typeof routingOperations>>
