import type { Task } from "../../../contract/task.js"
import { isGuestCall } from "../../team/access.js"
import type { Call, PrepareContext, WriteCall } from "../../team/context.js"
import { nextTaskFor } from "../board.js"
import { viewTask } from "../task-view.js"
import { findUnfinished, isUnfinished, requireTask, type StoredTask } from "../tasks.js"
import { viewEarlierCode } from "./telling.js"
import { type CodeUpdate, type Occasion, prepareCode, storeCode } from "./tracking.js"
import { readerOf } from "./view.js"

// The parts of the task operations that have to do with code.

type Run<Input> = (call: WriteCall, input: Input) => Promise<Task>

/** Brings the code of the task `input.id` up to date before the handler runs, if the call `applies`. */
export function withCode<Input extends { id: number }>(
  occasion: Occasion,
  { run }: { run: Run<Input> },
  applies = (_call: Call, _task: StoredTask, _input: Input): boolean | Promise<boolean> => true,
) {
  return {
    prepare: (context: PrepareContext, input: Input) =>
      prepareCode(context, occasion, async (call) => {
        const task = await findUnfinished(call.tx, input.id)
        return task && (await applies(call, task, input)) ? task : undefined
      }),
    async run(call: WriteCall, input: Input, update: unknown) {
      // A rest that began while git was read may keep the task with its owner after all.
      const task = occasion === "release" ? await findUnfinished(call.tx, input.id) : undefined
      if (!task || (await applies(call, task, input))) await storeCode(call, input.id, update as CodeUpdate | null)
      return run(call, input)
    },
  }
}

/** Makes the handler that claims the next task from the one that claims a given task. */
export function claimNextWithCode({ run }: { run: Run<{ id: number }> }) {
  return {
    prepare: (context: PrepareContext) => prepareCode(context, "claim", nextTaskFor),
    async run(call: WriteCall, _: unknown, prepared: unknown) {
      const task = await nextTaskFor(call)
      const update = prepared as CodeUpdate | null
      // Another member may have taken the task that git was read for. The start is as good for any new task.
      const isNew = (one: StoredTask) => !one.codeStart && one.reviews === null
      const isRedirected = update && update.task.number !== task.number && isNew(update.task) && isNew(task)
      await storeCode(
        call,
        task.number,
        isRedirected ? { ...update, task, start: { ...update.start, offeredAt: null } } : update,
      )
      return run(call, { id: task.number })
    },
  }
}

/** Shows a task that is under way with its code as it is now. */
export const showTaskHandler = {
  prepare: (context: PrepareContext, { id }: { id: number }) =>
    prepareCode(context, "show", ({ tx }) => findUnfinished(tx, id)),
  async run(call: Call, { id }: { id: number }, update: unknown): Promise<Task> {
    const task = await requireTask(call.tx, id)
    const now = isUnfinished(task) ? (update as CodeUpdate | null)?.code : undefined
    return withEarlierCode(call, task, await viewTask(call, { ...task, code: now ?? task.code }))
  },
}

export async function withEarlierCode(call: Call, task: StoredTask, view: Task): Promise<Task> {
  // A guest sees the tasks that its own come after, and not those that a free one does.
  if (!isUnfinished(task) || (isGuestCall(call) && task.owner !== call.speaker.id)) return view
  const earlierCode = await viewEarlierCode(call, task, readerOf(call))
  return earlierCode.length > 0 ? { ...view, earlierCode } : view
}
