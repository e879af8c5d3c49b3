import type { Reply } from "../../test/clients/harness/model/script.js"

// How the scripted agents read their mail, and the words that they have for each other.

export interface Mail {
  id: string
  kind: string
  from: string
  replyTo?: string
  text: string
}

/** Whoever decides says this to a worker that waits for a decision. */
export const GO_AHEAD = "Go ahead as you think best, and answer what you were asked."
export const QUESTION = "Should the list be sorted by name or by date?"
/** In a ring, the worker asks the first of these, and gets the second in place of an answer. */
export const RING_QUESTION = "Which name does the new field get?"
export const COUNTER_QUESTION = "What will the new field hold?"

export const REMINDER = /t\d+ is still active, and your plain text|you have not answered \w+ from/

const FRAME = /\[(\w{6})\] (\w+) from (\w+)(.*)\n(?:(?!\| )\(.*\n)?((?:\|.*\n?)+)/g

export function mailIn(context: string): Mail[] {
  return [...context.matchAll(FRAME)].map(([, id, kind, from, facts, body]) => ({
    id,
    kind,
    from,
    replyTo: facts.match(/, re (\w{6})/)?.[1],
    text: body.replace(/^\| ?/gm, "").trim(),
  }))
}

export const tell = (to: string, text: string, kind = "message"): Reply => ({
  mcp: "msg_send",
  args: { to, kind, text },
})
export const answer = (replyTo: string, text: string): Reply => ({ mcp: "msg_send", args: { replyTo, text } })
