import * as z from "zod"
import { DEFAULT_TRIES } from "../../core/back-off.js"
import { asText, isRecord } from "../../core/json.js"
import { listed, quoted } from "../../core/text.js"
import { CLIENT_NAMES } from "../client-names.js"
import {
  alsoAccepts,
  choice,
  coerceFlag,
  durationSetting,
  fields,
  flag,
  foldSpelling,
  label,
  lenient,
  listOf,
  namesOf,
  parseWithin,
  text,
  unknownDescribedAs,
  wholeNumber,
} from "../fields.js"
import { hasRequiredUrl, httpUrl, MODEL_ALIASES, modelFields, URL_REQUIRED, withModelDefaults } from "./model.js"

/** People write a client as its product is called. */
const CLIENT_SPELLINGS = Object.fromEntries(
  CLIENT_NAMES.flatMap((name) => ["code", "cli"].map((suffix) => [`${name}-${suffix}`, name] as const)),
)

// A member's `run:` in the settings, which makes it a hosted member, or names the client that `earshot up` starts.

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
const QUOTED = /"([^"]*)"|'([^']*)'/g

/** A list, or a line in which quotes hold words together. No shell ever reads it, and `fix` says what to do instead. */
const words = (least: number, fix: string) =>
  lenient(
    z.array(text).min(least).max(200),
    (value, addIssue) => {
      if (typeof value !== "string" && typeof value !== "boolean") return value
      const line = String(value)
      if (line.replace(WORD, "").trim() !== "") addIssue(`${quoted(line)} has a quote that is never closed.`)
      const syntax = /[|&;<>$`*]|(?<=^|\s)~|^\w+=/.exec(line.replace(QUOTED, "''"))?.[0]
      if (syntax) addIssue(`no shell reads this line, so ${quoted(syntax)} means nothing in it. ${fix}`)
      return line.match(WORD)?.map((word) => word.replace(QUOTED, "$1$2")) ?? []
    },
    alsoAccepts(z.string()),
  )

/** A program and its arguments. */
const argv = words(1, 'Put it in a script, or write [sh, -c, "…"].').refine(
  ([program, ...rest]) => program?.trim() && ![program, ...rest].join("").includes("\0"),
  "this names no program.",
)

/** `NAME` passes on the hub's own variable, and `NAME=value` sets one. */
const env = lenient(
  listOf(
    text.refine((one) => /^[A-Za-z_]\w*(=[^\0]*)?$/.test(one), "env lists variables, each as NAME or NAME=value."),
  ),
  (value) => {
    if (isRecord(value))
      return Object.entries(value).map(([name, given]) =>
        given === null || given === `$${name}` ? name : typeof given === "object" ? given : `${name}=${given}`,
      )
    return value === undefined
      ? value
      : [value].flat().map((one) => (typeof one === "string" ? one.replace(/^\$/, "") : one))
  },
  alsoAccepts(z.record(z.string(), z.unknown())),
).default([])

const SCALES: Record<string, number> = { "": 1, k: 1e3, m: 1e6 }

/** As in 50000, 50,000, 50k or 1.5m. */
const amount = (least: number, most?: number) =>
  lenient(
    wholeNumber(least, most),
    (value) => {
      const [, digits, scale = ""] =
        /^(\d+(?:\.\d+)?) ?([km]?)b?$/.exec(asText(value).toLowerCase().replace(/[,_]/g, "")) ?? []
      return digits ? Math.round(Number(digits) * (SCALES[scale] ?? 1)) : value
    },
    alsoAccepts(z.string()),
  )

const tries = wholeNumber(1, 20).default(DEFAULT_TRIES)
const program = { env, cwd: label(4096).optional(), tries }

const model = lenient(
  fields(
    {
      ...modelFields,
      budget: amount(0).default(1_000_000),
      steps: wholeNumber(1, 200).default(20),
      timeout: durationSetting("5m"),
      tries,
    },
    { ...MODEL_ALIASES, model: "name" },
  ),
  // The model may be written as the router's is, with its address inside.
  (value) => {
    const entries = Object.entries(value as object)
    return Object.fromEntries(
      entries.flatMap((entry) =>
        foldSpelling(entry[0]) === "model" && isRecord(entry[1]) ? Object.entries(entry[1]) : [entry],
      ),
    )
  },
  alsoAccepts(z.looseObject({ model: z.looseObject({}) })),
)
  .refine(hasRequiredUrl, URL_REQUIRED)
  .transform((written) => ({ by: "model" as const, ...written, ...withModelDefaults(written) }))

const command = fields({
  command: argv,
  input: choice("a form of input", ["text", "json"]).default("text"),
  output: amount(1, 64 * 1024 * 1024).default(1_000_000),
  timeout: durationSetting("1m"),
  ...program,
}).transform(({ command, ...rest }) => ({ by: "command" as const, argv: command, ...rest }))

const acp = fields({
  acp: argv,
  mode: label(100).optional(),
  allow: namesOf(choice("a kind of tool", ["read", "search", "edit", "move", "delete", "execute", "fetch"])).default(
    [],
  ),
  patience: durationSetting("10m"),
  budget: amount(0).default(0),
  timeout: durationSetting("30m"),
  ...program,
}).transform(({ acp, ...rest }) => ({ by: "acp" as const, argv: acp, ...rest }))

const a2a = fields(
  { a2a: httpUrl, key: modelFields.key, timeout: durationSetting("10m"), tries },
  { token: "key", keyEnv: "key" },
).transform(({ a2a, key, ...rest }) => ({ by: "a2a" as const, url: a2a, key, ...rest }))

const worktree = lenient(
  z.boolean("worktree is true or false. The name of a branch goes in branch."),
  coerceFlag,
  alsoAccepts(flag),
)

const client = fields(
  {
    client: choice("a coding client", CLIENT_NAMES, CLIENT_SPELLINGS),
    args: words(0, "Write the arguments as a list, as they are meant.")
      .refine((args) => !args.join("").includes("\0"), "an argument holds a NUL. Take it out.")
      .default([]),
    worktree: worktree.optional(),
    /** The branch of its worktree. By default it is named after the member. */
    branch: label(255).optional(),
    /** The name of a linked repository. Default: the team's own. */
    repository: label(255).optional(),
  },
  { arguments: "args", repo: "repository" },
)
  .refine(
    ({ worktree, branch }) => worktree !== false || !branch,
    "a branch needs a worktree. Take out one of the two.",
  )
  .transform((written) => ({ by: "client" as const, ...written, worktree: written.worktree ?? "branch" in written }))

export type ClientRun = z.output<typeof client>

const RUN_KINDS = { client, model, command, acp, a2a }

/** The ways in which the hub runs a member itself. */
export type RunKind = Exclude<keyof typeof RUN_KINDS, "client">

export type Run<By extends RunKind = RunKind> = z.output<(typeof RUN_KINDS)[By]>

export const run = unknownDescribedAs(() => Object.values(RUN_KINDS)).transform((value, context): Run | ClientRun => {
  const kinds = Object.keys(RUN_KINDS) as (keyof typeof RUN_KINDS)[]
  const given = isRecord(value) ? Object.keys(value).filter((field) => value[field] !== null) : []
  const [kind, another] = kinds.filter((one) => given.map(foldSpelling).includes(one))
  if (!kind || another) {
    const message = kind
      ? `run has both ${kind} and ${another}. Keep one.`
      : `run needs one of ${listed(kinds, "or")}, as in run: { client: ${CLIENT_NAMES[0]} }.`
    context.addIssue({ code: "custom", message })
    return z.NEVER
  }
  return parseWithin<Run | ClientRun>(context, RUN_KINDS[kind], value) ?? z.NEVER
})
