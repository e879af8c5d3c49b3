import { expect, test } from "vitest"
import { isBareAcknowledgement } from "./acknowledgements.js"

const isBare = (text, couldAnswer = false) => isBareAcknowledgement(text, { couldAnswer, names: ["ralph", "tess"] })

test.for([
  "Got it, starting now, thanks!",
  "ACK",
  "Understood, Ralph. I’ll take a look right away. I'll keep you posted.",
  "Hi tess, thanks for the detailed review — much appreciated! 🙏",
  "**Noted.** Will do.",
  "You're welcome! Let me know if you need anything else.",
  "No problem.",
  "Perfect, thank you. Standing by for further instructions.",
  "Thanks everyone, great session. Everything went well. Signing off.",
])("%j is a bare acknowledgement", (text) => {
  expect(isBare(text)).toBe(true)
})

test.for([
  "Yes",
  "No",
  "Done",
  "LGTM",
  "OK",
  "Sounds good",
  "👍",
  "",
  "Thanks, done.",
  "Thanks Approved",
  "Got it?",
  "Thanks, but the build is red.",
  "Thanks! Go ahead.",
  "Got it. The migration drops the users table.",
  "Got it. The migration is complete. Standing by.",
  "Thanks. Staging is green. Let me know if you need anything else.",
  "Noted. The backup failed. Shutting down.",
  "On it, after lunch.",
  "Understood, starting on the billing service instead.",
  "Thanks for the review of src/a.ts",
])("%j wakes", (text) => {
  expect(isBare(text)).toBe(false)
})

test.for(["OK, thanks", "Great work", "No problem", "Ready when you are", "Ready to shut down."])(
  "%j is an answer if something was asked",
  (text) => {
    expect([isBare(text, false), isBare(text, true)]).toEqual([true, false])
  },
)

// A pattern that backtracked exponentially would never get to the end of these.
test.for(["thanks ", "thanks and ", " ", "- ", ".", "ing", "a "])(
  "a long run of %j is judged like any other text",
  (run) => {
    for (const start of ["", "thanks for ", "happy to answer any "])
      expect(isBare(`${start}${run.repeat(370 / run.length)}#`)).toBe(false)
  },
)
