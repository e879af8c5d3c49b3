import * as z from "zod"
import { label } from "./fields.js"
import { clientName } from "./session.js"

export const path = z.string().max(4096)

/** A terminal in which a client runs. */
const window = z.object({
  /** Null if the client's process can't be found. */
  process: z.object({ pid: z.int(), birth: z.string() }).nullable(),
  /** The member's name that the user gave the window, in EARSHOT_AS. */
  name: z.string().optional(),
  isHeadless: z.boolean(),
  /** The variables that the adapter needs to inspect and wake the window. */
  env: z.record(z.string(), z.string()),
  lastInputAt: z.number().optional(),
  whyNoWake: z.string().optional(),
})

/** A dialog that waits for a person. `text` is the command, the path or the question. */
const dialog = z.object({
  kind: z.enum(["permission", "question"]),
  tool: label(200).optional(),
  text: z.string().optional(),
})

/** What a hook reports, in words that are the same for every client. */
export const signal = z.object({
  /**
   * `attach`: the window is open. `start`: a conversation begins or is resumed. `compacted`: its context was replaced.
   * `delegate`: a subagent starts, whose tools can't be told from the agent's own. `beforeEdit`: a tool that
   * changes files is about to run. `dialog` and `dialogClosed`: a permission dialog or a question.
   * `stop`: the turn is ending, and a hook may continue it. `halt`: it has ended, and can't be continued.
   * `retrying`: a request to the model has failed, and the client will try again by itself.
   * `answering`: such a try has succeeded.
   */
  event: z.enum([
    "attach",
    "start",
    "compacted",
    "prompt",
    "tool",
    "delegate",
    "beforeEdit",
    "dialog",
    "dialogClosed",
    "retrying",
    "answering",
    "stop",
    "halt",
    "end",
  ]),
  client: clientName,
  nativeId: label(200).optional(),
  /** The window that ran the hook. If the client hides which one did, all the candidates. */
  windows: z.array(window),
  cwd: path,
  inheritedName: z.string().optional(),
  /** With `start`: the conversation before it, in the same window, was cleared. */
  followsClear: z.boolean().optional(),
  /** With `prompt`: the prompt is a wake, not the human's words. */
  isWake: z.boolean().optional(),
  /** With `prompt`: the client wrote the prompt itself, as when a background job has ended. */
  isAutomatic: z.boolean().optional(),
  /** With `prompt`: the message that the client was started for, and whether the prompt holds all of it. */
  first: z.object({ id: label(64), isIncluded: z.boolean() }).optional(),
  /** With `tool`: the call, and its command, path or query. */
  call: z.object({ tool: label(200), text: z.string().nullable() }).optional(),
  /** With `tool`: the subagent that `delegate` announced has finished. */
  endsDelegation: z.boolean().optional(),
  /**
   * With `tool`: the result is so long that the client would cut off whatever a hook added to it. With `prompt`: this
   * hook can only refuse the prompt, and another follows that can add to it.
   */
  hasNoRoom: z.boolean().optional(),
  /** With `stop`: what the agent said last. */
  lastText: z.string().optional(),
  /** With `stop`: a job runs in the background, whose end will start another turn. */
  hasBackgroundJob: z.boolean().optional(),
  /** With `stop`: the model never saw what the prompt's hook added, as when another hook's answer has replaced it. */
  wasPromptReplaced: z.boolean().optional(),
  /** With `dialog`: what is asked. */
  dialog: dialog.optional(),
  /** With `end`: a person has quit the client. False if it was ended in another way, and absent if it doesn't say. */
  wasQuit: z.boolean().optional(),
  /** With `beforeEdit`: the files that a tool is about to change. */
  files: z.array(path).optional(),
  /** With `halt` or `retrying`: the client's word for what failed, such as rate_limit. Absent if it was interrupted. */
  error: label(100).optional(),
  /** With `error`: what mends it. `account` is a sign-in or billing error, and `service`, the default, is any other. */
  errorKind: z.enum(["rate_limit", "account", "service"]).optional(),
  /** With `error`: the client's message. */
  errorText: z.string().optional(),
  /** With `error`: when the rate limit resets, or the client tries again. */
  resetsAt: z.int().optional(),
  /** The file in which the client records the conversation. */
  transcript: path.optional(),
  /** For a client with a `compactionMarker`: how far the hook has read the transcript, and what it found. */
  transcriptAt: z.int().min(0).optional(),
  wasCompacted: z.boolean().optional(),
  usage: z
    .object({ context: z.number(), headroom: z.number(), headroomUntil: z.number().nullable() })
    .partial()
    .optional(),
})

export const hookResult = z.object({
  /** Null if the session is not on the team. */
  member: z.string().nullable(),
  /** For the model. Empty when there is nothing new. */
  text: z.string(),
  /** The mail in `text`, to be confirmed once it is written out. */
  ids: z.array(z.string()),
  /** The prompt is a wake whose mail has gone meanwhile, so it is not worth a turn. */
  isStale: z.boolean(),
})

export type Window = z.output<typeof window>
export type Dialog = z.output<typeof dialog>
export type ErrorKind = NonNullable<Signal["errorKind"]>
export type Signal = z.output<typeof signal>
export type Usage = NonNullable<Signal["usage"]>
export type HookResult = z.output<typeof hookResult>
