import type { Caller } from "../../contract/operations.js"
import type { LeasedMessages } from "../local/leased-messages.js"

export interface Property {
  type?: "string" | "integer" | "boolean" | "array"
  description?: string
  enum?: readonly string[]
  items?: Property
}

export interface ToolResult {
  text: string
  /** Mail in `text`, to be confirmed once the result has been written out. */
  leased?: LeasedMessages
}

/** Every model is sent the list of tools in every request, so keep descriptions short. A test caps the list's size. */
export interface Tool<Argument extends string = string> {
  name: string
  description: string
  properties: Partial<Record<Argument, Property>>
  isReadOnly?: boolean
  run(args: Record<string, unknown>, caller: Caller, signal: AbortSignal): Promise<ToolResult>
}

export const STRING: Property = { type: "string" }
export const INTEGER: Property = { type: "integer" }
export const STRINGS: Property = { type: "array", items: STRING }

export function described(description: string, property = STRING): Property {
  return { ...property, description }
}
