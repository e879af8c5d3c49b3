// The digest in words, for a person or a model.
import type { Digest } from "./digest.js"
import { isOpen } from "./digest-state.js"
import { wordKey } from "./features.js"
import { readingOf } from "./profile-features.js"
import { stemOf } from "./tokenize.js"
import { shareStillTrue } from "./topic-score.js"
import type { Profile } from "./types.js"

export interface DigestSummary {
  agents: { id: number; lessons: number; topics: { topic: string; confidence: number }[] }[]
  complements: { ids: [number, number]; topics: string[] }[]
  /** Subjects that an agent has shown it handles, and that its profile lacks. */
  suggestions: { id: number; subjects: string[] }[]
}

const MOST_TOPICS = 8
const MOST_SUGGESTIONS = 5
const LEAST_CONFIDENCE = 0.3
/** Three answers, after their decay, or one override and an answer. */
const PROVEN_COUNT = 2.5
const PROVEN_CONFIDENCE = 0.7

export function summarize({ memory }: Digest, team: readonly Profile[]): DigestSummary {
  const summary: DigestSummary = { agents: [], complements: [], suggestions: [] }
  const words = [...memory.traces.values()].filter((trace) => trace.word && isOpen(memory, trace))
  for (const profile of team) {
    const { id } = profile
    const [learner, reading] = [memory.learners.get(id), readingOf(profile)]
    const kept = shareStillTrue(learner, reading)
    const topics = words
      .flatMap(({ word, seen, ties }) => {
        const count = kept * (ties.find((tie) => tie.id === id)?.count ?? 0)
        // One imagined lesson for somebody else keeps a single answer from looking certain.
        const confidence = count / ties.reduce((sum, tie) => sum + tie.count, 1)
        return confidence >= LEAST_CONFIDENCE ? [{ topic: word, confidence, count, seen }] : []
      })
      .sort((a, b) => b.confidence - a.confidence)
    summary.agents.push({
      id,
      lessons: learner?.lessons ?? 0,
      topics: topics
        .slice(0, MOST_TOPICS)
        .map(({ topic, confidence }) => ({ topic, confidence: Math.round(confidence * 100) / 100 })),
    })
    const subjects = topics
      .filter(({ count, confidence, seen }) => seen > 1 && count >= PROVEN_COUNT && confidence >= PROVEN_CONFIDENCE)
      .map(({ topic }) => topic)
      .filter((topic) => !reading.stems.has(stemOf(topic)) && topic !== profile.name.toLowerCase())
    if (subjects.length > 0) summary.suggestions.push({ id, subjects: subjects.slice(0, MOST_SUGGESTIONS) })
  }
  for (const { ids, topics } of memory.pairs) {
    const areOnTeam = ids.every((id) => team.some((profile) => profile.id === id))
    // A topic whose trace has been trimmed may have come from any room.
    const open = topics.filter((topic) => isOpen(memory, memory.traces.get(wordKey(stemOf(topic))) ?? { rooms: [] }))
    if (areOnTeam) summary.complements.push({ ids: [...ids], topics: open.slice(0, MOST_TOPICS) })
  }
  return summary
}
