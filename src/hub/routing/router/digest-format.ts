// A digest as stored JSON. Features are tuples, because their field names would double the size.
import { EarshotError } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import type { AgentStats, Digest, FeatureStats } from "./digest-state.js"

const FORMAT = 1

type StoredWeight = readonly [id: number, weight: number, count: number]

interface StoredDigest extends Pick<Digest, "lessons" | "hitRate" | "pairs" | "precedents"> {
  format: number
  learners: AgentStats[]
  traces: [key: string, seen: number, last: number, word: string, ...weights: StoredWeight[]][]
  /** The `rooms` of the features that have any. */
  privateTraces?: [key: string, rooms: number[]][]
}

export function serializeDigest({ features, agents, lessons, hitRate, pairs, precedents }: Digest): string {
  return JSON.stringify({
    format: FORMAT,
    lessons,
    hitRate,
    learners: [...agents.values()],
    pairs,
    precedents,
    traces: [...features].map(([key, { seen, last, word, weights }]) => {
      return [key, seen, last, word, ...weights.map(({ id, weight, count }) => [id, weight, count] as const)]
    }),
    privateTraces: [...features].flatMap(([key, { rooms }]) => (rooms ? [[key, rooms]] : [])),
  } satisfies StoredDigest)
}

export function parseDigest(text: string): Digest {
  const { lessons, hitRate, learners, pairs, precedents = [], traces, privateTraces } = validate(text)
  const roomsByKey = new Map(privateTraces)
  const features = new Map<string, FeatureStats>()
  for (const [key, seen, last, word, ...stored] of traces) {
    const weights = stored.map(([id, weight, count]) => ({ id, weight, count }))
    features.set(key, { seen, last, word, weights, rooms: roomsByKey.get(key) })
  }
  return { lessons, hitRate, features, agents: new Map(learners.map((agent) => [agent.id, agent])), pairs, precedents }
}

function validate(text: string): StoredDigest {
  const damaged = () => new EarshotError("database_damaged", "the router's stored digest can't be read.")
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    throw damaged()
  }
  if (!isRecord(value) || typeof value.format !== "number") throw damaged()
  if (value.format > FORMAT)
    throw new EarshotError("database_newer", "a newer earshot wrote the router's digest.", "Upgrade earshot.")
  const hasLists = [value.learners, value.pairs, value.traces].every(Array.isArray)
  if (!hasLists || typeof value.lessons !== "number" || typeof value.hitRate !== "number") throw damaged()
  return value as unknown as StoredDigest
}
