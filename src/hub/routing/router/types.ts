// The router's input and output. The router knows members by id only, and never touches the store or the clock.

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
  /** The buffer that takes this agent's work while the agent is away. */
  standIn: number | null
  /** It follows "is". By default the agent is resting. */
  whyAway?: string | null
}

export interface EarlierPost {
  from: number
  /** The members that the post named or replied to, or else its responders. */
  to: readonly number[]
  text: string
  /** Milliseconds before the post being routed. Null in a chat log, which has no times. */
  age: number | null
}

export interface RouteRequest {
  author: number
  text: string
  /** The room's agents, without the author. Never empty. */
  candidates: readonly Candidate[]
  /** The room's latest posts, oldest first, and at most `CONVERSATION_LENGTH`. */
  conversation: readonly EarlierPost[]
}

/** One candidate's entry in the ranking. */
export interface Standing {
  id: number
  /** From 0 to 1: how sure the router is that the candidate can answer. Several candidates may score high. */
  score: number
  /** Short phrases for a person, the strongest first. */
  evidence: string[]
  /** The keywords of the candidate's part of the post. Scopes that hardly overlap can be answered in parallel. */
  scope: string[]
}

export interface Assignment {
  mode: "solo" | "parallel" | "synthesis"
  /** In a synthesis: the drafter, then the agent that builds on the draft. */
  responders: readonly number[]
}

export interface Decision extends Assignment {
  confidence: number
  basis: "name" | "conversation" | "topic" | "guess"
  /** One line for a person, and for the responder. */
  reason: string
  /** Every candidate, the best first. */
  standings: Standing[]
  /** The best candidate and its close rivals, who may negotiate. Empty if there is no close rival. */
  contenders: number[]
}

/** A training example: who turned out to be right for a post. */
export interface Lesson {
  text: string
  right: readonly number[]
  /** Responders that deferred the post or were overridden. */
  wrong: readonly number[]
  source: "answer" | "claim" | "override"
  /** Set only for a post in a private room. */
  room?: number
}
