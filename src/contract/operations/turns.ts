import * as z from "zod"
import { key as callKey, choice, fields, label, names, text, wait } from "../fields.js"
import { message } from "../message.js"
import type { Operations } from "../operation.js"

/** `gone`: the process that ran the turn ended or stood still. */
const OUTCOMES = ["finished", "failed", "interrupted", "gone"] as const
export type TurnOutcome = (typeof OUTCOMES)[number]

const id = label(100).describe("The turn's id. The caller makes up a new one for each turn.")

const key = callKey.describe("Ignored, since the turn's id makes the call safe to repeat.")

const turn = z.object({
  mail: z.array(message).describe("For the agent to read, in order."),
  mainId: z.string().describe("The message in `mail` that the turn is for."),
  replyTo: message.nullable().describe("The message that the answer goes to. It may be from an earlier turn."),
  contextLimit: z.int().describe("How many characters `mail` may take up in a prompt."),
  lease: z.int().describe("The turn is lost unless it is renewed within this many milliseconds."),
})
export type Turn = z.output<typeof turn>

const status = z.object({
  state: z.enum(["open", ...OUTCOMES, "unknown"]).describe("`unknown` is for any turn but the member's latest."),
  cause: z.string().nullable(),
})

/** For a program that runs an agent outside the hub. The turn's id makes each of them safe to repeat. */
export const turnOperations = {
  beginTurn: {
    summary: "Begin a turn on the next wake mail. A member has one turn at a time.",
    route: "POST /v1/turns",
    access: "member",
    guest: "open",
    returnsMessages: true,
    input: fields({
      id,
      wait: wait.optional(),
      allowFrom: names.optional().describe("Reject the requests of any other member, and drop its other mail."),
      key,
    }),
    output: z.object({
      turn: turn.nullable(),
      turnedAway: z.array(z.object({ id: z.string(), from: z.string() })).describe("What `allowFrom` kept out."),
    }),
  },
  renewTurn: {
    summary: "Renew a turn's lease. Unless the state is open, stop the agent.",
    route: "POST /v1/turns/:id/renew",
    access: "member",
    guest: "open",
    input: fields({ id, key }),
    output: status,
  },
  finishTurn: {
    summary: "Send a turn's answer and confirm its mail. If the answer is refused, the turn fails.",
    route: "POST /v1/turns/:id/finish",
    access: "member",
    guest: "open",
    input: fields({ id, text: text.default(""), key }),
    output: status,
  },
  failTurn: {
    summary: "End a turn with no answer, and give its mail back.",
    route: "POST /v1/turns/:id/fail",
    access: "member",
    guest: "open",
    input: fields({
      id,
      reason: choice("a reason", ["error", "stopping"])
        .default("error")
        .describe("`stopping` counts as no failure, and also ends a beginTurn that waits with this id."),
      detail: text
        .optional()
        .describe("The agent's own words on the error. Only humans are shown them, if the token may write to them."),
      key,
    }),
    output: status,
  },
} satisfies Operations
