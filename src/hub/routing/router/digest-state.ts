// What a digest holds, how it is kept small, and how it is stored.
import { EarshotError } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"

/** One agent's tie to one feature. `weight` corrects mistakes; `count` is how often it was theirs lately. */
export interface Tie {
  id: number
  weight: number
  count: number
}

interface Learned {
  /** The private rooms that it was learned in. Absent once it has come up in a room that everyone is in. */
  rooms?: number[]
}

export interface Trace extends Learned {
  /** In how many lessons the feature came up, and the number of the last. */
  seen: number
  last: number
  /** As it was written, if the feature is a whole word that says something. Else empty. */
  word: string
  ties: Tie[]
}

export interface Learner {
  id: number
  lessons: number
  last: number
  /** Its part in the latest lessons. */
  recent: number
  /** How often in a row it was the clear favourite and another was right. */
  upsets: number
  /** From 0 to 1: how far its profile is still believed. */
  credit: number
  /** What its profile was about when it last learned. */
  stems: string[]
}

/** Two agents that were both right for the same posts. */
export interface Pair {
  ids: [number, number]
  /** The latest first. */
  topics: string[]
}

/** The agents that the human chose for a post with these words. */
export interface Precedent extends Learned {
  ids: number[]
  stems: string[]
}

export interface Memory {
  lessons: number
  /** How often, lately, the words of a post were enough to tell who was right. */
  hitRate: number
  traces: Map<string, Trace>
  learners: Map<number, Learner>
  /** The latest first. */
  pairs: Pair[]
  /** The latest first. */
  precedents: Precedent[]
  /** If given, what was learned only in other private rooms counts as unknown. It is never stored. */
  openRooms?: readonly number[]
}

/** From this hit rate up, what was learned counts in full. */
export const TRUSTED_HIT_RATE = 0.65

const FORMAT = 1
export const MOST_TRACES = 24_000
const MOST_TIES = 12
const MOST_LEARNERS = 256
const MOST_PAIRS = 64
const MOST_PRECEDENTS = 256
/** A feature that came up twice as often is kept this many lessons longer. */
const LESSONS_PER_DOUBLING = 500

export function emptyMemory(): Memory {
  return { lessons: 0, hitRate: TRUSTED_HIT_RATE, traces: new Map(), learners: new Map(), pairs: [], precedents: [] }
}

/** Two decimals are all that matters, and keep a snapshot short. Adding 0 turns -0, which JSON lacks, into 0. */
export const rounded = (value: number): number => Math.round(value * 100) / 100 + 0

export function isOpen({ openRooms }: Memory, { rooms }: Learned): boolean {
  return !openRooms || !rooms || rooms.some((room) => openRooms.includes(room))
}

export function tieOf(trace: Trace, id: number): Tie {
  const known = trace.ties.find((tie) => tie.id === id)
  if (known) return known
  if (trace.ties.length >= MOST_TIES) {
    const strength = ({ weight, count }: Tie) => Math.abs(weight) + count
    trace.ties = trace.ties.toSorted((a, b) => strength(b) - strength(a)).slice(0, MOST_TIES - 1)
  }
  const tie = { id, weight: 0, count: 0 }
  trace.ties.push(tie)
  return tie
}

/** Keeps only this share of what was learned about an agent. */
export function fade(memory: Memory, id: number, share: number): void {
  for (const trace of memory.traces.values()) {
    const tie = trace.ties.find((each) => each.id === id)
    if (!tie) continue
    tie.weight = rounded(tie.weight * share)
    tie.count = rounded(tie.count * share)
    if (tie.weight === 0 && tie.count === 0) trace.ties = trace.ties.filter((each) => each !== tie)
  }
  if (share >= 0.5) return
  memory.pairs = memory.pairs.filter(({ ids }) => !ids.includes(id))
  for (const precedent of memory.precedents) precedent.ids = precedent.ids.filter((other) => other !== id)
}

/** Forgets the rare and the old. A tenth goes at once, so that the sorting is seldom paid for. */
export function trim(memory: Memory): void {
  const { traces, learners } = memory
  if (traces.size > MOST_TRACES) {
    const worth = [...traces].map(([key, { seen, last }]) => ({
      key,
      of: last + LESSONS_PER_DOUBLING * Math.log2(seen),
    }))
    worth.sort((a, b) => a.of - b.of)
    for (const { key } of worth.slice(0, traces.size - MOST_TRACES * 0.9)) traces.delete(key)
  }
  if (learners.size > MOST_LEARNERS) {
    for (const { id } of [...learners.values()].sort((a, b) => b.last - a.last).slice(MOST_LEARNERS)) {
      fade(memory, id, 0)
      learners.delete(id)
    }
  }
  memory.pairs.splice(MOST_PAIRS)
  memory.precedents.splice(MOST_PRECEDENTS)
}

type StoredTrace = [key: string, seen: number, last: number, word: string, ...ties: [number, number, number][]]
type Stored = Omit<Memory, "traces" | "learners"> & {
  format: number
  learners: Learner[]
  traces: StoredTrace[]
  /** The `rooms` of the traces that have any. */
  privateTraces?: [key: string, rooms: number[]][]
}

export function serializeMemory({ traces, learners, lessons, hitRate, pairs, precedents }: Memory): string {
  const stored: Stored = {
    format: FORMAT,
    lessons,
    hitRate,
    learners: [...learners.values()],
    pairs,
    precedents,
    traces: [],
  }
  for (const [key, { seen, last, word, ties }] of traces) {
    stored.traces.push([key, seen, last, word, ...ties.map((t): [number, number, number] => [t.id, t.weight, t.count])])
  }
  stored.privateTraces = [...traces].flatMap(([key, { rooms }]): [string, number[]][] => (rooms ? [[key, rooms]] : []))
  return JSON.stringify(stored)
}

export function parseMemory(text: string): Memory {
  const { lessons, hitRate, learners, pairs, precedents = [], traces, privateTraces = [] } = storedIn(text)
  const memory = { ...emptyMemory(), lessons, hitRate, pairs, precedents }
  for (const learner of learners) memory.learners.set(learner.id, learner)
  for (const [key, seen, last, word, ...ties] of traces) {
    memory.traces.set(key, { seen, last, word, ties: ties.map(([id, weight, count]) => ({ id, weight, count })) })
  }
  for (const [key, rooms] of privateTraces) Object.assign(memory.traces.get(key) ?? {}, { rooms })
  return memory
}

function storedIn(text: string): Stored {
  const damaged = () => new EarshotError("database_damaged", "the router's stored digest can't be read.")
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    throw damaged()
  }
  if (!isRecord(value) || typeof value.format !== "number") throw damaged()
  if (value.format > FORMAT) {
    throw new EarshotError("database_newer", "a newer earshot wrote the router's digest.", "Upgrade earshot.")
  }
  const hasLists = [value.learners, value.pairs, value.traces].every(Array.isArray)
  if (!hasLists || typeof value.lessons !== "number" || typeof value.hitRate !== "number") throw damaged()
  return value as Stored
}
