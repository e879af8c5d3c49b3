import type { Mood } from "../../contract/settings/voice.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { conditionOf, currentNeedsAndMood, updateCondition } from "./condition.js"
import { voicePrompt } from "./voice.js"

/** The whole voice prompt for a new context, or what a change of mood adds to it. Empty if there is nothing new. */
export async function takeVoiceUpdate(
  context: WriteContext,
  member: Teammate,
  { isNewContext }: { isNewContext: boolean },
): Promise<string> {
  const mood = await moodOfVoice(context, member)
  if (!mood) return ""
  const promptedMood = isNewContext ? null : (await conditionOf(context.tx, member.id)).promptedMood
  if (promptedMood === mood) return ""
  await updateCondition(context.tx, member.id, { promptedMood: mood })
  return voicePrompt(context.settings, member, mood, { isUpdate: promptedMood !== null }) ?? ""
}

export async function hasVoiceUpdate(context: Context, member: Teammate): Promise<boolean> {
  const mood = await moodOfVoice(context, member)
  return mood !== undefined && mood !== (await conditionOf(context.tx, member.id)).promptedMood
}

async function moodOfVoice(context: Context, member: Teammate): Promise<Mood | undefined> {
  return member.declared?.voice === undefined ? undefined : (await currentNeedsAndMood(context, member))?.mood
}
