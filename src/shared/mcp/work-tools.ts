import { choice, coerceFlag, namesOf } from "../../contract/fields.js"
import { PRIORITIES } from "../../contract/kinds.js"
import type { Caller } from "../../contract/operations.js"
import type { Reservation, Task } from "../../contract/task.js"
import { describeState, latestFinishedFirst, taskBody, taskHeading } from "../../contract/wording/task.js"
import { formatDuration } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { counted, oneLine } from "../../core/text.js"
import { sizeOf } from "../../core/text-limit.js"
import { parseInput } from "../../core/validate.js"
import { parseData } from "./arguments.js"
import { paginate } from "./paging.js"
import { described, INTEGER, STRING, STRINGS, type Tool } from "./tool.js"

const OPERATIONS = {
  list: "tasks",
  show: "task",
  add: "addTask",
  edit: "editTask",
  claim: "claimTask",
  progress: "progressTask",
  done: "finishTask",
  block: "blockTask",
  unblock: "unblockTask",
  handoff: "handOffTask",
  cancel: "cancelTask",
} as const

type Action = keyof typeof OPERATIONS
const ACTIONS = Object.keys(OPERATIONS) as [Action, ...Action[]]
const action = choice("an action", ACTIONS, {
  create: "add",
  finish: "done",
  complete: "done",
  get: "show",
  assign: "edit",
}).default("list")

/** The tool has one `text` and one `owner` for all actions, which keeps its schema short. */
const ARGUMENT_ALIASES: Partial<Record<Action, Record<string, string>>> = {
  done: { text: "result" },
  block: { text: "why" },
  handoff: { owner: "to" },
}

const DEFAULTS: Record<string, string> = { priority: "normal", complexity: "medium" }

const CLEARED = { owner: "", after: [], intent: "" }
const CLEARABLE = ["owner", "after", "intent"] as const
const fieldsToClear = namesOf(choice("a field that can be cleared", CLEARABLE)).default([])

const task: Tool = {
  name: "task",
  description: "The board. Adding with an owner wakes it. Claim first; finish with done.",
  properties: {
    action: { type: "string", enum: ACTIONS },
    id: described("claim with none takes the next"),
    title: STRING,
    text: described("Request, note, result, or why blocked"),
    owner: described("Also whom to hand off to"),
    after: STRINGS,
    priority: { type: "string", enum: PRIORITIES },
    complexity: { type: "string", enum: ["low", "medium", "high", "critical"] },
    intent: described("As in deploy"),
    reviews: described("Id of the task to review"),
    verdict: { type: "string", enum: ["approved", "needs_iteration"] },
    failed: { type: "boolean" },
    data: described("JSON result"),
    affects: STRINGS,
    evidence: STRING,
    primer: STRING,
    clear: described("Edit: owner, after, intent", STRINGS),
    offset: INTEGER,
  },
  async run({ action: written, offset, ...args }, caller) {
    const chosen = parseInput(action, written)
    const input = inputFor(chosen, args)
    if (chosen === "list") {
      const listing = { action: chosen, ...input }
      const { tasks } = await caller.call("tasks", input)
      const text = describeBoard(tasks, listing, offset !== undefined || "state" in input)
      return { text: await paginate({ text, tool: "task", args: listing }, caller, offset) }
    }
    if (chosen === "edit") return { text: await edit(input, caller) }
    const operation = chosen === "claim" && input.id === undefined ? "claimNextTask" : OPERATIONS[chosen]
    const result = await caller.call(operation, input as never)
    const isToBeRead =
      chosen === "show" ||
      result.earlierCode !== undefined ||
      (chosen === "claim" && (input.id === undefined || result.progress.length > 0 || result.text !== result.title))
    return { text: isToBeRead ? await describeTask(result, caller, offset) : describeOutcome(result) }
  },
}

function inputFor(chosen: Action, args: Record<string, unknown>): Record<string, unknown> {
  // A model that fills in every argument gives these their defaults, since an enum has no empty value.
  const given = Object.entries(args).filter(([name, value]) => chosen === "edit" || value !== DEFAULTS[name])
  return Object.fromEntries(
    given.map(([name, value]) => {
      const meant = ARGUMENT_ALIASES[chosen]?.[name] ?? name
      return [meant in args ? name : meant, name === "data" ? parseData(value) : value]
    }),
  )
}

async function edit({ clear, ...changes }: Record<string, unknown>, caller: Caller): Promise<string> {
  for (const field of new Set(parseInput(fieldsToClear, clear))) {
    if (field in changes)
      throw new EarshotError("invalid_input", `${field} is both given and in clear.`, "Leave out one of them.")
    changes[field] = CLEARED[field]
  }
  if (Object.keys(changes).every((field) => field === "id")) {
    throw new EarshotError(
      "invalid_input",
      "the edit changes nothing, since an empty value counts as not given.",
      'To remove the owner or the order, name it: "clear": ["owner"] or ["after"].',
    )
  }
  // A default may have been filled in unasked, so the result says what it replaced.
  const usual = (["priority", "complexity"] as const).filter((field) => changes[field] === DEFAULTS[field])
  const before = usual.length > 0 ? await caller.call("task", { id: changes.id } as never) : null
  const edited = await caller.call("editTask", changes as never)
  const replaced = usual
    .filter((field) => before?.[field] !== edited[field])
    .map((field) => `Its ${field} was ${before?.[field]}, and is now ${edited[field]}.`)
  return [describeOutcome(edited), ...replaced].join(" ")
}

function describeOutcome(one: Task): string {
  return [`${one.id} is ${describeState(one)}.`, ...(one.notes ?? [])].join(" ")
}

/** The outcome comes before the request, which may be long. Notes show times, since an age would shift the offsets. */
function describeTask(one: Task, caller: Caller, offset: unknown): Promise<string> {
  const outcome = taskBody({ ...one, text: one.title, progress: [] }, Date.now())
  const request = one.text === one.title ? [] : [`${outcome === one.title ? "" : "Request: "}${one.text.trimEnd()}`]
  const notes = one.progress.map(({ from, at, text }) => `${from}, ${at.slice(0, 16)}Z: ${text.trimEnd()}`)
  const text = [outcome, ...request, ...notes].join("\n")
  const args = { action: "show", id: one.id }
  return paginate({ heading: taskHeading(one), text, isQuoted: true, tool: "task", args }, caller, offset)
}

/** Unfinished tasks, then finished ones: all if `isWhole`, and otherwise the last few and the call for the rest. */
function describeBoard(tasks: readonly Task[], listing: object, isWhole: boolean): string {
  const shown = [
    ...tasks.filter(({ finishedAt }) => !finishedAt),
    ...latestFinishedFirst(tasks).slice(0, isWhole ? undefined : 10),
  ]
  const line = (one: Task) =>
    `${one.id} ${describeState(one)}${one.owner ? ` ${one.owner}` : ""} | ${oneLine(one.title, 100)}${one.result ? `: ${oneLine(one.result, 100)}` : ""}`
  const older =
    tasks.length > shown.length ? [`(Older ones: task ${JSON.stringify({ ...listing, offset: shown.length })})`] : []
  return [...shown.map(line), ...older].join("\n") || "No tasks."
}

const reserve: Tool = {
  name: "reserve",
  description: "Reserve files to edit, until your task ends. No paths: lists all.",
  properties: {
    paths: described("Files, folders or globs", STRINGS),
    for: described("As in 30m"),
    release: { type: "boolean" },
    offset: INTEGER,
  },
  async run(args, caller) {
    const { release, paths, patterns = paths, for: length, offset, ...unknown } = args
    const known = "There are paths, for and release."
    const [stray] = Object.keys(unknown)
    if (stray) throw new EarshotError("invalid_input", `${oneLine(stray, 40)} is not an argument. ${known}`)
    const wanted = patterns as string[] | undefined
    if (coerceFlag(release) === true) {
      const { released } = await caller.call("releaseFiles", { patterns: wanted })
      const names = released.map(({ pattern }) => pattern).join(", ")
      return { text: names ? `Released ${names}.` : "You held none of that." }
    }
    if (!wanted?.length) {
      const text = describeReservations((await caller.call("reservations", {})).reservations)
      return { text: await paginate({ text, tool: "reserve", args: {} }, caller, offset) }
    }
    const { reservations, warnings } = await caller.call("reserve", {
      patterns: wanted,
      for: length === undefined ? undefined : String(length),
    })
    const { contextLimit, textLimit } = await caller.call("me", {})
    const whole = [describeReservations(reservations), ...warnings].join("\n")
    if (sizeOf(whole, textLimit) <= contextLimit) return { text: whole }
    // Reserving again only renews, so the same call gives the rest of the warnings.
    const heading = `You hold ${counted(reservations.length, "reservation")}. With no paths, reserve lists them.`
    const again = { tool: "reserve", args: { paths: wanted, for: length } }
    return { text: await paginate({ heading, text: warnings.join("\n"), ...again }, caller, offset) }
  },
}

function describeReservations(reservations: readonly Reservation[]): string {
  const line = ({ holder, pattern, expiresAt, repository }: Reservation) =>
    `${holder} holds${repository ? ` in ${repository}` : ""}, for ${formatDuration(Date.parse(expiresAt) - Date.now())} | ${pattern}`
  return reservations.map(line).join("\n") || "Nothing is reserved."
}

export const workTools: Tool[] = [task, reserve]
