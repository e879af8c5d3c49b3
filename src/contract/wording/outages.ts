import { listed } from "../../core/text.js"
import type { Stall, StallCause } from "../stall.js"
import { describeStall } from "./stall.js"

// Stalls with one cause are described together, so that five workers behind one failing API read as one outage.

export interface MaybeStalled {
  name: string
  paused: boolean
  stall: Stall | null
}

type Stalled = MaybeStalled & { stall: Stall }

export interface Outage {
  members: string[]
  /** Whole sentences, without the command. */
  text: string
  command: string
  since: string
}

const MAX_COMMANDS = 5
const MAX_LAST_WORDS = 5

/** The details of these causes differ only in the work that they name. A deadlock's detail says all by itself. */
const HEADLINES: Partial<Record<StallCause, (names: string) => string>> = {
  stopped: (names) => `${names} have stopped with work unfinished.`,
  rate_limit: (names) => `${names} are at their rate limit.`,
  api_error: (names) => `API errors have stopped ${names}.`,
  ended: (names) => `${names} have ended with work unfinished.`,
  silent: (names) => `${names} have shown no sign of life.`,
}

/** Takes the whole team. With `hasQuotes`, a few agents that have stopped are each described with their last words. */
export function findOutages(team: readonly MaybeStalled[], now: number, { hasQuotes = false } = {}): Outage[] {
  const hasLastWords = hasQuotes && team.filter(({ stall }) => stall?.cause === "stopped").length <= MAX_LAST_WORDS
  const groups = new Map<string, Stalled[]>()
  for (const member of team.filter((one): one is Stalled => one.stall !== null)) {
    const key = groupKey(member, hasLastWords)
    groups.set(key, [...(groups.get(key) ?? []), member])
  }
  const isAnyPaused = team.some(({ paused }) => paused)
  return [...groups.values()].map((group) => ({
    members: group.map(({ name }) => name),
    text: describeGroup(group, now),
    command: commandFor(group, isAnyPaused),
    since: group.map(({ stall }) => stall.since).sort()[0] as string,
  }))
}

function groupKey({ name, stall: { cause, detail } }: Stalled, hasLastWords: boolean): string {
  // Each member of a ring lists the same links, starting with its own.
  if (cause === "deadlock") return String(detail?.split(/[ ,]+/).sort())
  return cause === "dialog" || (cause === "stopped" && hasLastWords) ? `${cause} ${name}` : cause
}

function describeGroup(group: readonly Stalled[], now: number): string {
  const [{ name, stall }] = group as [Stalled]
  const first = describeStall(name, stall, now)
  const headline = group.length > 1 && HEADLINES[stall.cause]?.(listed(group.map((one) => one.name)))
  if (!headline) return first
  return stall.cause === "api_error" || stall.cause === "rate_limit" ? `${headline} For example, ${first}` : headline
}

function commandFor(group: readonly Stalled[], isAnyPaused: boolean): string {
  const commands = group.map(({ stall }) => stall.command)
  const areAll = (verb: string) => group.length > 1 && commands.every((one) => one.startsWith(`earshot ${verb} `))
  // With no name, `resume` would also end pauses that somebody meant to keep.
  if (areAll("resume") && !isAnyPaused) return "earshot resume"
  return areAll("resume") || areAll("restart") ? commands.slice(0, MAX_COMMANDS).join("; ") : (commands[0] as string)
}
