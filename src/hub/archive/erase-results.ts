import { isDeepStrictEqual } from "node:util"
import { messageErased } from "../../contract/events/archive.js"
import { type Task, taskId } from "../../contract/task.js"
import { isRecord } from "../../core/json.js"
import { eraseReceipts, rewriteResults } from "../store/call-keys.js"
import { query } from "../store/query.js"
import type { WriteCall } from "../team/context.js"
import { viewTask } from "../work/task-view.js"
import { requireTask } from "../work/tasks.js"
import { ERASED } from "./redact.js"
import type { Target } from "./target.js"

// A call with a key leaves its result behind, for a repeat. Only results about what was erased are changed.

const selectErased = query(({ db, team }) =>
  db
    .selectFrom("events")
    .select(["message", "message_id"])
    .where("team", "=", team)
    .where("type", "=", messageErased.name),
)

export async function eraseInResults(call: WriteCall, target: Target | null): Promise<void> {
  const { tx, roster } = call
  const events = await tx.all(selectErased)
  const erased = new Set<unknown>(events.map(({ message_id }) => message_id))
  const isTarget = (name: unknown) =>
    typeof name === "string" && roster.findByAnyName(name)?.id === (target?.member ?? null)
  await eraseReceipts(
    tx,
    events.flatMap(({ message }) => message ?? []),
  )
  await rewriteResults(tx, async (result) => {
    if (!isRecord(result)) return result
    if ("waitingFor" in result) return target ? withoutErasedFields(call, target, result as Task) : result
    if (erased.has(result.id)) return null
    if (Array.isArray(result.claims) && result.claims.some(({ from, scope }) => scope && isTarget(from))) return null
    if (target?.member !== undefined && Array.isArray(result.reservations)) {
      if ([result.reservations, result.released].flat().some((one) => isRecord(one) && isTarget(one.holder)))
        return null
      // A warning quotes the pattern of a colleague's reservation.
      return "warnings" in result ? { ...result, warnings: [] } : result
    }
    if (!target || !("profile" in result)) return result
    // A member's latest lines may quote any task.
    return isTarget(result.name) ? null : { ...result, lastLine: null, lastInitiative: null }
  })
}

/** The task itself is clean by now, so whatever it still says may stay. */
async function withoutErasedFields(call: WriteCall, { log, covers }: Target, kept: Task): Promise<Task> {
  const number = taskId.parse(kept.id)
  if (!covers(log.writersOf(number))) return kept
  const now = await viewTask(call, await requireTask(call.tx, number))
  const ifStillThere = (field: "title" | "text" | "blocker" | "result") =>
    kept[field] === now[field] ? kept[field] : ERASED
  return {
    ...kept,
    title: ifStillThere("title") ?? ERASED,
    text: ifStillThere("text") ?? ERASED,
    blocker: kept.blocker && ifStillThere("blocker"),
    result: kept.result && ifStillThere("result"),
    intent: kept.intent === now.intent ? kept.intent : null,
    data: isDeepStrictEqual(kept.data, now.data) ? kept.data : null,
    progress: kept.progress.map((note) =>
      now.progress.some(({ text }) => text === note.text) ? note : { ...note, text: ERASED },
    ),
  }
}
