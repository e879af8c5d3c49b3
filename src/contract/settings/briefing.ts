import * as z from "zod"
import { asText } from "../../core/json.js"
import { fields, label, or, text, tolerant, wholeNumber } from "../fields.js"

/** How many programs agents may have running at once, unless a human has allowed more. */
export const USUAL_PROGRAMS = 8

// A client cuts what a hook adds at about 10,000 characters, and mail needs most of that.
const instructions = z.string().trim().max(2000)

const role = tolerant(
  fields({ instructions }),
  (value) => (typeof value === "string" ? { instructions: value } : value),
  or(instructions),
)

export const roles = z.record(label(100), role).default({})

export const commandLine = text.refine(
  (line) => line.trim() !== "" && !line.includes("\0"),
  "the command is empty, or holds a NUL. Write it as you would in a shell.",
)

// In a list, each command is its own name.
const commands = tolerant(
  z.record(z.string(), commandLine),
  (value) => (Array.isArray(value) ? Object.fromEntries(value.map((line) => [asText(line), line])) : value),
  or(z.array(commandLine)),
)

export const worktrees = fields({
  folder: label(1000).default(".earshot/worktrees"),
  commands: commands.default({}),
  limit: wholeNumber(0).default(USUAL_PROGRAMS),
}).prefault({})
