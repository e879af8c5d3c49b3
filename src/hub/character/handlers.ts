import type { characterOperations } from "../../contract/operations/character.js"
import type { teamOperations } from "../../contract/operations/team.js"
import { isoTime } from "../../core/clock.js"
import { DAY } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import type { Handlers, TimerHandlers, WriteCall } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { viewMember } from "../team/member-view.js"
import { recordReport } from "../team/report.js"
import type { Teammate } from "../team/teammate.js"
import { textLimitFor } from "../team/text-limits.js"
import { bufferOf } from "./buffers.js"
import { characterRulesFor, currentNeedsAndMood } from "./condition.js"
import { pastNeeds } from "./past-needs.js"
import { COVER_TIMER, endCoverIfDue } from "./redirected-work.js"
import { beginRest, endRest } from "./rest.js"
import { applyReportedLimits, CONDITION_TIMER, updateNeeds } from "./update-needs.js"
import { voicePrompt } from "./voice.js"

export const characterHandlers: Handlers<typeof characterOperations> &
  Pick<Handlers<typeof teamOperations>, "me" | "report"> = {
  me: {
    async run(call) {
      const { speaker, settings } = call
      const state = await currentNeedsAndMood(call, speaker)
      const textLimit = textLimitFor(call, speaker)
      return {
        ...(await viewMember(call, speaker)),
        place: call.place ?? null,
        voicePrompt: state && voicePrompt(settings, speaker, state.mood),
        contextLimit: textLimit.characters,
        textLimit,
      }
    },
  },

  report: {
    async run(call, { context, headroom, resetsAt, activity }) {
      await recordReport(call, call.speaker.id, {
        ...(context !== undefined && { context }),
        ...(activity !== undefined && { activity: activity || null }),
        ...(headroom !== undefined && { headroom, headroomUntil: resetsAt ?? null }),
      })
      // Called directly, not left to the reaction, so that the result shows a rest that this report has begun.
      await applyReportedLimits(call, call.speaker.id)
      return viewMember(call, call.roster.get(call.speaker.id))
    },
  },

  rest: {
    async run(call, { name, end }) {
      const { roster, speaker } = call
      const { id } = roster.requireActive(name)
      requireCanManage(call, roster.get(id), "send others to rest")
      await updateNeeds(call, id)
      const member = roster.get(id)
      if (end) await endRest(call, member, speaker)
      else if (!member.rest) await sendToRest(call, member)
      await updateNeeds(call, id)
      return viewMember(call, roster.get(id))
    },
  },

  pastNeeds: {
    async run(call, { name, last = DAY }) {
      const { tx, roster } = call
      const member = roster.require(name)
      const [state, rules] = [await currentNeedsAndMood(call, member), characterRulesFor(call, member)]
      const points = state && rules ? await pastNeeds(tx, member.id, tx.now - last, state.needs, rules) : []
      return { points: points.map(({ at, needs }) => ({ at: isoTime(at), needs })) }
    },
  },
}

async function sendToRest(call: WriteCall, member: Teammate): Promise<void> {
  const { name, declared } = member
  const [rules, buffer] = [characterRulesFor(call, member), bufferOf(call, member)]
  if (rules && buffer) return beginRest(call, member, buffer, "asked", rules, call.speaker)
  if (member.human) throw new EarshotError("invalid_input", `${name} is a human, and only agents are sent to rest.`)
  const instead = `earshot pause ${name} holds its mail instead.`
  if (!rules) throw new EarshotError("conflict", "nobody rests here, since earshot.yaml has character: false.", instead)
  const why =
    declared?.buffer === undefined
      ? `${name} has no buffer`
      : `${name}'s buffer, ${quoted(declared.buffer)}, is not on the team`
  const hint = `Name one with buffer: under ${name} in earshot.yaml. ${instead}`
  throw new EarshotError("conflict", `${why}, so nobody could stand in.`, hint)
}

export const characterTimers: TimerHandlers = { [CONDITION_TIMER]: updateNeeds, [COVER_TIMER]: endCoverIfDue }
