// What the router is given, and what it answers. It knows members by id, and nothing of the store or the clock.

export interface Profile {
  id: number
  name: string
  role: string | null
  description: string | null
  skills: readonly string[]
  subjects: readonly string[]
}

export interface Candidate extends Profile {
  isOffline: boolean
  /** While it rests: the buffer that takes its work. */
  standIn: number | null
}

/** An earlier post in the room. */
export interface Line {
  from: number
  /** Whom it turned out to be for: those it named or replied to, else its responders. */
  to: readonly number[]
  text: string
  /** Milliseconds before the post being routed. Null where a log has no times. */
  age: number | null
}

export interface Question {
  author: number
  text: string
  /** The room's agents, without the author. Never empty. */
  candidates: readonly Candidate[]
  /** The room's latest posts, oldest first. */
  conversation: readonly Line[]
}

/** One candidate's case. */
export interface Standing {
  id: number
  /** From 0 to 1: how sure the router is that this one can answer. Several may be high. */
  score: number
  /** Short phrases for a person, the weightiest first. */
  evidence: string[]
  /** The words of the post that speak for it. Two scopes with little in common are different aspects. */
  scope: string[]
}

export interface Decision {
  mode: "solo" | "parallel" | "synthesis"
  /** At least one. In a synthesis, the one that drafts and then the one that builds on the draft. */
  responders: number[]
  confidence: number
  basis: "name" | "conversation" | "topic" | "guess"
  /** One line for a person, and for the responder. */
  reason: string
  /** Every candidate, the best first. */
  standings: Standing[]
  /** Those that come close to the best, the best included, if there is more than one. They may negotiate. */
  contenders: number[]
}

/** Who turned out to be right for a post. */
export interface Lesson {
  text: string
  right: readonly number[]
  /** Those that were chosen and gave it up, or were overridden. */
  wrong: readonly number[]
  source: "answer" | "claim" | "override"
  /** The post's room, unless that is one that everyone is in. */
  room?: number
}
