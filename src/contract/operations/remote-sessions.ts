import * as z from "zod"
import { fields, key, label, share, wait } from "../fields.js"
import type { Operations } from "../operation.js"
import { clientName } from "../session.js"
import { hookResult, signal } from "../signal.js"

// The operations of a client on another machine. Their inputs have no field for a process, a variable or a path to
// open, so a guest can't make the hub act on one.

/** Distinguishes the windows on one machine. The hub only compares it. */
const windowId = label(100)
const whyNoWake = label(200).nullable()

const state = z.enum(["working", "idle", "waiting"])

// Of an error and a dialog, only the kind is sent, and none of the words.
const failure = signal.pick({ error: true, errorKind: true }).extend({
  resetsAt: z.int().min(0).max(Date.UTC(9999, 0)).optional(),
})
const dialog = signal.shape.dialog.unwrap().omit({ text: true }).optional()

const remoteSignal = z.object({
  ...signal.pick({ event: true, client: true, nativeId: true, isWake: true, endsDelegation: true, hasNoRoom: true })
    .shape,
  /** The windows that the signal may have come from, the likeliest first. */
  windows: z.array(z.object({ id: windowId, isHeadless: z.boolean(), isNamed: z.boolean(), whyNoWake })).max(100),
  /** With `beforeEdit`: paths from the top of the worktree, which are only matched against reservations. */
  files: z.array(z.string().max(4096)).max(1000).optional(),
  ...signal.pick({ isAutomatic: true, hasBackgroundJob: true, wasPromptReplaced: true, wasQuit: true }).shape,
  ...failure.shape,
  dialog,
  wasCompacted: z.boolean().optional(),
  usage: z.object({ context: share, headroom: share, headroomUntil: z.int().nullable() }).partial().optional(),
})

/** A window's state, as its client shows it now. */
const windowStatus = z.object({
  window: windowId,
  state: state.optional(),
  /** The holder's state in the last answer. The call returns when that has changed. */
  knownState: state.optional(),
  /** With `idle`: how the turn ended. */
  ending: failure
    .extend({ outcome: z.enum(["finished", "interrupted", "failed"]), hasBackgroundJob: z.boolean().optional() })
    .optional(),
  dialog,
  retrying: failure.nullish(),
  /** The tool call that has kept the turn quiet for long. */
  runningTool: z.object({ name: label(100) }).nullish(),
  /** The agent has shown a sign of life since the last call. */
  hasProgressed: z.boolean().optional(),
  nativeId: label(200).optional(),
  isOffLimits: z.boolean().optional(),
  whyNoWake,
  /** Why the last wake failed. */
  fault: label(200).optional(),
})

/** The window that has the member's name, and what the hub believes of it. */
const holder = z.object({
  window: z.string(),
  client: clientName,
  nativeId: z.string().nullable(),
  state,
  isRetrying: z.boolean(),
  /** After how many milliseconds a tool call counts as long. */
  longCall: z.number(),
})

export type Holder = z.output<typeof holder>
export type RemoteSignal = z.output<typeof remoteSignal>
export type WindowStatus = z.output<typeof windowStatus>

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
    input: fields({ sight: windowStatus.optional(), hasMail: z.boolean(), wait: wait.optional(), key }),
    output: z.object({
      /** Whether any window has the member's name. */
      isHeld: z.boolean(),
      /** Null unless this token opened it. */
      holder: holder.nullable(),
      hasMail: z.boolean(),
      /** The wake text, if the caller should wake the window now. */
      pointer: z.string().nullable(),
    }),
  },
} satisfies Operations
