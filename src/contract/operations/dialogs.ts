import * as z from "zod"
import { dialogAnswer, dialogRequest, openDialog } from "../dialog.js"
import { RELEASE_REASONS } from "../events/dialogs.js"
import { choice, fields, id, key, wait } from "../fields.js"
import type { Operations } from "../operation.js"
import { sessionRef } from "../session.js"
import { path } from "../signal.js"

const processId = z.object({ pid: z.int(), birth: z.string() })
const words = z.string().max(10_000)

export const dialogOperations = {
  dialog: {
    summary: "All that a coding client's open dialog asks. Its id is that of its item on the needs-you list.",
    route: "GET /v1/dialogs/:id",
    access: "human",
    page: true,
    input: fields({ id }),
    output: openDialog,
  },
  answerDialog: {
    summary: "Allow once or deny what a coding client asks permission for, or answer its questions.",
    route: "POST /v1/dialogs/:id/answer",
    access: "human",
    page: true,
    input: fields({
      id,
      decision: choice("a decision", ["allow", "deny", "answer"]),
      reason: words.optional().describe("With `deny`: what the agent is told."),
      answers: z
        .array(z.array(words).max(100))
        .max(100)
        .optional()
        .describe("With `answer`: for each question, the labels of the chosen options, or other words."),
      key,
    }),
    output: z.object({ id: z.string(), member: z.string(), decision: z.enum(["allow", "deny", "answer"]) }),
  },
  holdDialog: {
    summary: "Offer a dialog to the humans, for as long as the process `hook` runs. Null if they may not answer it.",
    route: "POST /v1/clients/dialogs",
    access: "local",
    input: fields({ session: sessionRef, hook: processId, folder: path, request: dialogRequest, key }),
    output: z.object({ held: z.object({ id: z.string(), window: processId.nullable() }).nullable() }),
  },
  awaitDialog: {
    summary: "Wait for a human's answer to a held dialog. Null means that there is none to wait for.",
    route: "POST /v1/clients/dialogs/answer",
    access: "local",
    input: fields({ id, wait: wait.optional(), key }),
    output: z.object({ answer: dialogAnswer.nullable() }),
  },
  releaseDialog: {
    summary: "Stop holding a dialog.",
    route: "POST /v1/clients/dialogs/release",
    access: "local",
    input: fields({ id, why: z.enum(RELEASE_REASONS), key }),
    output: z.object({}),
  },
} satisfies Operations
