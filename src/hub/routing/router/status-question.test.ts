import { expect, test } from "vitest"
import { isStatusQuestion } from "./status-question.js"

test.for([
  "how is the team doing?",
  "How’s everyone?",
  "status?",
  "Team status, please",
  "Hey, how are you all doing today?",
  "What's the status of the team?",
  "what is everyone working on",
  "Who's doing what?",
])("%j is a status question", (text) => {
  expect(isStatusQuestion(text)).toBe(true)
})

test.for([
  "what's the status of the migration?",
  "How is the team page doing?",
  "how is the team doing on the release?",
  "Tess, status?",
  "git status",
  "status 500",
  "How is the team doing? Also, fix the build.",
  "how are you?",
  "",
])("%j is not a status question", (text) => {
  expect(isStatusQuestion(text)).toBe(false)
})
