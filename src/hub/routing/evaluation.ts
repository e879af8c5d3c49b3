// Replays a chat log through the hub's router, which predicts each labelled line before it learns the answer.
import { EarshotError } from "../../core/errors.js"
import { type LoggedRoom, parseChatLog } from "./chat-log.js"
import { findAddressees } from "./router/addressing.js"
import { CONVERSATION_LENGTH } from "./router/conversation.js"
import { emptyDigest, learn } from "./router/digest.js"
import { route } from "./router/route.js"
import type { EarlierPost } from "./router/types.js"

export interface Evaluation {
  /** How many lines are labelled. */
  rows: number
  /** From 0 to 1: the accuracy on all labelled lines, on their last half, and on the first hundred. */
  accuracy: number
  lastHalf: number
  first100: number
  /** The first responder's name, for each labelled line. */
  predictions: string[]
}

interface Prediction {
  name: string
  isRight: boolean
}

export function evaluate(text: string, source: string): Evaluation {
  const results = parseChatLog(text, source).flatMap(replay)
  if (results.length === 0) {
    const hint = 'Add "answerer" to the messages whose answerer you know.'
    throw new EarshotError("invalid_input", `${source} has no labelled message, so there is nothing to measure.`, hint)
  }
  const accuracyOf = (part: readonly Prediction[]) => part.filter(({ isRight }) => isRight).length / part.length
  return {
    rows: results.length,
    accuracy: accuracyOf(results),
    lastHalf: accuracyOf(results.slice(Math.floor(results.length / 2))),
    first100: accuracyOf(results.slice(0, 100)),
    predictions: results.map(({ name }) => name),
  }
}

function replay({ agents, messages }: LoggedRoom): Prediction[] {
  const digest = emptyDigest()
  const everyone = agents.map((agent) => ({ ...agent, isOffline: false, standIn: null }))
  const conversation: EarlierPost[] = []
  const predictions: Prediction[] = []
  for (const { from, text, answerer } of messages) {
    const candidates = everyone.filter(({ id }) => id !== from)
    if (answerer === null) {
      const { ids, isEveryone } = findAddressees(text, candidates)
      conversation.push({ from, to: isEveryone ? [] : ids, text, age: null })
    } else {
      const [first] = route({ author: from, text, candidates, conversation }, digest).responders
      predictions.push({ name: agents.find(({ id }) => id === first)?.name ?? "", isRight: first === answerer })
      learn(digest, { text, right: [answerer], wrong: [], source: "answer" }, agents)
      conversation.push({ from, to: [answerer], text, age: null })
    }
    if (conversation.length > CONVERSATION_LENGTH) conversation.shift()
  }
  return predictions
}
