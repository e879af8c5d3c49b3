import * as z from "zod"
import { MAX_VALUES } from "../core/limits.js"
import { quoted } from "../core/text.js"
import { taskCheck } from "./check.js"
import { choice, label, lenient, time } from "./fields.js"
import { PRIORITIES } from "./kinds.js"

const COMPLEXITIES = ["low", "medium", "high", "critical"] as const
const VERDICTS = ["approved", "needs_iteration"] as const
const STATES = ["open", "active", "checking", "blocked", "done", "failed", "cancelled"] as const

export const complexity = choice("a complexity", COMPLEXITIES)
export const verdict = choice("a verdict", VERDICTS, { approve: "approved" })
export const taskState = choice("a task's state", STATES, { canceled: "cancelled" })
export const intent = label(50).transform((word) => word.toLowerCase())

/** In an edit, where an empty one takes the intent away. */
export const intentOrNone = lenient<z.ZodNullable<typeof intent>, string>(intent.nullable(), (value) =>
  typeof value === "string" && value.trim() === "" ? null : value,
)

/** `t12`, also written `12` or `#12`. Inside the hub a task is identified by its number. */
export const taskId = lenient(z.string(), (value, addIssue) => {
  if (typeof value !== "string" && typeof value !== "number") return value
  const digits = /^#?t?(\d{1,9})$/i.exec(String(value).trim())?.[1]
  return digits ?? addIssue(`${quoted(String(value))} is not a task's id. Those look like t12.`)
}).transform(Number)

/** Other fields are ignored, so that a whole task can be given. */
export const taskAsRead = z
  .object({
    title: z.string(),
    text: z.string(),
    owner: z.string().nullable(),
    after: z.array(taskId).max(MAX_VALUES),
    priority: z.enum(PRIORITIES),
    complexity: z.enum(COMPLEXITIES),
    intent: z.string().nullable(),
  })
  .partial()

export type TaskAsRead = z.output<typeof taskAsRead>

const code = z
  .object({
    repository: z.string().nullable().describe("The name of a linked repository, or null for the team's own."),
    branch: z.string().nullable(),
    base: z.string().describe("The commit from which the work started."),
    head: z.string().describe("The commit at which it ended, or `base` if it has none."),
    commits: z
      .array(z.object({ hash: z.string(), subject: z.string() }))
      .describe("The latest 50, oldest first. In a list of tasks, 3."),
    commitCount: z.int(),
    files: z.array(z.string()).describe("The first 500 of the files that its commits change. In a list of tasks, 20."),
    fileCount: z.int(),
    uncommitted: z
      .array(z.string())
      .nullable()
      .describe("What was uncommitted in its worktree. Null if that is not known."),
    uncommittedCount: z.int(),
    diff: z.string().nullable().describe("The shell command that shows what its commits change."),
    wholeDiff: z.string().nullable().describe("The same with the work before it, such as the task that it revises."),
    caveats: z.array(z.string()).describe("Why the commits may not be exactly this task's."),
  })
  .meta({ id: "TaskCode" })

export const task = z
  .object({
    id: z.string(),
    title: z.string(),
    text: z.string().describe("The original request."),
    state: z.enum(STATES),
    owner: z.string().nullable().describe("While it is open, whom it is assigned to."),
    creator: z.string(),
    priority: z.enum(PRIORITIES),
    complexity: z.enum(COMPLEXITIES),
    intent: z.string().nullable().describe("A word for the sort of work, such as `deploy`."),
    after: z.array(z.string()).describe("The tasks that must finish first."),
    waitingFor: z.array(z.string()).describe("The tasks that keep it from starting."),
    reviews: z.string().nullable().describe("On a review: the task that it reviews."),
    revises: z.string().nullable().describe("On a revision: the task that it revises."),
    progress: z
      .array(z.object({ from: z.string(), at: time, text: z.string() }))
      .describe("In a list of tasks, only the latest note."),
    blocker: z.string().nullable().describe("Why it is blocked."),
    result: z.string().nullable(),
    data: z.unknown().describe("The structured part of the result."),
    verdict: z.enum(VERDICTS).nullable().describe("On a finished review."),
    code: code.nullable().describe("Null until it is claimed in a git repository, and on a review."),
    earlierCode: z
      .array(z.object({ task: z.string(), code, merge: z.string().nullable().describe("The command that gets it.") }))
      .optional()
      .describe("On one unfinished task: the code of the tasks that it reviews or comes after."),
    check: taskCheck.nullable().describe("Null unless it was finished in a worktree that has a check."),
    createdAt: time,
    finishedAt: time.nullable(),
    notes: z.array(z.string()).optional().describe("After a change: what followed from it."),
  })
  .meta({ id: "Task" })

export const reservation = z
  .object({
    pattern: z.string().describe("A path, a folder or a glob, from the top of the worktree."),
    holder: z.string(),
    worktree: z.string(),
    repository: z.string().optional().describe("Only in a team that has several."),
    task: z.string().nullable().describe("The task with which it ends."),
    expiresAt: time,
  })
  .meta({ id: "Reservation" })

/**
 * A task on the team's board.
 * @example
 * const task = await me.call("addTask", { title: "Fix the build", owner: "tess" })
 */
export type Task = z.output<typeof task>

/**
 * A member's claim on files, which keeps others from reserving them until it expires.
 * @example
 * const { reservations } = await me.call("reserve", { patterns: ["src/api/"] })
 */
export type Reservation = z.output<typeof reservation>
