import { emptyDigest, learn } from "../../src/hub/routing/router/digest.js"
import { route } from "../../src/hub/routing/router/route.js"

export const HUMAN = 0
export const [TESS, DANA, FINN, SAM] = [1, 2, 3, 4]

export function agent(id, name, more = {}) {
  return { id, name, role: null, description: null, skills: [], subjects: [], isOffline: false, standIn: null, ...more }
}

/** Four agents with nothing but a role. `changes` overrides their fields, by agent name. */
export function team(changes = {}) {
  const roles = { tess: "tester", dana: "database", finn: "frontend", sam: "security" }
  return Object.entries(roles).map(([name, role], at) => agent(at + 1, name, { role, ...changes[name] }))
}

export function decide(text, { candidates = team(), conversation = [], digest = emptyDigest() } = {}) {
  return route({ author: HUMAN, text, candidates, conversation }, digest)
}

export function teach(digest, right, texts, { source = "answer", wrong = [], members = team() } = {}) {
  for (const text of [texts].flat()) learn(digest, { text, right: [right].flat(), wrong, source }, members)
  return digest
}
