import {
  type BUILT_IN_VOICES,
  type Facts,
  type Lines,
  type Mood,
  type Occasion,
  PLACEHOLDER,
  type Voice,
} from "../../contract/settings/voice.js"
import type { Settings } from "../../contract/settings.js"
import { plainText, type QuotingText } from "../mail/quotes.js"
import type { Teammate } from "../team/teammate.js"
import { ira } from "./voices/ira.js"
import { plain } from "./voices/plain.js"
import { ralph } from "./voices/ralph.js"
import { tess } from "./voices/tess.js"

const BUILT_IN: Record<(typeof BUILT_IN_VOICES)[number], Voice> = { plain, ralph, ira, tess }

/** Null if the member has no voice, or character is off. */
function chosenVoice({ character, voices }: Settings, { declared, human }: Teammate): Voice | null {
  const name = declared?.voice
  if (!character || human || name === undefined) return null
  return voices.get(name) ?? BUILT_IN[name as keyof typeof BUILT_IN] ?? null
}

/** Formats lines in the member's voice. Each `turn` takes the next variant, where the voice has several. */
export function lineFormatter(settings: Settings, member: Teammate, mood: Mood, turn: number) {
  const voice = chosenVoice(settings, member) ?? plain
  const inMood = (lines: Lines = []): readonly string[] => ("length" in lines ? lines : (lines[mood] ?? []))
  return <O extends Occasion>(occasion: O, facts: Facts<O, string | QuotingText>): string => {
    const own = inMood(voice.lines[occasion])
    const lines = own.length > 0 ? own : inMood(plain.lines[occasion])
    const given: Record<string, string | QuotingText> = facts
    const fill = (_: string, name: string) => plainText(given[name.toLowerCase()] ?? "")
    return (lines[turn % lines.length] ?? "").replace(PLACEHOLDER, fill)
  }
}

/** Tells a model how to speak. With `isUpdate`, only the part that depends on the mood. */
export function voicePrompt(
  settings: Settings,
  member: Teammate,
  mood: Mood,
  { isUpdate = false } = {},
): string | null {
  const voice = chosenVoice(settings, member)
  if (!voice) return null
  const manner = `For now, ${voice.moods[mood] ?? plain.moods[mood]}. Let that colour your wording, and never make it your subject.`
  if (isUpdate) return `Your voice: ${manner}`
  const examples = (phrases: readonly string[]) => phrases.map((phrase) => JSON.stringify(phrase)).join(", ")
  return [
    `Your voice: ${voice.tone}. Style: ${voice.style}.`,
    voice.phrases.length > 0 && `Now and then: ${examples(voice.phrases)}.`,
    voice.never.length > 0 && `Never: ${examples(voice.never)}.`,
    voice.emoji && `Emoji: ${voice.emoji}.`,
    manner,
    "Claim only what you know.",
  ]
    .filter(Boolean)
    .join(" ")
}
