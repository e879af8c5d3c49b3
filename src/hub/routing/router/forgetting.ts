import type { Memory } from "./digest-state.js"
import { featuresOf, wordKey } from "./features.js"
import { gistOf, type Word, wordsOf } from "./tokenize.js"

/** Takes out every trace of these posts' words, and with that whatever other posts have taught about them. */
export function forget(memory: Memory, posts: readonly string[], member?: number): void {
  forgetWords(memory, posts.flatMap(tellingWordsOf))
  const learner = member === undefined ? undefined : memory.learners.get(member)
  if (learner) learner.stems = []
}

/** Takes out the words that only this post has brought, in at most this many lessons. Other posts' words stay. */
export function forgetOwnWords(memory: Memory, post: string, lessons: number): void {
  const words = tellingWordsOf(post)
  const traceOf = (stem: string) => memory.traces.get(wordKey(stem))
  for (const stem of new Set(words.map((word) => word.stem))) {
    const trace = traceOf(stem)
    if (trace) trace.seen -= lessons
  }
  forgetWords(
    memory,
    words.filter(({ stem }) => (traceOf(stem)?.seen ?? 0) <= 0),
  )
}

function tellingWordsOf(post: string): Word[] {
  // The gist may have cut a word in two.
  return wordsOf(`${post}\n${gistOf(post)}`).filter(({ isContent, text }) => isContent || /\d/.test(text))
}

function forgetWords(memory: Memory, words: readonly Word[]): void {
  const [stems, texts] = [new Set(words.map(({ stem }) => stem)), new Set(words.map(({ text }) => text))]
  for (const key of featuresOf(words).keys()) memory.traces.delete(key)
  for (const key of memory.traces.keys()) if (key.split("+").some((stem) => stems.has(stem))) memory.traces.delete(key)
  memory.pairs = memory.pairs.map(({ ids, topics }) => ({ ids, topics: topics.filter((topic) => !texts.has(topic)) }))
  memory.precedents = memory.precedents.filter((precedent) => !precedent.stems.some((stem) => stems.has(stem)))
}
