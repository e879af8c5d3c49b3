import type * as z from "zod"

/** What the outside world knows of an operation. Routes, OpenAPI and the SDK's types are made from these. */
export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string
  /** A `GET` changes nothing. Every other operation takes a `key`, and is done once for each key. */
  route: `${"GET" | "POST"} /v1/${string}`
  /**
   * `local` is for earshot's own hooks on the hub's machine, `guest` for those elsewhere, and `page` for a human who is
   * signed in to its page. None is a public interface, or has a route of its own.
   */
  access: "member" | "human" | "local" | "guest" | "page"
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

export const VIA_VALUES = ["terminal", "script", "page", "mcp", "api", "hub"] as const
export type Via = (typeof VIA_VALUES)[number]
