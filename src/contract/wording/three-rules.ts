/** The three rules, in the words that every agent is given. */
export const THE_THREE_RULES = [
  "Assignment Rule: assigning a task wakes its owner, so send no message about it.",
  "Reporting Rule: progress and results go on the task. Send no acknowledgements.",
  "Nudge Rule: you are nudged if a task waits for you. Being idle is no news.",
]
