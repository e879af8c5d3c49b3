import { CAST, workersNamedIn } from "./cast.js"

// What the lead and the human make of a notice. They have only its words, and not what the harness did.

const SIGNS = {
  signIn: /sign-in or billing/,
  isBeingRetried: /The next try is in|keeps trying/,
  apiError: /API error|rate limit/,
  ended: /has ended|was quit/,
  dialog: /asks for permission|has a question for the human/,
  longCall: /in a long call/,
  hang: /no sign of life/,
  needsDecision: /has stopped|in a deadlock|is idle/,
}

export type Trouble = keyof typeof SIGNS

const NEXT_SUBJECT = new RegExp(`\\n|(?<=\\.) (?=(?:${Object.keys(CAST).join("|")}) )`)

export function troublesIn(notice: string): { worker: string; trouble: Trouble; sentence: string }[] {
  const sentences = notice.split(NEXT_SUBJECT).filter((line) => !line.startsWith(">"))
  const found = sentences.flatMap((sentence) => {
    const trouble = (Object.keys(SIGNS) as Trouble[]).find((name) => SIGNS[name].test(sentence))
    return trouble ? workersNamedIn(sentence).map((worker) => ({ worker, trouble, sentence })) : []
  })
  return [...new Map(found.map((one) => [one.worker, one])).values()]
}
