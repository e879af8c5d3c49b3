import * as z from "zod"
import { fields, key, label, wait } from "../fields.js"
import type { Operations } from "../operation.js"
import { clientName } from "../session.js"
import { hookResult, signal } from "../signal.js"

// What a client on another machine tells the hub. It has no field for a process, a variable or a path to open, so the
// hub can't act on one.

/** Tells a window from the others on its machine. The hub only compares it. */
const windowId = label(100)
const whyNoWake = label(200).nullable()
const share = z.number().min(0).max(1).optional()

const remoteSignal = z.object({
  ...signal.pick({ event: true, client: true, nativeId: true, isWake: true, endsDelegation: true, hasNoRoom: true })
    .shape,
  /** Where it may have come from, the likeliest first. */
  windows: z.array(z.object({ id: windowId, isHeadless: z.boolean(), isNamed: z.boolean(), whyNoWake })).max(100),
  /** With `beforeEdit`: from the top of the worktree. They are only matched against reservations. */
  files: z.array(z.string().max(4096)).max(1000).optional(),
  wasCompacted: z.boolean().optional(),
  usage: z.object({ context: share, headroom: share, headroomUntil: z.int().nullable().optional() }).optional(),
})

/** What the client itself shows just now. */
const sight = z.object({
  window: windowId,
  state: z.enum(["working", "idle", "waiting"]).optional(),
  nativeId: label(200).optional(),
  isOffLimits: z.boolean().optional(),
  whyNoWake,
  /** Why the last wake failed. */
  fault: label(200).optional(),
})

export type RemoteSignal = z.output<typeof remoteSignal>
export type WindowStatus = z.output<typeof sight>

export const remoteClientOperations = {
  remoteHook: {
    summary: "As `hook`, for a client on another machine, which speaks as its token's member.",
    route: "POST /v1/clients/remote/hook",
    access: "remote",
    guest: "hidesRefFolders",
    input: fields({ signal: remoteSignal, reader: label(100), key }),
    output: hookResult,
  },
  remoteListen: {
    summary: "As `listen`, for such a client.",
    route: "POST /v1/clients/remote/listen",
    access: "remote",
    guest: "open",
    input: fields({ window: windowId, isFallback: z.boolean(), wait: wait.optional(), key }),
    output: z.object({ pointer: z.string().nullable() }),
  },
  remoteWatch: {
    summary: "Say that a window is still open and what it shows, and wait until there is more to do.",
    route: "POST /v1/clients/remote/watch",
    access: "remote",
    guest: "open",
    input: fields({ sight: sight.optional(), hasMail: z.boolean(), wait: wait.optional(), key }),
    output: z.object({
      /** Whether any window has the member's name. */
      isHeld: z.boolean(),
      /** That window, if it is this token's. */
      holder: z.object({ window: z.string(), client: clientName, nativeId: z.string().nullable() }).nullable(),
      hasMail: z.boolean(),
      /** The caller is to wake the window with this now. */
      pointer: z.string().nullable(),
    }),
  },
} satisfies Operations
