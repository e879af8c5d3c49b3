import { taskErased } from "../../contract/events/archive.js"
import type { OutputOf, ParsedInputOf } from "../../contract/operation.js"
import type { archiveOperations } from "../../contract/operations/archive.js"
import { taskId } from "../../contract/task.js"
import { EarshotError, toFailure } from "../../core/errors.js"
import { contentOf, findMessage, loadMessages, requireMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { Call, Handler, PrepareContext, WriteCall } from "../team/context.js"
import { formatTaskId, requireTask } from "../work/tasks.js"
import { eraseListedFiles } from "./erase-files.js"
import { eraseOwnWords } from "./erase-member.js"
import { eraseMessages, eraseWordsIn } from "./erase-messages.js"
import { eraseInResults } from "./erase-results.js"
import { eraseInTasks } from "./erase-tasks.js"
import { type Target, targetOf } from "./target.js"

type Erase = typeof archiveOperations.erase
type Erased = OutputOf<Erase>

const STEP = 100

/** The member's own, and those that the hub has worded, in which it may have repeated someone's words. */
const selectCandidates = query(({ db, team }, p: { member: number; after: number }) =>
  db
    .selectFrom("messages")
    .select("seq")
    .where("team", "=", team)
    .where("seq", ">", p.after)
    .where("salt", "!=", "")
    .where((eb) => eb.or([eb("sender", "=", p.member), eb("via", "=", "hub"), eb("kind", "=", "handoff")]))
    .orderBy("seq")
    .limit(STEP),
)

/** It goes in steps, between which the team's other work gets its turn. If it is cut short, it can be run again. */
export const eraseHandler: Handler<Erase, Erased> = {
  async prepare(services, input) {
    const { target, ...erased } = await services.change((call) => begin(call, input))
    if (target) erased.messages = await eraseInMessages(services, target)
    await services.change((call) => eraseInResults(call, target))
    await eraseOnDisk(services)
    return erased
  },
  run: async (_call, _input, erased) => erased,
}

/** Null for one message. */
async function targetIn({ tx, roster }: Call, { message, task, member }: ParsedInputOf<Erase>): Promise<Target | null> {
  if ([message, task, member].filter((given) => given !== undefined).length !== 1)
    throw new EarshotError("invalid_input", "give a message, a task or a member to erase, and only one of them.")
  if (member !== undefined) return targetOf(tx, { member: roster.require(member).id })
  // An id that is no message's may be a task's.
  const isTask = message !== undefined && /^t\d+$/.test(message) && !(await findMessage(tx, message))
  const number = isTask ? taskId.safeParse(message).data : task
  return number === undefined ? null : targetOf(tx, { task: (await requireTask(tx, number)).number })
}

/** Tasks go first and at once, so that the hub has nothing left to quote while the messages are gone through. */
async function begin(call: WriteCall, input: ParsedInputOf<Erase>): Promise<Erased & { target: Target | null }> {
  const target = await targetIn(call, input)
  if (!target) {
    const messages = [await requireMessage(call, input.message ?? "")].filter((message) => !contentOf(message).erased)
    return { target, messages: await eraseMessages(call, messages), tasks: 0 }
  }
  if (target.member !== undefined) await eraseOwnWords(call, target.member)
  if (target.task !== undefined) call.tx.emit(taskErased, { actor: call.speaker }, { task: formatTaskId(target.task) })
  return { target, messages: 0, tasks: await eraseInTasks(call, target) }
}

async function eraseInMessages(services: PrepareContext, target: Target): Promise<number> {
  let messages = 0
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after
    const { count, last } = await services.change((call) => eraseNext(call, target, from))
    messages += count
    after = last
  }
  return messages
}

async function eraseNext(call: WriteCall, target: Target, after: number): Promise<{ count: number; last?: number }> {
  const seqs = (await call.tx.all(selectCandidates, { member: target.member ?? -1, after })).map(({ seq }) => seq)
  return { count: await eraseWordsIn(call, target, await loadMessages(call.tx, seqs)), last: seqs.at(-1) }
}

async function eraseOnDisk(services: PrepareContext): Promise<void> {
  const files = await eraseListedFiles(services)
  const database = await services.store.scrub().then(
    () => null,
    (cause) => {
      const { message, hint = "Mend that" } = toFailure(cause).error
      const problem = `old copies remain in the database's files, since ${message.replace(/\.$/, "")}`
      return { problem, fix: hint.replace(/\.$/, "") }
    },
  )
  const left = [files, database].filter((one) => one !== null)
  if (left.length === 0) return
  throw new EarshotError(
    "erase_incomplete",
    `the words no longer show anywhere, but ${left.map(({ problem }) => problem).join(", and ")}.`,
    `${left.map(({ fix }) => fix).join(". ")}. Then run the same erase again, which completes it.`,
  )
}
