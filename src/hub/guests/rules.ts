import type { Operation, OutputOf, ParsedInputOf } from "../../contract/operation.js"
import { type OperationName, operations } from "../../contract/operations.js"
import { taskId } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { requireMessage } from "../mail/messages.js"
import { isGuestCall, maySeeFolders } from "../team/access.js"
import type { Call, Handler, Handlers, WriteCall } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { recipientLimitError, requireMayPostIn, requireMaySend, requireMayWriteTo } from "../team/token-limits.js"
import { PARKED } from "../team/waits.js"
import { whoBlocked } from "../work/authorship.js"
import { nextTaskFor } from "../work/board.js"
import { guestTaskFilter, requireVisibleTasks } from "../work/guest-visibility.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { withoutDropbox } from "./hidden-folders.js"

// The rules that operations name in their `guest` field, so that handlers written for the whole team are safe for
// guests. A rule is a check, which runs before the handler and throws to refuse, or a filter of the handler's result.

type Entry = (typeof operations)[OperationName]
type RuleName = Exclude<Extract<Entry, { guest: string }>["guest"], "open">
type Rule<O extends Operation = Operation> =
  | ((call: Call, input: ParsedInputOf<O>) => unknown)
  | { filter(call: Call, output: OutputOf<O>): OutputOf<O> | Promise<OutputOf<O>> }

// Without these limits, a guest could keep every task, or every room name, from the team.
const MAX_TASKS = 20
const MAX_ROOMS = 20

/** The type requires one rule for each name in the contract, and no others. */
const RULES: { [Name in RuleName]: Rule<Extract<Entry, { guest: Name }>> } = {
  seesTask: (call, { id }) => requireVisibleTasks(call, id),
  seesTasks: (call, { ids }) => requireVisibleTasks(call, ...ids),
  seesReservedTask: (call, { task }) => requireVisibleTasks(call, task),
  seesReferencedTask: (call, { ref }) =>
    ref?.type === "task" && requireVisibleTasks(call, taskId.safeParse(ref.value).data),
  mayTakeTask: (call, { id }) => requireMayTake(call, id),
  mayTakeNextTask: async (call) => requireMayTake(call, (await nextTaskFor(call as WriteCall)).number),
  async mayAddTask(call, { owner, after = [], reviews }) {
    await requireVisibleTasks(call, ...after, reviews)
    requireMayAssign(call, owner)
  },
  async mayEditTask(call, { id, owner, after = [] }) {
    await requireVisibleTasks(call, id, ...after)
    const task = await requireTask(call.tx, id)
    if (task.owner === null && call.roster.find(owner ?? "")?.id === call.speaker.id) await requireBelowTaskLimit(call)
    // An edit puts the guest's words before the task's owner, so it counts as writing to that member.
    requireMayAssign(call, owner ?? (task.owner === null ? undefined : call.roster.get(task.owner).name))
  },
  async mayBlockTask(call, { id, affects = [] }) {
    await requireMayTake(call, id)
    if (affects.length === 0) return
    const affected = affects.flatMap((name) => call.roster.find(name) ?? call.roster.findGroup(name)?.members ?? [])
    requireMaySend(call, "blocker_alert")
    requireMayWriteTo(call, affected)
  },
  visibleTasksOnly: {
    async filter(call, { tasks }) {
      const numbers = tasks.map(({ id }) => taskId.parse(id))
      const stored = await loadTasks(call.tx, numbers)
      const visible = stored.filter(await guestTaskFilter(call, call.speaker)).map(formatTaskId)
      return { tasks: tasks.filter(({ id }) => visible.includes(id)) }
    },
  },

  mayPostInRoom: (call, { id }) => requireMayPostInRoomOf(call, id),
  mayPostScope: (call, { id, scope }) => scope === undefined || requireMayPostInRoomOf(call, id),
  mayPassPostOn: (call, { id, to }) => to === undefined || requireMayPostInRoomOf(call, id),
  mayCreateRoom(call) {
    if (call.token?.limits?.to) throw recipientLimitError(call, "create a room")
    if (call.roster.rooms.filter(({ members }) => members?.includes(call.speaker.id)).length < MAX_ROOMS) return
    throw new EarshotError("forbidden", `a token may create no room once it is in ${MAX_ROOMS}.`, "Ask the human.")
  },

  // A worktree's details name folders on the hub's machine.
  leadsWorktrees: (call) =>
    maySeeFolders(call) || requireCanManage(call, undefined, "look at the worktrees on the hub's machine"),
  hidesSnapshotFolder: {
    filter: (call, file) => (maySeeFolders(call) ? file : { ...file, path: withoutDropbox(call.dir, file.path) }),
  },
  // A hook's result holds mail that is already formatted as text.
  hidesRefFolders: {
    filter: (call, result) =>
      maySeeFolders(call) ? result : { ...result, text: withoutDropbox(call.dir, result.text, "Ref: file:") },
  },
}

/** Wraps the handler of each operation that names a rule. */
export function withGuestRules(handlers: Handlers<typeof operations>): Handlers<typeof operations> {
  const wrapped = Object.entries<Operation>(operations).map(([name, { guest }]) => {
    const [handler, rule] = [handlers[name as OperationName] as Handler, RULES[guest as RuleName] as Rule | undefined]
    return [name, rule ? withRule(handler, rule) : handler]
  })
  return Object.fromEntries(wrapped)
}

function withRule(handler: Handler, rule: Rule): Handler {
  const { run, prepare } = handler
  if ("filter" in rule) {
    const filter = (call: Call, output: unknown) =>
      isGuestCall(call) && output !== PARKED ? rule.filter(call, output) : output
    return { ...handler, run: async (call: WriteCall, ...rest) => filter(call, await run(call, ...rest)) }
  }
  const check = async (call: Call, input: unknown) => isGuestCall(call) && rule(call, input)
  const checked: Handler = {
    ...handler,
    run: (call: WriteCall, ...rest) => check(call, rest[0]).then(() => run(call, ...rest)),
  }
  if (!prepare) return checked
  // `prepare` acts outside the call's transaction, so the check must come before it too.
  return {
    ...checked,
    prepare: (context, input) => context.read((call) => check(call, input)).then(() => prepare(context, input)),
  }
}

async function requireMayTake(call: Call, id: number): Promise<void> {
  const [task] = (await requireVisibleTasks(call, id)) as [StoredTask]
  if (task.owner !== null) return
  // The task's creator will be told how it goes.
  requireMayWriteTo(call, [call.roster.get(task.creator)])
  await requireBelowTaskLimit(call)
}

async function requireBelowTaskLimit({ tx, speaker }: Call): Promise<void> {
  // Blocking a free task keeps it from the team just as claiming does.
  const isHeld = (task: StoredTask) => (task.owner ?? whoBlocked(task)) === speaker.id
  if ((await unfinishedTasks(tx)).filter(isHeld).length < MAX_TASKS) return
  throw new EarshotError(
    "forbidden",
    `a token may take or block no free task while it has ${MAX_TASKS} that it owns or has blocked.`,
    "Finish one, or hand it off.",
  )
}

/** Assigning a task sends a message: to its owner, or to anyone if it has none or the owner drops it. */
function requireMayAssign(call: Call, name: string | undefined): void {
  if (!call.token?.limits) return
  const owner = name?.trim() ? call.roster.requireActive(name) : undefined
  requireMaySend(call, "message")
  if (owner && owner.id !== call.speaker.id) requireMayWriteTo(call, [owner])
  else if (call.token.limits.to)
    throw recipientLimitError(call, "add or edit a task, except for someone else that it may write to")
}

async function requireMayPostInRoomOf(call: Call, post: string): Promise<void> {
  const room = call.roster.roomWithId((await requireMessage(call, post)).room)
  if (room) requireMayPostIn(call, room)
}
