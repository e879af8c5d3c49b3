import { taskErased } from "../../contract/events/archive.js"
import type { OutputOf, ParsedInputOf } from "../../contract/operation.js"
import type { archiveOperations } from "../../contract/operations/archive.js"
import { taskId } from "../../contract/task.js"
import { EarshotError, toFailure } from "../../core/errors.js"
import { contentOf, findMessage, loadMessages, requireMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { Call, Handler, PrepareContext, WriteCall } from "../team/context.js"
import { formatTaskId, requireTask } from "../work/tasks.js"
import { deleteQueuedFiles } from "./erase-files.js"
import { eraseMemberData } from "./erase-member.js"
import { eraseMessages, eraseWordsIn } from "./erase-messages.js"
import { eraseInResults } from "./erase-results.js"
import { eraseInTasks } from "./erase-tasks.js"
import { loadTarget, type Target } from "./target.js"

// Erasing removes the words of one message, one task or one member from wherever the hub has copied them, and leaves
// ids, states and the audit log's hash chain intact. Copies are found by record, never by searching for the text: a
// task stores who wrote each field, and a message that the hub worded stores where it quotes whom.
//
// 1. Tasks and the member's profile, in one transaction, so that the hub has nothing left to quote from then on.
// 2. Messages, in batches, so that the team's other work goes on in between. Each change is logged with its new digest.
// 3. The results that are kept for repeated calls.
// 4. Files in the dropbox, and old copies in the database's own files.
//
// Every step is idempotent, so an erase that fails or is interrupted is completed by running it again.

type Erase = typeof archiveOperations.erase
type Erased = OutputOf<Erase>

const BATCH_SIZE = 100

/** The member's own messages, and those that the hub has worded, which may hold quotes. An erased one has no salt. */
const selectCandidates = query(({ selectFrom }, p: { member: number; after: number }) =>
  selectFrom("messages")
    .select("seq")
    .where("seq", ">", p.after)
    .where("salt", "!=", "")
    .where((eb) => eb.or([eb("sender", "=", p.member), eb("via", "=", "hub"), eb("kind", "=", "handoff")]))
    .orderBy("seq")
    .limit(BATCH_SIZE),
)

export const eraseHandler: Handler<Erase, Erased> = {
  async prepare(context, input) {
    const { target, ...erased } = await context.change((call) => eraseFirstStep(call, input))
    if (target) erased.messages = await eraseInMessages(context, target)
    await context.change((call) => eraseInResults(call, target))
    await eraseOnDisk(context)
    return erased
  },
  run: async (_call, _input, erased) => erased,
}

/** Null if a single message is to be erased. */
async function resolveTarget(
  { tx, roster }: Call,
  { message, task, member }: ParsedInputOf<Erase>,
): Promise<Target | null> {
  if ([message, task, member].filter((given) => given !== undefined).length !== 1)
    throw new EarshotError("invalid_input", "give a message, a task or a member to erase, and only one of them.")
  if (member !== undefined) return loadTarget(tx, { member: roster.require(member).id })
  // A lone id is a task's if it looks like one and no message has it.
  const isTask = message !== undefined && /^t\d+$/.test(message) && !(await findMessage(tx, message))
  const number = isTask ? taskId.safeParse(message).data : task
  return number === undefined ? null : loadTarget(tx, { task: (await requireTask(tx, number)).number })
}

async function eraseFirstStep(
  call: WriteCall,
  input: ParsedInputOf<Erase>,
): Promise<Erased & { target: Target | null }> {
  const target = await resolveTarget(call, input)
  if (!target) {
    const messages = [await requireMessage(call, input.message ?? "")].filter((message) => !contentOf(message).erased)
    return { target, messages: await eraseMessages(call, messages), tasks: 0 }
  }
  if (target.member !== undefined) await eraseMemberData(call, target.member)
  if (target.task !== undefined) call.tx.emit(taskErased, { actor: call.speaker }, { task: formatTaskId(target.task) })
  return { target, messages: 0, tasks: await eraseInTasks(call, target) }
}

/** Returns how many messages were changed. */
async function eraseInMessages(context: PrepareContext, target: Target, after = 0): Promise<number> {
  const { count, last } = await context.change(async (call) => {
    const seqs = (await call.tx.all(selectCandidates, { member: target.member ?? -1, after })).map(({ seq }) => seq)
    return { count: await eraseWordsIn(call, target, await loadMessages(call.tx, seqs)), last: seqs.at(-1) }
  })
  return last === undefined ? count : count + (await eraseInMessages(context, target, last))
}

async function eraseOnDisk(context: PrepareContext): Promise<void> {
  const files = await deleteQueuedFiles(context)
  const database = await context.store.scrub().then(
    () => null,
    (cause) => {
      const { message, hint = "Mend that" } = toFailure(cause).error
      const problem = `old copies remain in the database's files, since ${message.replace(/\.$/, "")}`
      return { problem, fix: hint.replace(/\.$/, "") }
    },
  )
  const failures = [files, database].filter((one) => one !== null)
  if (failures.length === 0) return
  throw new EarshotError(
    "erase_incomplete",
    `the words no longer show anywhere, but ${failures.map(({ problem }) => problem).join(", and ")}.`,
    `${failures.map(({ fix }) => fix).join(". ")}. Then run the same erase again, which completes it.`,
  )
}
