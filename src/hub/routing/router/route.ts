// Decides who answers a post. Names come first; else the weighed evidence goes through the rule for outcomes.
import { listed } from "../../../core/text.js"
import { type Naming, namingOf } from "./addressing.js"
import { partnersOf } from "./conversation.js"
import type { Digest } from "./digest.js"
import type { Memory } from "./digest-state.js"
import { type Point, pointsOf } from "./evidence.js"
import { isClose, resolve } from "./outcome.js"
import { precedentFor } from "./precedents.js"
import { type Case, weigh } from "./scoring.js"
import { gistOf, stemOf, wordsOf } from "./tokenize.js"
import type { Candidate, Decision, Question } from "./types.js"

export { CONVERSATION_LENGTH } from "./conversation.js"

interface Entry {
  candidate: Candidate
  score: number
  points: Point[]
  scope: string[]
  isNamed: boolean
  /** Who takes its posts while it rests. */
  heir?: Entry
}

/** A second opinion is worth a second agent's turn only where judgement is asked for. */
const ASKS_FOR_JUDGEMENT =
  /\b(?:should (?:we|i)|trade-?offs?|pros and cons|opinions?|thoughts|best (?:way|approach)|what do you think|how (?:should|would|do) we|strategy|together)\b/i
const MOST_CONTENDERS = 4
/** Habit alone can give one agent a high share, and is still no ground for confidence. */
const BEST_GUESS = 0.35

export function route(question: Question, { memory }: Digest): Decision {
  const naming = namingOf(question.text, question.candidates)
  const cases = weigh(question, naming, memory)
  const called = calledBy(naming, question, cases)
  const entries = giveWay(cases.map((each) => entryOf(each, called)))
  const asBefore = called.ids.length > 0 ? undefined : byPrecedent(entries, naming, memory)
  const { mode, responders } =
    asBefore ?? (called.ids.length > 0 ? byName(entries) : byScore(entries, question.text, memory))
  const chosen = responders.flatMap((id) => entries.filter(({ candidate }) => candidate.id === id))
  const best = chosen[0] as Entry
  const basis = best.points[0]?.basis ?? "guess"
  const close = best.isNamed || asBefore ? [] : entries.filter(({ score }) => score > 0 && isClose(best.score, score))
  return {
    mode,
    responders,
    confidence: roundedScore(basis === "guess" && entries.length > 1 ? Math.min(best.score, BEST_GUESS) : best.score),
    basis,
    reason:
      asBefore?.mode === "parallel"
        ? `an override gave a post like this to ${listed(chosen.map(({ candidate }) => candidate.name))}`
        : reasonFor(mode, chosen, entries.length),
    standings: entries.map(({ candidate, score, points, scope }) => ({
      id: candidate.id,
      score: roundedScore(score),
      evidence: [...points.map(({ phrase }) => phrase), ...(candidate.isOffline ? ["is offline"] : [])],
      scope,
    })),
    contenders: close.length > 1 ? close.slice(0, MOST_CONTENDERS).map(({ candidate }) => candidate.id) : [],
  }
}

const roundedScore = (score: number) => Math.round(score * 100) / 100

function calledBy({ addressed, group }: Naming, question: Question, cases: readonly Case[]) {
  const ids = cases.map(({ candidate }) => candidate.id)
  if (group === null) return { ids: addressed, phrase: "is addressed by name" }
  if (group === "everyone") return { ids, phrase: "is addressed with everyone" }
  const partners = partnersOf(question).filter((id) => ids.includes(id))
  return { ids: [...new Set([...partners, ...ids])].slice(0, 2), phrase: 'is addressed as one of "you both"' }
}

function entryOf(each: Case, called: { ids: number[]; phrase: string }): Entry {
  const { candidate } = each
  const isNamed = called.ids.includes(candidate.id)
  const points = pointsOf(each)
  if (isNamed) points.unshift({ basis: "name", phrase: called.phrase })
  // Next to a name the others are only a fallback, and keep their order for that.
  const score = isNamed ? 1 : called.ids.length > 0 ? each.score / 2 : each.score
  return { candidate, score, points, isNamed, scope: points.length > 0 ? each.scope.map(({ text }) => text) : [] }
}

/** A resting agent hands its case to its buffer, or to that one's buffer. If none is here and awake, it keeps it. */
function giveWay(entries: Entry[]): Entry[] {
  const byId = new Map(entries.map((entry) => [entry.candidate.id, entry]))
  for (const entry of entries) {
    const passed = new Set<Entry>()
    let heir: Entry | undefined = entry
    while (heir && heir.candidate.standIn !== null && !passed.has(heir)) {
      passed.add(heir)
      heir = byId.get(heir.candidate.standIn)
    }
    if (!heir || heir.candidate.standIn !== null || heir === entry) continue
    if (entry.score > heir.score) {
      const [point] = entry.points
      const phrase = `stands in for ${entry.candidate.name}, who is resting${point ? ` and ${point.phrase}` : ""}`
      heir.points.unshift({ basis: point?.basis ?? "guess", phrase })
      Object.assign(heir, { score: entry.score, scope: entry.scope, isNamed: entry.isNamed })
    }
    entry.points.unshift({ basis: "guess", phrase: `is resting, and gives way to ${heir.candidate.name}` })
    Object.assign(entry, { score: 0, isNamed: false, heir })
  }
  return entries.sort((a, b) => b.score - a.score)
}

function byName(entries: readonly Entry[]): Pick<Decision, "mode" | "responders"> {
  const responders = entries.filter(({ isNamed }) => isNamed).map(({ candidate }) => candidate.id)
  return { mode: responders.length > 1 ? "parallel" : "solo", responders }
}

/** An override is followed while the best score is still with one of those that it chose. */
function byPrecedent(
  entries: readonly Entry[],
  { rest }: Naming,
  memory: Memory,
): Pick<Decision, "mode" | "responders"> | undefined {
  const ids = precedentFor(memory, wordsOf(gistOf(rest)))?.ids ?? []
  const meant = entries.filter(({ candidate }) => ids.includes(candidate.id)).map((entry) => entry.heir ?? entry)
  const responders = entries.filter((entry) => meant.includes(entry)).map(({ candidate }) => candidate.id)
  if (responders[0] !== entries[0]?.candidate.id) return undefined
  return { mode: responders.length > 1 ? "parallel" : "solo", responders }
}

function byScore(entries: readonly Entry[], text: string, memory: Memory): Pick<Decision, "mode" | "responders"> {
  const [best] = entries as [Entry]
  const stems = new Set(best.scope.map(stemOf))
  const isSharedTopic = (topics: readonly string[]) =>
    topics.filter((topic) => stems.has(stemOf(topic))).length >= Math.max(1, stems.size / 2)
  const complementary = memory.pairs
    .filter(({ ids, topics }) => ids.includes(best.candidate.id) && isSharedTopic(topics))
    .flatMap(({ ids }) => ids)
  const wantsJudgement = ASKS_FOR_JUDGEMENT.test(gistOf(text))
  // The bids go by rank, so that equal scores keep the order that the evidence gave them.
  const { mode, responders } = resolve(
    entries.map(({ candidate, score, scope }, rank) => ({
      id: rank,
      score,
      scope,
      isWilling: !candidate.isOffline && (wantsJudgement || complementary.includes(candidate.id)),
    })),
  )
  return { mode, responders: responders.map((rank) => (entries[rank] as Entry).candidate.id) }
}

function reasonFor(mode: Decision["mode"], chosen: readonly Entry[], candidates: number): string {
  const names = chosen.map(({ candidate }) => candidate.name)
  const cases = chosen.map(({ candidate, points }) => `${candidate.name} ${points[0]?.phrase ?? "may know"}`)
  if (mode === "synthesis") return `${cases[0]}, and drafts; ${cases[1]}, and builds on the draft`
  if (mode === "parallel") return chosen[0]?.isNamed ? `${listed(names)} are addressed` : cases.join("; ")
  if (chosen[0]?.points.length) return cases.join("")
  return candidates === 1 ? `${names[0]} is the only agent here` : `nothing points to anyone, so ${names[0]} is a guess`
}
