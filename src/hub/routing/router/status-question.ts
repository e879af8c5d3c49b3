// Recognizes "how is the team doing?". The hub answers a match itself and wakes nobody, so the patterns are strict:
// a false positive would keep a real question from the agents.

const MAX_LENGTH = 120

const TEAM = "(?:the team|my team|our team|the agents|my agents|everyone|everybody|you all|all of you|yall|you guys)"
const LEAD_IN = "(?:(?:hey|hi|hello|ok|okay|so|morning|good morning|team|all|everyone|earshot|please|quick) )*"
const TAIL = "(?: (?:today|now|right now|so far|at the moment|this morning|please|team|all|everyone))*"
const STATUS = "(?:(?:the|a|our) )?(?:(?:team|teams|current|overall|quick) )*status(?: (?:update|report|check))?"

const QUESTIONS = [
  `(?:hows|how is|how are) ${TEAM}(?: (?:doing|going|feeling|getting on|getting along|holding up|coming along))?`,
  "how are we (?:all )?(?:doing|getting on|holding up)",
  "(?:how are things|hows everything|how is everything)(?: going)?",
  `(?:hows it|how is it|how are things) going with ${TEAM}`,
  `(?:whats|what is|what are) ${TEAM} (?:doing|working on|up to)`,
  `(?:(?:whats|what is|give me|show me|show|(?:can|could) (?:i|we) (?:get|have)) )?${STATUS}(?: (?:of|on|for) ${TEAM})?`,
  "(?:whos|who is) (?:doing|working on) what",
  `is ${TEAM} (?:ok|okay|alright|all right|doing ok|doing okay)`,
]
const STATUS_QUESTION = new RegExp(`^${LEAD_IN}(?:${QUESTIONS.join("|")})${TAIL}$`)

export function isStatusQuestion(text: string): boolean {
  if (text.length > MAX_LENGTH) return false
  const words = text.toLowerCase().replace(/['’]/g, "")
  return STATUS_QUESTION.test(words.replace(/[^\p{L}\p{N}]+/gu, " ").trim())
}
