import * as z from "zod"
import { asText } from "../../core/json.js"
import { quoted } from "../../core/text.js"
import { alsoAccepts, durationSetting, fields, flag, label, lenient, listOf, text, wholeNumber } from "../fields.js"

/** How many programs agents may have running at once, unless a human has allowed more. */
export const DEFAULT_PROGRAM_LIMIT = 8

// A client truncates a hook's output at about 10,000 characters, and mail needs most of that.
const instructions = z.string().trim().max(2000)

const role = lenient(
  fields({ instructions }),
  (value) => (typeof value === "string" ? { instructions: value } : value),
  alsoAccepts(instructions),
)

export const roles = z.record(label(100), role).default({})

export const commandLine = text.refine(
  (line) => line.trim() !== "" && !line.includes("\0"),
  "the command is empty, or holds a NUL. Write it as you would in a shell.",
)

// In a list, each command is also its own name.
const commands = lenient(
  z.record(z.string(), commandLine),
  (value) => (Array.isArray(value) ? Object.fromEntries(value.map((line) => [asText(line), line])) : value),
  alsoAccepts(z.array(commandLine)),
)

// Other paths and links may lead out too, which only a look at the disk can tell.
const copiedPath = label(1000).refine((path) => !/^(\.\.|~)(\/|$)/.test(path), {
  error: ({ input }) =>
    `copy has ${quoted(asText(input))}, which is outside the repository. Name only what is inside it, and let setup fetch anything else.`,
})

/** What a repository's worktrees need, and what work in them must pass. */
const recipe = {
  copy: listOf(copiedPath).optional(),
  setup: commandLine.optional(),
  check: commandLine.optional(),
}

export const worktrees = fields({
  ...recipe,
  /** For `setup`, and for `check`. */
  timeout: durationSetting("15m"),
  /** What differs in a linked repository, by its name. */
  repositories: z.record(label(255), fields(recipe)).default({}),
  /** Lets sandboxed clients commit in their worktrees. Default: if the roster has one there, or starts a lead. */
  commits: flag.optional(),
  folder: label(1000).default(".earshot/worktrees"),
  commands: commands.default({}),
  limit: wholeNumber(0).default(DEFAULT_PROGRAM_LIMIT),
}).prefault({})
