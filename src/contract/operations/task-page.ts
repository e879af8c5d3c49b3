import * as z from "zod"
import { BOARD_COLUMNS } from "../board-columns.js"
import { fields, flag, label, namesOf, text, wholeNumber } from "../fields.js"
import { priority } from "../message.js"
import type { Operations } from "../operation.js"
import { taskId } from "../task.js"
import { taskCard } from "../task-card.js"

// What only the page reads about tasks.

const forPage = { access: "page", page: true } as const
const cards = z.array(taskCard)
const limit = wholeNumber(1, 2000)
const words = label(300).optional().describe("A task's id, or words that its title or its owner's name has.")
const hash = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
const ranges = z.array(z.object({ from: hash.nullable(), to: hash })).max(100)
const path = z.string().regex(/^[^\0]{1,4096}$/)

export const taskPageOperations = {
  board: {
    summary: "The first tasks of each column of the board, and how many it has.",
    route: "GET /v1/page/board",
    ...forPage,
    input: fields({ words, limits: z.partialRecord(z.enum(BOARD_COLUMNS), limit).optional() }),
    output: z.record(z.enum(BOARD_COLUMNS), z.object({ count: z.int(), cards })),
  },
  taskOrder: {
    summary: "The tasks that wait or are waited for, in groups that hang together, each after what it waits for.",
    route: "GET /v1/page/task-order",
    ...forPage,
    input: fields({
      around: taskId.optional().describe("Only this task, what it waits for, and what waits for it."),
      limit: limit.default(200),
    }),
    output: z.object({ count: z.int(), groups: z.array(cards) }),
  },
  taskChoices: {
    summary: "Unfinished tasks that another could come after, the newest first, and those that were chosen.",
    route: "GET /v1/page/task-choices",
    ...forPage,
    input: fields({ words, for: taskId.optional(), chosen: namesOf(taskId).default([]) }),
    output: z.object({
      chosen: cards,
      count: z.int(),
      cards,
      later: z.array(z.string()).describe("Those of the cards that come after `for`, and so would make a cycle."),
    }),
  },
  taskRelations: {
    summary: "The tasks before and after one, and the rounds of review that it is part of.",
    route: "GET /v1/page/task-relations",
    ...forPage,
    input: fields({ id: taskId }),
    output: z.object({
      after: cards,
      before: cards.describe("The first 50."),
      beforeCount: z.int(),
      rounds: z.array(z.object({ work: taskCard, reviews: cards })).describe("Empty if the work has no review."),
    }),
  },
  taskRecipient: {
    summary: "Who would get a task that was assigned to `owner` now.",
    route: "GET /v1/page/task-recipient",
    ...forPage,
    input: fields({ owner: text, id: taskId.optional(), priority: priority.optional() }),
    output: z.object({ recipient: z.string(), notes: z.array(z.string()) }),
  },
  taskChanges: {
    summary: "The files that a task's commits change.",
    route: "GET /v1/page/task-changes",
    ...forPage,
    input: fields({ id: taskId, whole: flag.optional().describe("With the work before it.") }),
    output: z.object({
      repository: z.string().nullable(),
      count: z.int(),
      files: z
        .array(
          z.object({
            path: z.string(),
            formerPath: z.string().nullable(),
            change: z.enum(["added", "changed", "renamed", "deleted"]),
            lines: z.object({ added: z.int(), removed: z.int() }).nullable().describe("Null if git counts none."),
            ranges: ranges.describe("The parts of the history that change it."),
          }),
        )
        .describe("The first 500."),
    }),
  },
  fileDiff: {
    summary: "How some parts of the history change one file, as git prints it.",
    route: "GET /v1/page/file-diff",
    ...forPage,
    input: fields({ repository: text.optional(), ranges, path, formerPath: path.optional() }),
    output: z.object({ text: z.string(), isCut: z.boolean() }),
  },
} satisfies Operations
