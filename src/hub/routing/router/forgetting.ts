// Removes the words of erased and withdrawn posts from a digest.
import type { Digest } from "./digest-state.js"
import { extractFeatures, unigramKey } from "./features.js"
import { excerpt, type Token, tokenize } from "./tokenize.js"

/** Removes every word of these posts, and so also what other posts have taught about the same words. */
export function forgetAllWords(digest: Digest, posts: readonly string[]): void {
  removeTokens(digest, posts.flatMap(revealingTokens))
}

/** Removes the words that only this post has taught. `lessons` is an upper bound on the lessons that it caused. */
export function forgetUniqueWords(digest: Digest, post: string, lessons: number): void {
  const tokens = revealingTokens(post)
  const statsOf = (stem: string) => digest.features.get(unigramKey(stem))
  for (const stats of new Set(tokens.map(({ stem }) => statsOf(stem)))) if (stats) stats.seen -= lessons
  const unique = tokens.filter(({ stem }) => (statsOf(stem)?.seen ?? 0) <= 0)
  removeTokens(digest, unique)
}

/** Keywords and numbers. The excerpt is tokenized too, since it may have cut a word in two and taught the half. */
function revealingTokens(post: string): Token[] {
  return tokenize(`${post}\n${excerpt(post)}`).filter(({ isKeyword, text }) => isKeyword || /\d/.test(text))
}

function removeTokens(digest: Digest, tokens: readonly Token[]): void {
  const { features, pairs, precedents } = digest
  const [stems, texts] = [new Set(tokens.map(({ stem }) => stem)), new Set(tokens.map(({ text }) => text))]
  for (const key of extractFeatures(tokens).keys()) features.delete(key)
  for (const key of features.keys()) if (key.split("+").some((stem) => stems.has(stem))) features.delete(key)
  digest.pairs = pairs.map(({ ids, topics }) => ({ ids, topics: topics.filter((topic) => !texts.has(topic)) }))
  digest.precedents = precedents.filter((precedent) => !precedent.stems.some((stem) => stems.has(stem)))
}
