import * as z from "zod"
import { EarshotError } from "../../core/errors.js"
import { CLIENT_NAMES } from "../client-names.js"
import { fields, key, names, wait } from "../fields.js"
import type { Operations } from "../operation.js"

export function localStartupError(): EarshotError {
  const message = "a token may not start or stop the team, since that runs programs on the hub's machine."
  return new EarshotError("forbidden", message, "Run earshot up or earshot down there.")
}

const startedMember = z.object({
  name: z.string(),
  role: z.string().nullable(),
  client: z.enum(CLIENT_NAMES).nullable().describe("Null for a command."),
  state: z
    .enum(["ready", "running", "waiting", "starting", "failed", "retired"])
    .describe("Ready means that mail wakes it, and running that mail doesn't. Waiting is at a question for a person."),
  detail: z.string().nullable().describe("Why it isn't ready. It follows the member's name."),
  wasStarted: z.boolean().describe("False if this call has found it running, or could not start it."),
  resumed: z.boolean().describe("This call has started it in its earlier conversation."),
  tmuxSession: z.string().nullable(),
  notes: z.array(z.string()),
})

export type StartedMember = z.output<typeof startedMember>

const stoppedMember = z.object({
  name: z.string(),
  state: z.enum(["down", "offline", "running"]).describe("Offline if it wasn't running, and running if it is left so."),
  wasStopped: z.boolean().describe("This call has ended its program."),
  detail: z.string().nullable().describe("It follows the member's name."),
})

export type StoppedMember = z.output<typeof stoppedMember>

export const startupOperations = {
  up: {
    summary: "Start the members that have `run: { client }`, and those that `down` or a reboot stopped. No token may.",
    route: "POST /v1/up",
    access: "human",
    input: fields({
      names: names.default([]).describe("Members or groups. By default all."),
      env: z.record(z.string(), z.string()).optional().describe("The programs' variables. By default the hub's."),
      wait: wait.optional().describe("How long to wait for them to be ready. Each gets a minute at most."),
      key,
    }),
    output: z.object({ members: z.array(startedMember) }),
  },
  upProgress: {
    summary: "What is being done for each member that `up` is starting.",
    route: "GET /v1/up",
    access: "local",
    input: fields({}),
    output: z.object({ members: z.array(z.object({ name: z.string(), step: z.string() })) }),
  },
  down: {
    summary: "Stop the agents that earshot has started in tmux, until `up`. No token may.",
    route: "POST /v1/down",
    access: "human",
    input: fields({ names: names.default([]).describe("Members or groups. By default all."), key }),
    output: z.object({ members: z.array(stoppedMember) }),
  },
} satisfies Operations
