import type { DigestView } from "../../../contract/routing.js"
import { type Digest, isVisible, rounded } from "./digest-state.js"
import { unigramKey } from "./features.js"
import { profileFeatures } from "./profile-features.js"
import { stemOf } from "./tokenize.js"
import { retainedShare } from "./topic-score.js"
import type { Profile } from "./types.js"

const MAX_TOPICS = 8
const MAX_SUGGESTIONS = 5
const MIN_CONFIDENCE = 0.3
/** Reached by three answers, after their decay, or by an override and an answer. */
const MIN_SUGGESTION_COUNT = 2.5
const MIN_SUGGESTION_CONFIDENCE = 0.7

/** For a person or a model: each agent's topics, who complements whom, and the subjects that profiles lack. */
export function summarize(digest: Digest, team: readonly Profile[]): DigestView {
  const view: DigestView = { lessons: digest.lessons, agents: [], complements: [], suggestions: [] }
  const keywords = [...digest.features.values()].filter((stats) => stats.word && isVisible(digest, stats))
  for (const profile of team) {
    const { id, name } = profile
    const [stats, features] = [digest.agents.get(id), profileFeatures(profile)]
    const retained = retainedShare(stats, features)
    const ranked = keywords
      .flatMap(({ word, seen, weights }) => {
        const count = retained * (weights.find((entry) => entry.id === id)?.count ?? 0)
        // Additive smoothing: the sum starts at 1, so that a single answer doesn't look certain.
        const confidence = count / weights.reduce((sum, entry) => sum + entry.count, 1)
        return confidence >= MIN_CONFIDENCE ? [{ topic: word, confidence, count, seen }] : []
      })
      .sort((a, b) => b.confidence - a.confidence)
    const topics = ranked
      .slice(0, MAX_TOPICS)
      .map(({ topic, confidence }) => ({ topic, confidence: rounded(confidence) }))
    view.agents.push({ name, lessons: stats?.lessons ?? 0, topics })
    const subjects = ranked
      .filter((one) => one.seen > 1 && one.count >= MIN_SUGGESTION_COUNT && one.confidence >= MIN_SUGGESTION_CONFIDENCE)
      .map(({ topic }) => topic)
      .filter((topic) => !features.stems.has(stemOf(topic)) && topic !== name.toLowerCase())
    if (subjects.length > 0) view.suggestions.push({ name, subjects: subjects.slice(0, MAX_SUGGESTIONS) })
  }
  // A topic whose feature was pruned may have come from any room, so it counts as private.
  const isShown = (topic: string) => isVisible(digest, digest.features.get(unigramKey(stemOf(topic))) ?? { rooms: [] })
  for (const { ids, topics } of digest.pairs) {
    const members = ids.flatMap((id) => team.find((profile) => profile.id === id)?.name ?? [])
    if (members.length === 2) view.complements.push({ members, topics: topics.filter(isShown).slice(0, MAX_TOPICS) })
  }
  return view
}
