import type { taskPageOperations } from "../../../contract/operations/task-page.js"
import type { Handlers } from "../../team/context.js"
import { fileDiffHandler, taskChangesHandler } from "../code/changes.js"
import { viewColumns } from "./columns.js"
import { viewOrder } from "./order.js"
import { foreseeRecipient } from "./recipient.js"
import { viewChoices, viewRelations } from "./relations.js"

export const taskPageHandlers: Handlers<typeof taskPageOperations> = {
  board: { run: viewColumns },
  taskOrder: { run: viewOrder },
  taskChoices: { run: viewChoices },
  taskRelations: { run: (call, { id }) => viewRelations(call, id) },
  taskRecipient: { run: foreseeRecipient },
  taskChanges: taskChangesHandler,
  fileDiff: fileDiffHandler,
}
