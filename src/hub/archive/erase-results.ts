import { isDeepStrictEqual } from "node:util"
import { messageErased } from "../../contract/events/archive.js"
import { type Task, taskId } from "../../contract/task.js"
import { isRecord } from "../../core/json.js"
import { eraseReceipts, rewriteResults } from "../store/kept-results.js"
import { query } from "../store/query.js"
import type { WriteCall } from "../team/context.js"
import { viewTask } from "../work/task-view.js"
import { requireTask } from "../work/tasks.js"
import { ERASED } from "./redact.js"
import type { Target } from "./target.js"

// The result of a call with a key is kept, to answer a repeat. Kept results are untyped, so each kind is recognized by
// its fields. A result that holds erased words is redacted, or replaced by null.

const selectErased = query(({ selectFrom }) =>
  selectFrom("events").select(["message", "message_id"]).where("type", "=", messageErased.name),
)

export async function eraseInResults(call: WriteCall, target: Target | null): Promise<void> {
  const { tx, roster } = call
  const events = await tx.all(selectErased)
  const erased = new Set<unknown>(events.map(({ message_id }) => message_id))
  const isTarget = (name: unknown) =>
    typeof name === "string" && roster.findByAnyName(name)?.id === (target?.member ?? null)
  const erasedSeqs = events.flatMap(({ message }) => message ?? [])
  await eraseReceipts(tx, erasedSeqs)
  await rewriteResults(tx, async (result) => {
    if (!isRecord(result)) return result
    if ("waitingFor" in result) return target ? redactTask(call, target, result as Task) : result
    if (erased.has(result.id)) return null
    if (Array.isArray(result.claims) && result.claims.some(({ from, scope }) => scope && isTarget(from))) return null
    if (target?.member !== undefined && Array.isArray(result.reservations)) {
      if ([result.reservations, result.released].flat().some((one) => isRecord(one) && isTarget(one.holder)))
        return null
      // A warning quotes the pattern of a colleague's reservation.
      return "warnings" in result ? { ...result, warnings: [] } : result
    }
    if (!target || !("profile" in result)) return result
    // The result is a member, whose status lines may quote any task.
    return isTarget(result.name) ? null : { ...result, lastLine: null, lastInitiative: null }
  })
}

/** The stored task has been erased already, so a field of the kept copy may stay only if the task still has it. */
async function redactTask(call: WriteCall, { log, covers }: Target, { earlierCode, ...kept }: Task): Promise<Task> {
  const number = taskId.parse(kept.id)
  const isCovered = covers(log.writersOf(number))
  if (!isCovered && !kept.code) return kept
  const current = await viewTask(call, await requireTask(call.tx, number))
  // Its code may be that of a member who has written nothing on the task.
  const isSameCode = !kept.code || isDeepStrictEqual(kept.code, current.code)
  const code = isSameCode ? {} : { code: current.code, notes: [] }
  if (!isCovered) return { ...kept, ...code }
  const keptOrErased = (field: "title" | "text" | "blocker" | "result") =>
    kept[field] === current[field] ? kept[field] : ERASED
  return {
    ...kept,
    ...code,
    title: keptOrErased("title") ?? ERASED,
    text: keptOrErased("text") ?? ERASED,
    blocker: kept.blocker && keptOrErased("blocker"),
    result: kept.result && keptOrErased("result"),
    intent: kept.intent === current.intent ? kept.intent : null,
    data: isDeepStrictEqual(kept.data, current.data) ? kept.data : null,
    check: kept.check && current.check,
    progress: kept.progress.map((note) =>
      current.progress.some(({ text }) => text === note.text) ? note : { ...note, text: ERASED },
    ),
  }
}
