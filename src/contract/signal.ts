import * as z from "zod"
import { label } from "./fields.js"
import { clientName } from "./session.js"

export const path = z.string().max(4096)

/** A terminal in which a client runs. */
const window = z.object({
  /** Null where it can't be told. */
  process: z.object({ pid: z.int(), birth: z.string() }).nullable(),
  /** The name that it was started with. */
  name: z.string().optional(),
  isHeadless: z.boolean(),
  /** The variables with which to reach it. */
  env: z.record(z.string(), z.string()),
  lastInputAt: z.number().optional(),
  whyNoWake: z.string().optional(),
})

/** What a hook reports, in words that are the same for every client. */
export const signal = z.object({
  /**
   * `attach`: the window is open. `start`: a conversation begins or is resumed. `compacted`: its context was replaced.
   * `delegate`: a subagent starts, whose tools can't be told from the agent's own. `beforeEdit`: a tool that
   * changes files is about to run. `dialog` and `dialogClosed`: a permission dialog.
   * `halt`: the turn ended in a way that can't be continued.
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
    "stop",
    "halt",
    "end",
  ]),
  client: clientName,
  nativeId: label(200).optional(),
  /** Where it may have come from. More than one only where a client hides which. */
  windows: z.array(window),
  cwd: path,
  inheritedName: z.string().optional(),
  /** With `start`: the conversation before it, in the same window, was cleared. */
  followsClear: z.boolean().optional(),
  /** With `prompt`: it is one of our wakes, not a word from the human. */
  isWake: z.boolean().optional(),
  /** With `prompt`: the message that the client was started for, and whether the prompt holds all of it. */
  first: z.object({ id: label(64), isIncluded: z.boolean() }).optional(),
  /** With `tool`: it is the one that `delegate` announced. */
  endsDelegation: z.boolean().optional(),
  /** With `tool`: its result is so long that the client would cut off whatever a hook added to it. */
  hasNoRoom: z.boolean().optional(),
  /** With `stop`: what the agent said last. */
  lastText: z.string().optional(),
  /** With `beforeEdit`: the files that a tool is about to change. */
  files: z.array(path).optional(),
  transcript: path.optional(),
  usage: z
    .object({
      context: z.number().optional(),
      headroom: z.number().optional(),
      headroomUntil: z.number().nullable().optional(),
    })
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
export type Signal = z.output<typeof signal>
export type Usage = NonNullable<Signal["usage"]>
export type HookResult = z.output<typeof hookResult>
