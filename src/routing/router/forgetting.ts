import { featuresOf } from "./features.js"
import type { Memory } from "./memory.js"
import { gistOf, wordsOf } from "./words.js"

/** Takes out every trace of these posts' words, and with that whatever other posts have taught about them. */
export function forget(memory: Memory, posts: readonly string[], member?: number): void {
  // The gist may have cut a word in two.
  const words = posts.flatMap((post) => wordsOf(`${post}\n${gistOf(post)}`))
  const telling = words.filter(({ isContent, text }) => isContent || /\d/.test(text))
  const [stems, texts] = [new Set(telling.map(({ stem }) => stem)), new Set(telling.map(({ text }) => text))]
  for (const key of featuresOf(telling).keys()) memory.traces.delete(key)
  for (const key of memory.traces.keys()) if (key.split("+").some((stem) => stems.has(stem))) memory.traces.delete(key)
  memory.pairs = memory.pairs.map(({ ids, topics }) => ({ ids, topics: topics.filter((topic) => !texts.has(topic)) }))
  const learner = member === undefined ? undefined : memory.learners.get(member)
  if (learner) learner.stems = []
}
