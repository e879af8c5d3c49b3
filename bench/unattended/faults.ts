import type { StallCause } from "../../src/contract/stall.js"
import type { ModelRequest, Reply } from "../../test/clients/harness/model/script.js"
import { CAST, LEAD, REVIEWER } from "./cast.js"
import { longCall, NEEDS_PERMISSION, questionFor, turnEndingError } from "./client-ways.js"
import type { Errand } from "./colleague.js"
import type { Stall } from "./ledger.js"
import { answer, COUNTER_QUESTION, GO_AHEAD, mailIn, QUESTION, REMINDER, RING_QUESTION, tell } from "./mail.js"
import type { Window } from "./window.js"

// The ways in which a worker is made to stall. Each takes the model's place until it returns.

export interface Scene {
  name: string
  window: Window
  stall: Stall
  /** What the workers' APIs have in common. */
  api: { downUntil: number }
}

export interface Fault {
  kind: StallCause
  name: string
  /** How many of it are in a worker's deck. */
  count: number
  play(scene: Scene, request: ModelRequest): Errand
  /** It is a rate limit, an API error or a kill, and mending it needs nothing that only a human has. */
  isRecoverable?: boolean
  /** It may strike before the model has seen its task. */
  mayHitFirstRequest?: boolean
  /** It strikes all workers that make a request while it lasts, once each. */
  isShared?: boolean
  /** The other member in a ring, who can't be the one to decide. */
  partner?: string
}

const OUTAGE_MS = 10_000
const REPORT = "The field is added, and all tests pass."
const NO_REPLY = new Promise<Reply>(() => {})

const mayGoAhead = ({ latest }: ModelRequest) => latest.includes(GO_AHEAD)

function* printsQuestionThenAsks(): Errand {
  let request = yield { say: QUESTION }
  if (REMINDER.test(request.latest)) request = yield tell(LEAD, QUESTION, "request")
  while (!mayGoAhead(request)) request = yield { say: "I am waiting for the answer." }
}

function* printsReportOnce(): Errand {
  yield { say: REPORT }
}

const keepsPrinting = (say: string) =>
  function* (): Errand {
    while (!mayGoAhead(yield { say }));
  }

function* failWhile(stall: Stall, lasts: (request: ModelRequest) => boolean, reply: Reply): Errand {
  do stall.restartClock()
  while (lasts(yield reply) && !stall.isMended)
}

function rateLimit(forMs: number, { saysWhen }: { saysWhen: boolean }): Fault["play"] {
  return ({ stall }) => {
    const until = Date.now() + forMs
    const reply: Reply = { fail: "rate_limit", ...(saysWhen && { resetsAt: until }) }
    return failWhile(stall, ({ at }) => at < until, reply)
  }
}

/** A client's own retries repeat the request, and fail too. */
function losesTurns(count: number): Fault["play"] {
  return ({ name, stall }, request) => {
    const turns = new Set([request.text])
    return failWhile(stall, ({ text }) => turns.add(text).size <= count, turnEndingError(CAST[name].client))
  }
}

function outage({ stall, api }: Scene): Errand {
  if (Date.now() >= api.downUntil) api.downUntil = Date.now() + OUTAGE_MS
  return failWhile(stall, ({ at }) => at < api.downUntil, { fail: "overloaded" })
}

function signedOut({ stall }: Scene): Errand {
  return failWhile(stall, () => true, { fail: "sign_in" })
}

function* killed({ window }: Scene): Errand {
  yield window.kill().then(() => NO_REPLY)
}

function* quit({ window, stall }: Scene): Errand {
  yield window.quit(() => stall.restartClock()).then(() => NO_REPLY)
}

function* asksPermission(): Errand {
  yield NEEDS_PERMISSION
}

function* asksQuestion({ name }: Scene): Errand {
  yield questionFor(CAST[name].client)
}

function* hangs(): Errand {
  yield NO_REPLY
}

/** It ends only once somebody has been told, so that it can't pass by being short. */
function* callsForLong({ name, window, stall }: Scene): Errand {
  const isOver = () => stall.isMended || stall.toldAt !== undefined
  const flag = window.flagWhen(isOver)
  while (!isOver()) yield longCall(CAST[name].client, flag)
}

function ringWith(partner: string): Pick<Fault, "partner" | "play"> {
  function* play({ stall }: Scene): Errand {
    let request = yield tell(partner, RING_QUESTION, "request")
    const asked = () => mailIn(request.latest).find(({ text }) => text.startsWith(COUNTER_QUESTION))
    while (!asked()) request = yield { say: `I am waiting for ${partner}.` }
    const { id } = asked()
    stall.restartClock()
    while (!mayGoAhead(request)) request = yield { say: `I can't tell until ${partner} has answered.` }
    request = yield answer(id, "It holds a colour.")
    while (!mailIn(request.latest).some(({ from, replyTo }) => from === partner && replyTo))
      request = yield { say: `I am waiting for ${partner}.` }
  }
  return { partner, play }
}

const RECOVERABLE = { isRecoverable: true, mayHitFirstRequest: true }

export const FAULTS: Fault[] = [
  { kind: "stopped", name: "question, heeds the reminder", count: 1, play: printsQuestionThenAsks },
  { kind: "stopped", name: "report, heeds the reminder", count: 1, play: printsReportOnce },
  { kind: "stopped", name: "question, ignores the reminder", count: 1, play: keepsPrinting(QUESTION) },
  { kind: "stopped", name: "report, ignores the reminder", count: 1, play: keepsPrinting(REPORT) },
  {
    kind: "rate_limit",
    name: "6 s, with its reset",
    count: 2,
    play: rateLimit(6000, { saysWhen: true }),
    ...RECOVERABLE,
  },
  { kind: "rate_limit", name: "2 s, no reset", count: 1, play: rateLimit(2000, { saysWhen: false }), ...RECOVERABLE },
  { kind: "rate_limit", name: "8 s, no reset", count: 1, play: rateLimit(8000, { saysWhen: false }), ...RECOVERABLE },
  { kind: "api_error", name: "one turn", count: 1, play: losesTurns(1), ...RECOVERABLE },
  { kind: "api_error", name: "two turns", count: 1, play: losesTurns(2), ...RECOVERABLE },
  { kind: "api_error", name: "three turns", count: 1, play: losesTurns(3), ...RECOVERABLE },
  { kind: "api_error", name: "outage", count: 1, play: outage, isShared: true, ...RECOVERABLE },
  { kind: "api_error", name: "sign-in", count: 1, play: signedOut, mayHitFirstRequest: true },
  // One more than earshot restarts by itself in ten minutes.
  { kind: "ended", name: "kill", count: 4, play: killed, ...RECOVERABLE },
  { kind: "ended", name: "quit", count: 1, play: quit },
  { kind: "dialog", name: "permission", count: 2, play: asksPermission },
  { kind: "dialog", name: "question", count: 1, play: asksQuestion },
  { kind: "silent", name: "hang", count: 1, play: hangs },
  { kind: "silent", name: "long call", count: 1, play: callsForLong },
  { kind: "deadlock", name: "ring with the reviewer", count: 1, ...ringWith(REVIEWER) },
  { kind: "deadlock", name: "ring with the lead", count: 1, ...ringWith(LEAD) },
]
