import * as z from "zod"
import type { ProcessId } from "../core/processes.js"
import { CLIENT_NAMES, type ClientName } from "./client-names.js"
import { label } from "./fields.js"

export const clientName = z.enum(CLIENT_NAMES)

export const place = z.object({ worktree: z.string().max(4096), branch: z.string().max(300).nullable() })

/** How a process that a client started identifies its session: by the client's process, its conversation, or both. */
export const sessionRef = z.object({
  client: clientName,
  pid: z.int().optional(),
  id: label(200).optional(),
  isSubagent: z.boolean().optional(),
  /** The caller is a model, which must never fall back to speaking as the human. */
  mustBeKnown: z.boolean().optional(),
})

/** What a local caller says about where it runs. */
export const callerLocationSchema = z.object({
  place: place.optional(),
  session: sessionRef.optional(),
  /** The speaker's name comes from EARSHOT_AS, not from an option. */
  isNameInherited: z.boolean().optional(),
  /** The caller was started by the check of an agent's task. */
  isInCheck: z.boolean().optional(),
  /** The processes that started the caller. Only for calls with which an agent could get at its own dialogs. */
  ancestors: z.array(z.int()).max(100).optional(),
})

export type Place = z.output<typeof place>
export type SessionRef = z.output<typeof sessionRef>
export type CallerLocation = z.output<typeof callerLocationSchema>

export type SessionState = "working" | "idle" | "waiting"

/** An open window of a coding client: all that an adapter needs to inspect it and to wake it. */
export interface OpenWindow {
  readonly client: ClientName
  /** The client's own id for the conversation. It changes with `/clear`. */
  readonly nativeId: string | null
  /** Null if the client's process could not be found. */
  readonly process: ProcessId | null
  readonly worktree: string
  readonly cwd: string
  /** The file in which the client records the conversation, once a hook has named it. */
  readonly transcript?: string
  /** What the hub believes. */
  readonly state?: SessionState
  /** The variables that the adapter needs to inspect and wake the window. */
  readonly env: Readonly<Record<string, string>>
}
