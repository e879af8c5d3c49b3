// The rolling summary of who handles what: a linear model that corrects itself after every lesson.

import { namingOf } from "./addressing.js"
import {
  emptyMemory,
  fade,
  type Memory,
  parseMemory,
  rounded,
  serializeMemory,
  TRUSTED_HIT_RATE,
  tieOf,
  trim,
} from "./digest-state.js"
import { wordKey } from "./features.js"
import { precedentFor, setPrecedent } from "./precedents.js"
import { readingOf } from "./profile-features.js"
import { contentOf, gistOf, type Word, wordsOf } from "./tokenize.js"
import {
  type Fit,
  fitsOf,
  PLAIN_TOPIC,
  shareStillTrue,
  softmax,
  stemsOf,
  type Term,
  termsOf,
  totalOf,
  wordedPart,
} from "./topic-score.js"
import type { Lesson, Profile } from "./types.js"

const LEARNING_RATE = 5
/** Learning goes on until the right agent leads by about this much, in log odds. */
const MARGIN = 3
const OVERRIDE_MARGIN = 7
const SMALLEST_ERROR = 0.08
/** An agent's word that it can answer counts for less than an answer, and the human's word for more. */
const WORTH = { claim: 0.6, answer: 1, override: 3 } as const
const COUNT_DECAY = 0.95
const RECENT_DECAY = 0.97
const HIT_RATE_STEP = 0.05
const CLEAR_FAVOURITE = 0.6
const UPSETS_OF_A_NEW_JOB = 5
const KEPT_AFTER_UPSET = 0.3
const CREDIT_PER_HIT = 0.005
const MOST_PAIR_TOPICS = 12
/** More than this many is a post to the room, and says nothing of who complements whom. */
const LARGEST_PAIRING = 3

/** The same lessons in the same order always give the same digest, with or without a snapshot in between. */
export class Digest {
  /** `memory` is for the router's own files to read. */
  private constructor(readonly memory: Memory) {}

  static empty(): Digest {
    return new Digest(emptyMemory())
  }

  static parse(text: string): Digest {
    return new Digest(parseMemory(text))
  }

  /** To read, not to teach: the digest without what it has learned only in other private rooms than these. */
  within(openRooms: readonly number[]): Digest {
    return new Digest({ ...this.memory, openRooms })
  }

  serialize(): string {
    return serializeMemory(this.memory)
  }

  get lessons(): number {
    return this.memory.lessons
  }

  learn(lesson: Lesson, team: readonly Profile[]): void {
    const members = team.toSorted((a, b) => a.id - b.id)
    const ids = members.map(({ id }) => id)
    const right = ids.filter((id) => lesson.right.includes(id))
    const wrong = ids.filter((id) => lesson.wrong.includes(id) && !right.includes(id))
    const known = { ...lesson, right, wrong }
    this.followProfiles(members)
    const words = wordsOf(gistOf(namingOf(lesson.text, members).rest))
    const terms = termsOf(words, this.memory)
    const fits = fitsOf(terms, members, this.memory)
    this.memory.lessons++
    if (right.length + wrong.length === 0) return
    this.remember(terms, known, lesson.source === "override" ? overrideSteps(fits, known) : steps(fits, known))
    if (right.length > 0) {
      this.keepScore(known, fits)
      this.followUpsets(right, fits)
    }
    if (right.length <= LARGEST_PAIRING) this.pair(right, words)
    this.updatePrecedents(known, words)
    trim(this.memory)
  }

  /** An agent that gives up such a post is not sent it again on the strength of an earlier override. */
  private updatePrecedents({ right, wrong, source, room }: Lesson, words: readonly Word[]): void {
    if (source === "override") setPrecedent(this.memory, words, right, room)
    const precedent = wrong.length > 0 && precedentFor(this.memory, words)
    if (precedent) precedent.ids = precedent.ids.filter((id) => !wrong.includes(id))
  }

  private followProfiles(team: readonly Profile[]): void {
    for (const profile of team) {
      const learner = this.memory.learners.get(profile.id) ?? {
        id: profile.id,
        lessons: 0,
        last: 0,
        recent: 0,
        upsets: 0,
        credit: 1,
        stems: [],
      }
      const reading = readingOf(profile)
      const kept = shareStillTrue(learner, reading)
      if (kept < 1) {
        fade(this.memory, profile.id, kept)
        learner.credit = 1
      }
      const changes = { last: this.lessons, recent: learner.recent * kept, stems: stemsOf(reading) }
      this.memory.learners.set(profile.id, { ...learner, ...changes })
    }
  }

  private remember(
    terms: readonly Term[],
    { right, wrong, source, room }: Lesson,
    moves: ReadonlyMap<number, number>,
  ): void {
    for (const { key, value, word, trace: known } of terms) {
      const isTopic = word.isContent && key === wordKey(word.stem)
      const trace = known ?? { seen: 0, last: 0, word: isTopic ? word.text : "", ties: [], rooms: [] }
      if (!known) this.memory.traces.set(key, trace)
      trace.rooms = room === undefined ? undefined : trace.rooms && [...new Set([...trace.rooms, room])]
      trace.seen++
      trace.last = this.lessons
      for (const tie of trace.ties) {
        const isDisowned = wrong.includes(tie.id) && word.isContent
        tie.count = rounded(tie.count * (isDisowned ? 0.5 / Math.max(1, WORTH[source]) : COUNT_DECAY))
      }
      for (const [id, step] of moves) {
        const tie = tieOf(trace, id)
        tie.weight = rounded(tie.weight + step * value)
      }
      for (const id of right) {
        const tie = tieOf(trace, id)
        tie.count = rounded(tie.count + WORTH[source])
      }
    }
  }

  private keepScore({ right, source }: Lesson, fits: readonly Fit[]): void {
    const best = fits.reduce((a, b) => (totalOf(b) > totalOf(a) ? b : a))
    const { hitRate } = this.memory
    // What the human has just taught must count in full, however the digest has done so far.
    if (source === "override") this.memory.hitRate = Math.max(hitRate, TRUSTED_HIT_RATE)
    else this.memory.hitRate += HIT_RATE_STEP * (Number(right.includes(best.id)) - hitRate)
    for (const learner of this.memory.learners.values()) {
      const part = Number(right.includes(learner.id))
      learner.lessons += part
      learner.recent = learner.recent * RECENT_DECAY + part
    }
  }

  /** A favourite that keeps losing has a new job, whatever its profile says. Unlearning word by word would be slow. */
  private followUpsets(right: readonly number[], fits: readonly Fit[]): void {
    const shares = softmax(fits.map(totalOf))
    const highest = Math.max(...shares)
    const fit = fits[shares.indexOf(highest)]
    const favourite = fit && this.memory.learners.get(fit.id)
    if (!favourite) return
    // A follow-up such as "why?" has no topic to lose.
    const isClear = highest >= CLEAR_FAVOURITE && wordedPart(fit) >= PLAIN_TOPIC
    if (right.includes(favourite.id)) {
      favourite.upsets = 0
      favourite.credit = Math.min(1, favourite.credit + CREDIT_PER_HIT)
    } else if (isClear && ++favourite.upsets >= UPSETS_OF_A_NEW_JOB) {
      fade(this.memory, favourite.id, KEPT_AFTER_UPSET)
      favourite.credit *= KEPT_AFTER_UPSET
    }
  }

  private pair(right: readonly number[], words: readonly Word[]): void {
    const latest = contentOf(words).map(({ text }) => text)
    for (const [at, first] of right.entries()) {
      for (const second of right.slice(at + 1)) {
        const known = this.memory.pairs.find(({ ids }) => ids[0] === first && ids[1] === second)
        const earlier = known?.topics ?? []
        const recurring = earlier.filter((topic) => latest.includes(topic))
        const topics = [...new Set([...recurring, ...latest, ...earlier])].slice(0, MOST_PAIR_TOPICS)
        this.memory.pairs = [{ ids: [first, second], topics }, ...this.memory.pairs.filter((pair) => pair !== known)]
      }
    }
  }
}

/** How far each agent's weights move along the post: one step of softmax regression, with a margin. */
function steps(fits: readonly Fit[], { right, wrong, source }: Lesson): Map<number, number> {
  // Familiarity is left out, so that the weights stay a second opinion and don't lean on it.
  const shares = softmax(fits.map((fit) => totalOf(fit) - fit.familiar - (right.includes(fit.id) ? MARGIN : 0)))
  const moves = new Map<number, number>()
  for (const [at, { id }] of fits.entries()) {
    if (right.length === 0 && !wrong.includes(id)) continue
    const error = (right.includes(id) ? 1 / right.length : 0) - (shares[at] ?? 0)
    if (Math.abs(error) >= SMALLEST_ERROR) moves.set(id, LEARNING_RATE * WORTH[source] * error)
  }
  return moves
}

/** An override moves as far as it takes for the same post to go, clearly, where the human sent it. */
function overrideSteps(fits: readonly Fit[], lesson: Lesson): Map<number, number> {
  const chosen = fits.filter(({ id }) => lesson.right.includes(id))
  const rivals = fits.filter((fit) => !chosen.includes(fit))
  if (chosen.length === 0 || rivals.length === 0) return steps(fits, lesson)
  const middle = (Math.max(...chosen.map(totalOf)) + Math.max(...rivals.map(totalOf))) / 2
  const top = Math.max(middle + OVERRIDE_MARGIN, ...chosen.map(totalOf))
  const moves = new Map(chosen.map((fit) => [fit.id, top - totalOf(fit)]))
  for (const fit of rivals) if (totalOf(fit) > middle) moves.set(fit.id, middle - totalOf(fit))
  return moves
}
