import * as z from "zod"
import { duration, fields, flag, key, label, listOf, names, namesOf, nonBlankText, text, wait } from "../fields.js"
import { priority } from "../message.js"
import type { Operations } from "../operation.js"
import { complexity, intent, intentOrNone, reservation, task, taskAsRead, taskId, taskState, verdict } from "../task.js"
import { taskPageOperations } from "./task-page.js"

const id = taskId
const words = nonBlankText("the text is empty. Say something in it.")

const editable = {
  text: words.optional().describe("The original request. By default the title."),
  owner: text.optional(),
  after: namesOf(taskId).optional().describe("Tasks that must be done first."),
  priority: priority.optional(),
  complexity: complexity.optional(),
  intent: intent.optional().describe("A free word, such as deploy."),
}

/** What the operations that change one task have in common. */
function taskChange<Shape extends z.ZodRawShape>(verb: string, shape: Shape) {
  return {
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
  ...taskPageOperations,
  addTask: {
    summary: "Add a task. Its owner is woken when it can start.",
    route: "POST /v1/tasks",
    access: "member",
    guest: "mayAddTask",
    page: true,
    creates: "task",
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
    guest: "visibleTasksOnly",
    page: true,
    input: fields({ owner: text.optional(), state: taskState.optional() }),
    output: z.object({ tasks: z.array(task) }),
  },
  claimNextTask: {
    summary: "Claim the most pressing task that can start: one of your own, else one with no owner.",
    route: "POST /v1/tasks/claim",
    access: "member",
    guest: "mayTakeNextTask",
    input: fields({ key }),
    output: task,
  },
  awaitTasks: {
    summary:
      "Wait until all of these tasks are done, or one has failed or been cancelled. Gives them as they are then.",
    route: "POST /v1/tasks/wait",
    access: "member",
    guest: "seesTasks",
    input: fields({
      ids: namesOf(taskId).refine((ids) => ids.length > 0, "name at least one task."),
      wait: wait.optional(),
      key,
    }),
    output: z.object({ tasks: z.array(task) }),
  },
  task: {
    summary: "One task, with all its notes.",
    route: "GET /v1/tasks/:id",
    access: "member",
    guest: "seesTask",
    page: true,
    input: fields({ id }),
    output: task,
  },
  editTask: {
    summary: "Change a task. `after` replaces the list, and an empty `owner` or `intent` takes that away.",
    ...taskChange("edit", {
      title: label(300).optional(),
      ...editable,
      intent: intentOrNone.optional().describe("A free word, such as deploy."),
      was: taskAsRead
        .optional()
        .describe("The task as you read it. The edit is refused if one of the edited fields has changed since."),
    }),
    guest: "mayEditTask",
    page: true,
  },
  claimTask: {
    summary: "Start on a task. Of those who race, one wins.",
    ...taskChange("claim", {}),
    guest: "mayTakeTask",
  },
  progressTask: {
    summary: "Add a note, which wakes nobody.",
    ...taskChange("progress", { text: words }),
    guest: "seesTask",
  },
  finishTask: {
    summary: "Finish a task, with its result.",
    ...taskChange("done", {
      result: text.optional(),
      data: z.unknown().optional().describe("The structured part of the result."),
      failed: flag.optional(),
      verdict: verdict.optional().describe("A review must have one."),
    }),
    guest: "mayTakeTask",
    page: true,
  },
  blockTask: {
    summary: "Say that a task can't go on.",
    ...taskChange("block", { why: words, affects: names.optional() }),
    guest: "mayBlockTask",
  },
  unblockTask: {
    summary: "Say that it can go on again.",
    ...taskChange("unblock", {}),
    guest: "seesTask",
    page: true,
  },
  handOffTask: {
    summary: "Pass a task on. Claiming it accepts, and a rejection gives it back.",
    ...taskChange("handoff", {
      to: text,
      text: words,
      evidence: text.optional(),
      primer: text.optional().describe("Context for whoever takes over. It goes in the data."),
    }),
    guest: "seesTask",
  },
  cancelTask: {
    summary: "Cancel a task. Those after it wait only for what it waited for.",
    ...taskChange("cancel", {}),
    guest: "seesTask",
    page: true,
  },

  reserve: {
    summary: "Reserve files for a while, or renew a reservation. All of it or none.",
    route: "POST /v1/reservations",
    access: "member",
    guest: "seesReservedTask",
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
    guest: "open",
    page: true,
    input: fields({ patterns: patterns.optional(), worktree, key }),
    output: z.object({ reservations: reservations.describe("What the caller still holds."), released: reservations }),
  },
  reservations: {
    summary: "Everyone's reservations.",
    route: "GET /v1/reservations",
    access: "member",
    guest: "open",
    page: true,
    input: fields({}),
    output: z.object({ reservations }),
  },
} satisfies Operations
