import * as z from "zod"
import { task } from "./task.js"

/** What the page lists of a task. It is small, since the page asks again after every event. */
export const taskCard = task
  .pick({ id: true, title: true, state: true, owner: true, priority: true, verdict: true, waitingFor: true })
  .extend({
    finishedAt: task.shape.finishedAt,
    trouble: z.string().nullable().describe("The start of why it is blocked, or can't be checked."),
    news: z.string().nullable().describe("The start of its result, or else of its latest note."),
  })

export type TaskCard = z.output<typeof taskCard>
