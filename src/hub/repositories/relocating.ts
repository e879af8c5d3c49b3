import { sep } from "node:path"
import type { WriteCall } from "../team/context.js"
import { moveWorkplaces } from "../team/workplaces.js"
import { moveReservations } from "../work/reservations.js"
import { listWorktrees, saveRecord } from "../worktrees/records.js"

/** Has worktrees, reservations and agents follow a repository that is linked again in another place. */
export async function relocate(call: WriteCall, from: string, to: string): Promise<void> {
  const moved = (path: string) => ((path + sep).startsWith(from + sep) ? to + path.slice(from.length) : path)
  for (const record of await listWorktrees(call))
    if (record.repository === from) await saveRecord(call, { ...record, repository: to, path: moved(record.path) })
  await moveReservations(call, moved)
  await moveWorkplaces(call, moved)
}
