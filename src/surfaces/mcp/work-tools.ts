import { formatDuration } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { asFlag, choice } from "../../core/fields.schema.js"
import { parseJson } from "../../core/json.js"
import { parseInput } from "../../core/parse.js"
import { cut, oneLine } from "../../core/text.js"
import { quote } from "../../mail/frame.js"
import { PRIORITIES } from "../../mail/kinds.schema.js"
import type { Caller } from "../../sdk/operations.schema.js"
import type { Reservation, Task } from "../../work/task.schema.js"
import { describeState, taskBody, taskHeading } from "../../work/task-wording.js"
import { described, STRING, STRINGS, type Tool } from "./tool.js"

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

/** The list has one `text` and one `owner` for all actions, which keeps it short. */
const MEANS: Partial<Record<Action, Record<string, string>>> = {
  done: { text: "result" },
  block: { text: "why" },
  handoff: { owner: "to" },
}

const UNREMARKABLE: Record<string, string> = { priority: "normal", complexity: "medium" }

const task: Tool = {
  name: "task",
  description:
    "The team's task board. Adding with an owner wakes it. Claim a task before you start, and finish it with done.",
  properties: {
    action: { type: "string", enum: ACTIONS },
    id: described("claim with none takes the next"),
    title: STRING,
    text: described("The request, note, result, or why it is blocked"),
    owner: described("Also whom to hand off to"),
    after: STRINGS,
    priority: { type: "string", enum: PRIORITIES },
    complexity: { type: "string", enum: ["low", "medium", "high", "critical"] },
    intent: described("As in deploy"),
    reviews: described("Task id"),
    verdict: { type: "string", enum: ["approved", "needs_iteration"] },
    failed: { type: "boolean" },
    data: described("JSON result"),
    affects: STRINGS,
    evidence: STRING,
    primer: STRING,
  },
  async run(args, caller) {
    const { action: written, ...rest } = args
    const chosen = parseInput(action, written)
    const input = inputFor(chosen, rest)
    if (chosen === "list")
      return { text: await within(caller, describeBoard((await caller.call("tasks", input)).tasks)) }
    const result = await caller.call(
      chosen === "claim" && input.id === undefined ? "claimNextTask" : OPERATIONS[chosen],
      input as never,
    )
    const isToBeRead =
      chosen === "show" ||
      (chosen === "claim" && (input.id === undefined || result.progress.length > 0 || result.text !== result.title))
    if (isToBeRead)
      return { text: await within(caller, `${taskHeading(result)}\n${quote(taskBody(result, Date.now()))}`) }
    return { text: [`${result.id} is ${describeState(result)}.`, ...(result.notes ?? [])].join(" ") }
  },
}

function inputFor(chosen: Action, args: Record<string, unknown>): Record<string, unknown> {
  // Some models fill in every argument, whatever the action.
  const saysNothing = (name: string, value: unknown) => {
    if (chosen === "edit" && ["after", "priority", "complexity"].includes(name)) return false
    return value === false || value === UNREMARKABLE[name] || (Array.isArray(value) && value.length === 0)
  }
  const given = Object.entries(args).filter(([name, value]) => !saysNothing(name, value))
  return Object.fromEntries(
    given.map(([name, value]) => {
      const meant = MEANS[chosen]?.[name] ?? name
      const isJsonText = name === "data" && typeof value === "string" && /^\s*[[{]/.test(value)
      return [meant in args ? name : meant, isJsonText ? parseJson(value, "data") : value]
    }),
  )
}

/** Unfinished tasks, and the last few finished ones. */
function describeBoard(tasks: readonly Task[]): string {
  const shown = [
    ...tasks.filter(({ finishedAt }) => !finishedAt),
    ...tasks
      .filter(({ finishedAt }) => finishedAt)
      .slice(-10)
      .reverse(),
  ]
  const line = (one: Task) =>
    `${one.id} ${describeState(one)}${one.owner ? ` ${one.owner}` : ""} | ${oneLine(one.title, 100)}${one.result ? `: ${oneLine(one.result, 100)}` : ""}`
  return shown.map(line).join("\n") || "No tasks."
}

async function within(caller: Caller, text: string): Promise<string> {
  const { contextLimit } = await caller.call("me", {})
  return text.length <= contextLimit
    ? text
    : `${cut(text, contextLimit - 100)}\n(There is more: earshot task show ID, or task list, prints all of it.)`
}

const reserve: Tool = {
  name: "reserve",
  description: "Reserve files that you will edit, until your task ends. With no paths, lists all reservations.",
  properties: {
    paths: described("Files, folders or globs", STRINGS),
    for: described("As in 30m"),
    release: { type: "boolean" },
  },
  async run(args, caller) {
    const { release, paths, patterns = paths, for: length, ...unknown } = args
    const [stray] = Object.keys(unknown)
    if (stray)
      throw new EarshotError(
        "invalid_input",
        `${oneLine(stray, 40)} is not an argument. There are paths, for and release.`,
      )
    const wanted = patterns as string[] | undefined
    if (asFlag(release) === true) {
      const { released } = await caller.call("releaseFiles", { patterns: wanted })
      return {
        text:
          released.length > 0
            ? `Released ${released.map(({ pattern }) => pattern).join(", ")}.`
            : "You held none of that.",
      }
    }
    if (!wanted?.length)
      return { text: await within(caller, describeReservations((await caller.call("reservations", {})).reservations)) }
    const { reservations, warnings } = await caller.call("reserve", {
      patterns: wanted,
      for: length === undefined ? undefined : String(length),
    })
    return { text: await within(caller, [describeReservations(reservations), ...warnings].join("\n")) }
  },
}

function describeReservations(reservations: readonly Reservation[]): string {
  const line = ({ holder, pattern, expiresAt }: Reservation) =>
    `${holder} holds, for ${formatDuration(Date.parse(expiresAt) - Date.now())} | ${pattern}`
  return reservations.map(line).join("\n") || "Nothing is reserved."
}

export const workTools: Tool[] = [task, reserve]
