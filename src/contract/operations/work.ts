import * as z from "zod"
import { duration, fields, flag, key, label, listOf, names, namesOf, text } from "../fields.js"
import { priority } from "../message.js"
import type { Operations } from "../operation.js"
import { complexity, intent, reservation, task, taskId, taskState, verdict } from "../task.js"

const id = taskId
const words = text.refine((given) => given.trim() !== "", "the text is empty. Say something in it.")

const editable = {
  text: words.optional().describe("The original request. By default the title."),
  owner: text.optional(),
  after: namesOf(taskId).optional().describe("Tasks that must be done first."),
  priority: priority.optional(),
  complexity: complexity.optional(),
  intent: intent.optional().describe("A free word, such as deploy."),
}

function change<Shape extends z.ZodRawShape, Verb extends string>(summary: string, verb: Verb, shape: Shape) {
  return {
    summary,
    route: `POST /v1/tasks/:id/${verb}`,
    access: "member",
    input: fields({ id, ...shape, key }),
    output: task,
  } as const
}

const patterns = listOf(label(1000)).describe("Paths, folders or globs, from the top of the worktree.")
const worktree = label(4096).optional().describe("By default a local caller's own, else the main one.")
const reservations = z.array(reservation)

export const workOperations = {
  addTask: {
    summary: "Add a task. Its owner is woken when it can start.",
    route: "POST /v1/tasks",
    access: "member",
    input: fields(
      { title: label(300), ...editable, reviews: taskId.optional().describe("The task that it is a review of."), key },
      { request: "text" },
    ),
    output: task,
  },
  tasks: {
    summary: "The board: every unfinished task, and the latest finished ones.",
    route: "GET /v1/tasks",
    access: "member",
    input: fields({ owner: text.optional(), state: taskState.optional() }),
    output: z.object({ tasks: z.array(task) }),
  },
  claimNextTask: {
    summary: "Claim the most pressing task that can start: one of your own, else one with no owner.",
    route: "POST /v1/tasks/claim",
    access: "member",
    input: fields({ key }),
    output: task,
  },
  task: {
    summary: "One task, with all its notes.",
    route: "GET /v1/tasks/:id",
    access: "member",
    input: fields({ id }),
    output: task,
  },
  editTask: change("Change a task. `after` replaces the list, and an empty `owner` takes the owner away.", "edit", {
    title: label(300).optional(),
    ...editable,
  }),
  claimTask: change("Start on a task. Of those who race, one wins.", "claim", {}),
  progressTask: change("Add a note, which wakes nobody.", "progress", { text: words }),
  finishTask: change("Finish a task, with its result.", "done", {
    result: text.optional(),
    data: z.unknown().optional().describe("The structured part of the result."),
    failed: flag.optional(),
    verdict: verdict.optional().describe("A review must have one."),
  }),
  blockTask: change("Say that a task can't go on.", "block", { why: words, affects: names.optional() }),
  unblockTask: change("Say that it can go on again.", "unblock", {}),
  handOffTask: change("Pass a task on. Claiming it accepts, and a rejection gives it back.", "handoff", {
    to: text,
    text: words,
    evidence: text.optional(),
    primer: text.optional().describe("Context for whoever takes over. It goes in the data."),
  }),
  cancelTask: change("Cancel a task. Those after it wait only for what it waited for.", "cancel", {}),

  reserve: {
    summary: "Reserve files for a while, or renew a reservation. All of it or none.",
    route: "POST /v1/reservations",
    access: "member",
    input: fields({
      patterns,
      for: duration.optional(),
      task: taskId.optional().describe("It ends with this task. By default the caller's active one."),
      worktree,
      key,
    }),
    output: z.object({
      reservations: reservations.describe("All that the caller holds now."),
      warnings: z.array(z.string()),
    }),
  },
  releaseFiles: {
    summary: "End reservations: those that the patterns cover, or all of the caller's.",
    route: "POST /v1/reservations/release",
    access: "member",
    input: fields({ patterns: patterns.optional(), worktree, key }),
    output: z.object({ reservations: reservations.describe("What the caller still holds."), released: reservations }),
  },
  reservations: {
    summary: "Everyone's reservations.",
    route: "GET /v1/reservations",
    access: "member",
    input: fields({}),
    output: z.object({ reservations }),
  },
} satisfies Operations
