import * as z from "zod"
import { EarshotError } from "../../core/errors.js"
import { fields, key, text, wait } from "../fields.js"
import { member } from "../member.js"
import type { Operations } from "../operation.js"

export function localRestartError(): EarshotError {
  const message = "a token may not restart an agent, since that runs programs on the hub's machine."
  return new EarshotError("forbidden", message, "Run earshot restart there, or ask the human.")
}

const resumption = z.object({
  /** The client has had no turn, so its first arguments still hold. */
  isFirstStart: z.boolean(),
  /** The client's id for the conversation to resume. Null starts a new one. */
  conversation: z.string().nullable(),
  /** A wake, if mail is waiting. */
  prompt: z.string().nullable(),
})

export type Resumption = z.output<typeof resumption>

export const launchOperations = {
  restart: {
    summary: "End an agent's client, and start it again in its conversation. For humans and leads. No token may.",
    route: "POST /v1/members/:name/restart",
    access: "member",
    guestRefusal: localRestartError,
    input: fields({
      name: text,
      env: z
        .record(z.string(), z.string())
        .optional()
        .describe("The variables to use if those of its first start are gone. By default the hub's."),
      wait: wait.optional().describe("How long to wait for its window to open."),
      key,
    }),
    output: z.object({
      ...member.shape,
      tmuxSession: z.string().nullable().describe("Where it runs, if earshot has started it in tmux."),
      notes: z.array(z.string()),
    }),
  },
  repeatStart: {
    summary: "Start a stalled agent's program again, exactly as earshot has started it before.",
    route: "POST /v1/page/repeat-start",
    access: "page",
    page: true,
    input: fields({ name: text, key }),
    output: z.object({}),
  },
  clientExited: {
    summary: "Tell the hub that the client of this `earshot run` has exited, and learn whether to start it again.",
    route: "POST /v1/clients/exited",
    access: "local",
    input: fields({ runner: z.int(), status: z.int(), wait: wait.optional(), key }),
    output: z.discriminatedUnion("next", [
      z.object({ next: z.literal("exit"), why: z.string().nullable() }),
      z.object({ next: z.literal("wait"), name: z.string() }),
      z.object({ next: z.literal("start"), name: z.string(), resumption }),
    ]),
  },
} satisfies Operations
