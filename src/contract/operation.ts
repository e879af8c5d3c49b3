import type * as z from "zod"
import type { EarshotError } from "../core/errors.js"

/**
 * The one declaration of an operation. Its route, its OpenAPI description, the types of the SDK and the page, and the
 * check of who may call it are all derived from this.
 */
export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string
  /** A `GET` changes nothing. A `POST` must have `key` in its input, and runs once for each key. */
  route: `${"GET" | "POST"} /v1/${string}`
  /**
   * `member` and `human` are public. The rest are internal, and get no route of their own: `local` is for hooks on the
   * hub's machine, `remote` for hooks elsewhere, and `page` for a human who is signed in to the page.
   */
  access: "member" | "human" | "local" | "remote" | "page"
  /**
   * Lets a guest (an agent with a token) call it: `open`, or the name of a rule in hub/guests/rules.ts that applies to
   * each such call. Without this, guests are refused.
   */
  guest?: "open" | (string & {})
  /** Without `guest`: a more helpful error than the default, which only names the operation. */
  guestRefusal?(guest: string): EarshotError
  /** Lets the page call it. A browser's cookie must never make a token, or trust or choose a program, unless by a dialog. */
  page?: true
  /** The bearer token must be an invitation's secret, not an API token. */
  token?: "invitation"
  /** What a repeat under a new key would create a second time. Clients then say how to retry safely. */
  creates?: string
  /** A write whose result holds whole messages, and so counts towards the size limit of a batch's results. */
  returnsMessages?: true
  input: Input
  output: Output
}

export type Operations = Record<string, Operation>
export type InputOf<O extends Operation> = z.input<O["input"]>
export type ParsedInputOf<O extends Operation> = z.output<O["input"]>
export type OutputOf<O extends Operation> = z.output<O["output"]>

export function isReadOnly(operation: Operation): boolean {
  return operation.route.startsWith("GET")
}

export function isPublic({ access }: Operation): boolean {
  return access === "member" || access === "human"
}

/** The interfaces through which a call can come. */
export const VIA_VALUES = ["terminal", "script", "page", "mcp", "api", "hub"] as const
export type Via = (typeof VIA_VALUES)[number]
