import * as z from "zod"
import { fields, key, label, wait } from "../fields.js"
import type { Operations } from "../operation.js"
import { clientName, sessionRef } from "../session.js"
import { hookResult, path, signal } from "../signal.js"
import { remoteClientOperations } from "./remote-sessions.js"

export const clientOperations = {
  ...remoteClientOperations,
  hook: {
    summary: "Tell the hub what a client did, and get what its model should see.",
    route: "POST /v1/clients/hook",
    access: "local",
    input: fields({ signal, root: path, reader: label(100), key }),
    output: hookResult,
  },
  listen: {
    summary: "Wait for the text to wake a session with. Null means that this listener is not needed.",
    route: "POST /v1/clients/listen",
    access: "local",
    input: fields({ session: sessionRef, isFallback: z.boolean(), wait: wait.optional(), key }),
    output: z.object({ pointer: z.string().nullable() }),
  },
  seat: {
    summary: "Make the members for a client's first window in each of these worktrees. None disconnects it.",
    route: "POST /v1/clients/seats",
    access: "local",
    input: fields({ client: clientName, root: path, worktrees: z.array(path), key }),
    output: z.object({ members: z.array(z.string()) }),
  },
} satisfies Operations
