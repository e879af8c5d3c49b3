import type { ParsedInputOf } from "../../contract/operation.js"
import type { OperationName, operations } from "../../contract/operations.js"
import { taskId } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { requireMessage } from "../mail/messages.js"
import { guestOf, maySeeFolders } from "../team/access.js"
import type { Call, Handler, Handlers, WriteCall } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { recipientLimitError, requireMayPostIn, requireMaySend, requireMayWriteTo } from "../team/token-limits.js"
import { whoBlocked } from "../work/authorship.js"
import { nextTaskFor } from "../work/board.js"
import { guestTaskFilter, requireVisibleTasks } from "../work/guest-visibility.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, unfinishedTasks } from "../work/tasks.js"

// What an agent's token must pass, in operations that are written for the whole team. Mail has these rules in itself.

type Table = Handlers<typeof operations>
type Checks = {
  [Name in OperationName]?: (call: Call, input: ParsedInputOf<(typeof operations)[Name]>) => unknown
}

// A guest must not be able to keep the whole board, or every name, from the team.
const MOST_TASKS = 20
const MOST_ROOMS = 20

const seesTask = (call: Call, { id }: { id: number }) => requireVisibleTasks(call, call.speaker, [id])

/** They show the hub's own folders, so they are only for the roles that the human has put in charge of them. */
const leadsWorktrees = (call: Call) =>
  maySeeFolders(call) || requireCanManage(call, undefined, "look at the worktrees on the hub's machine")

const CHECKS: Checks = {
  send(call, { ref }) {
    const number = ref?.type === "task" ? taskId.safeParse(ref.value).data : undefined
    return number === undefined || seesTask(call, { id: number })
  },

  task: seesTask,
  progressTask: seesTask,
  unblockTask: seesTask,
  cancelTask: seesTask,
  handOffTask: seesTask,
  reserve: (call, { task }) => task === undefined || seesTask(call, { id: task }),
  claimTask: takesTask,
  claimNextTask: async (call) => takesTask(call, { id: (await nextTaskFor(call as WriteCall)).number }),
  finishTask: takesTask,

  async addTask(call, { owner, after = [], reviews }) {
    await requireVisibleTasks(call, call.speaker, reviews === undefined ? after : [...after, reviews])
    requireMayAssign(call, owner)
  },
  async editTask(call, { id, owner, after = [] }) {
    await requireVisibleTasks(call, call.speaker, [id, ...after])
    const task = await requireTask(call.tx, id)
    if (task.owner === null && call.roster.find(owner ?? "")?.id === call.speaker.id) await requireRoomForTask(call)
    // Its words reach whoever has the task.
    requireMayAssign(call, owner ?? (task.owner === null ? undefined : call.roster.get(task.owner).name))
  },
  async blockTask(call, { id, affects = [] }) {
    await takesTask(call, { id })
    if (affects.length === 0) return
    const { roster } = call
    requireMaySend(call, "blocker_alert")
    requireMayWriteTo(
      call,
      affects.flatMap((name) => roster.find(name) ?? roster.findGroup(name)?.members ?? []),
    )
  },

  claimRoute: (call, { id, scope }) => scope === undefined || speaksInRoomOf(call, id),
  deferRoute: (call, { id, to }) => to === undefined || speaksInRoomOf(call, id),
  synthesizeRoute: (call, { id }) => speaksInRoomOf(call, id),
  createRoom(call) {
    if (call.token?.limits?.to) throw recipientLimitError(call, "create a room")
    if (call.roster.rooms.filter(({ members }) => members?.includes(call.speaker.id)).length < MOST_ROOMS) return
    throw new EarshotError("forbidden", `a token may create no room once it is in ${MOST_ROOMS}.`, "Ask the human.")
  },

  worktree: leadsWorktrees,
  worktrees: leadsWorktrees,
}

export function confineGuests(handlers: Table): Table {
  const checked = Object.entries(CHECKS).map(([name, check]) => [
    name,
    withCheck(handlers[name as OperationName] as Handler, check as (call: Call, input: unknown) => unknown),
  ])
  return { ...handlers, ...Object.fromEntries(checked), tasks: withOwnTasksOnly(handlers.tasks) }
}

function withCheck(handler: Handler, check: (call: Call, input: unknown) => unknown): Handler {
  const { run, prepare } = handler
  const checkGuest = async (call: Call, input: unknown) => guestOf(call) && check(call, input)
  if (prepare) {
    return {
      ...handler,
      prepare: (services, input) =>
        services.read((call) => checkGuest(call, input)).then(() => prepare(services, input)),
    }
  }
  return { ...handler, run: (call: WriteCall, ...rest) => checkGuest(call, rest[0]).then(() => run(call, ...rest)) }
}

function withOwnTasksOnly(handler: Table["tasks"]): Table["tasks"] {
  return {
    async run(call, ...rest) {
      const board = await handler.run(call, ...rest)
      const guest = guestOf(call)
      if (!guest || typeof board !== "object") return board
      const numbers = board.tasks.map(({ id }) => taskId.parse(id))
      const open = (await loadTasks(call.tx, numbers)).filter(await guestTaskFilter(call, guest)).map(formatTaskId)
      return { tasks: board.tasks.filter(({ id }) => open.includes(id)) }
    },
  }
}

async function takesTask(call: Call, input: { id: number }): Promise<void> {
  const [task] = (await seesTask(call, input)) as [StoredTask]
  if (task.owner !== null) return
  // Whoever added it will hear how it goes.
  requireMayWriteTo(call, [call.roster.get(task.creator)])
  await requireRoomForTask(call)
}

async function requireRoomForTask({ tx, speaker }: Call): Promise<void> {
  // Blocking a free task keeps it from the team just as claiming does.
  const isHeld = (task: StoredTask) =>
    task.owner === null ? whoBlocked(task) === speaker.id : task.owner === speaker.id
  if ((await unfinishedTasks(tx)).filter(isHeld).length < MOST_TASKS) return
  throw new EarshotError(
    "forbidden",
    `a token may take or block no free task while it has ${MOST_TASKS} that it owns or has blocked.`,
    "Finish one, or hand it off.",
  )
}

/** Assigning sends a message. A task with no owner, or one that its owner drops, is offered to anyone. */
function requireMayAssign(call: Call, name: string | undefined): void {
  if (!call.token?.limits) return
  const owner = name?.trim() ? call.roster.requireActive(name) : undefined
  requireMaySend(call, "message")
  if (owner && owner.id !== call.speaker.id) requireMayWriteTo(call, [owner])
  else if (call.token.limits.to)
    throw recipientLimitError(call, "add or edit a task, except for someone else that it may write to")
}

async function speaksInRoomOf(call: Call, id: string): Promise<void> {
  const room = call.roster.roomWithId((await requireMessage(call, id)).room)
  if (room) requireMayPostIn(call, room)
}
