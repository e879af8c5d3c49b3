import { expect, test } from "vitest"
import { asksHowTheTeamIs } from "./status-question.js"

test.for([
  "how is the team doing?",
  "How’s everyone?",
  "status?",
  "Team status, please",
  "Hey, how are you all doing today?",
  "What's the status of the team?",
  "what is everyone working on",
  "Who's doing what?",
])("%j asks how the team is", (text) => {
  expect(asksHowTheTeamIs(text)).toBe(true)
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
])("%j is for an agent", (text) => {
  expect(asksHowTheTeamIs(text)).toBe(false)
})
