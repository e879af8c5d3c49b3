import { memberCameBack, restEnded } from "../../contract/events/character.js"
import { messageSent, messageWithdrawn } from "../../contract/events/mail.js"
import { memberIdle, memberRetired, settingsApplied, teamResumed } from "../../contract/events/team.js"
import { taskChanged, taskProgressed } from "../../contract/events/work.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { workOperations } from "../../contract/operations/work.js"
import type { Task } from "../../contract/task.js"
import { describeReceipt } from "../../contract/wording/receipt.js"
import { checkSize } from "../../core/limits.js"
import { noStandInNotes } from "../character/stand-ins.js"
import {
  type Call,
  type Handlers,
  optionalReaction,
  type Reaction,
  reaction,
  type TimerHandlers,
  type WriteCall,
} from "../team/context.js"
import {
  ABSENCE_TIMER,
  checkOwnerAbsence,
  RESTARTED_ABSENCE_TIMER,
  reopenTasksOf,
  resetAbsenceTimer,
} from "./absence.js"
import { retryRefusedAssignments, updateReadiness } from "./assignment.js"
import { awaitTasksHandler, notifyTaskWaiters } from "./await-tasks.js"
import { blockTask, unblockTask } from "./blocking.js"
import { addTask, claimTask, requireOwnOrFree } from "./board.js"
import { cancelTask } from "./cancelling.js"
import { claimNextWithCode, showTaskHandler, withCode, withEarlierCode } from "./code/handlers.js"
import { uncommittedNotes } from "./code/telling.js"
import { reportDeadEnds } from "./dead-ends.js"
import { editTask } from "./editing.js"
import { finishTask } from "./finishing.js"
import { handOff, takeBackRejected, takeBackWithdrawn } from "./handoff.js"
import { absenceNotes, ownerOf, predictRefusal } from "./notify.js"
import { checkNudges, NUDGE_TIMER } from "./nudges.js"
import { replaceWithdrawnAssignment } from "./owner-mail.js"
import { taskPageHandlers } from "./page/handlers.js"
import { requireUnfinished } from "./permissions.js"
import { assignmentMessage } from "./request-message.js"
import { endReservationsHeldBy, reservationHandlers } from "./reservations.js"
import { catchUpAfterRest, describeRedirect, staysWithOwner } from "./resting-owners.js"
import { mergeIntoOpenedReview } from "./review-rounds.js"
import { requireUnchanged } from "./stale-edits.js"
import { taskNeedsReactions } from "./task-needs.js"
import { insertNote, viewTask } from "./task-view.js"
import { formatTaskId, latestFinishedTasks, requireTask, type StoredTask, unfinishedTasks } from "./tasks.js"

const MAX_FINISHED_LISTED = 200

/** Runs `work` on an unfinished task. Returns the updated task, with any notes that `work` returned. */
async function withTask(call: WriteCall, number: number, work: (task: StoredTask) => Promise<unknown>): Promise<Task> {
  const outcome = await work(await requireUnfinished(call, number))
  return { ...(await viewTask(call, await requireTask(call.tx, number))), notes: Array.isArray(outcome) ? outcome : [] }
}

/** The handler of an operation that changes the task `input.id`. */
function onTask<Input extends { id: number }>(
  work: (call: WriteCall, task: StoredTask, input: Input) => Promise<unknown>,
) {
  return { run: (call: WriteCall, input: Input) => withTask(call, input.id, (task) => work(call, task, input)) }
}

const editHandler = onTask<ParsedInputOf<typeof workOperations.editTask>>(
  async (call, task, { id, owner, key, was, ...edits }) => {
    if (was) requireUnchanged(call, task, { ...edits, owner }, was)
    const newOwner = owner === undefined ? undefined : owner.trim() ? call.roster.requireActive(owner) : null
    const notes = await editTask(call, task, edits, newOwner)
    const edited = await requireTask(call.tx, id)
    const isAssignedAnew = edited.owner !== task.owner || (edited.assignment?.refusal ?? task.assignment?.refusal)
    if (isAssignedAnew && edited.claimedAt === null) notes.push(...(await assignmentNotes(call, edited)))
    // A new dependency of a revision or a review may make a dead end for other tasks.
    return [...notes, ...(await reportDeadEnds(call, edits.after ? {} : { only: id }))]
  },
)

const claimHandler = {
  async run(call: WriteCall, { id }: { id: number }) {
    const view = await withTask(call, id, async (task) => {
      const { block } = await claimTask(call, task)
      return block ? [`${formatTaskId(task)} is yours, and stays blocked until someone unblocks it.`] : []
    })
    const task = await requireTask(call.tx, id)
    // The message that gave the task to its owner has told of the earlier code.
    return task.assignment?.message || task.handoff ? view : withEarlierCode(call, task, view)
  },
}

/** An owner that reports progress has plainly started. */
function startsByReporting({ speaker }: Call, { owner, state, readySince }: StoredTask): boolean {
  return owner === speaker.id && state === "open" && readySince !== null
}

const progressHandler = onTask<{ id: number; text: string }>(async (call, task, { text }) => {
  const { tx, speaker, settings } = call
  checkSize("the note", text, null, settings.limits)
  if (startsByReporting(call, task)) await claimTask(call, task)
  tx.emit(taskProgressed, { actor: speaker }, { task: formatTaskId(task) })
  await insertNote(tx, task, speaker.id, text)
  return ["Reporting Rule: the note is on the task, and wakes nobody."]
})

export const workHandlers: Handlers<typeof workOperations> = {
  ...reservationHandlers,
  ...taskPageHandlers,

  addTask: {
    async run(call, { owner, key, ...given }) {
      const assignee = owner ? call.roster.requireActive(owner) : null
      const task = (await mergeIntoOpenedReview(call, given, assignee)) ?? (await addTask(call, given, assignee))
      return withTask(call, task.number, async (added) => [
        ...(await assignmentNotes(call, added)),
        // A new review may resolve a dead end for other tasks.
        ...(await reportDeadEnds(call, added.reviews === null ? { only: added.number } : {})),
      ])
    },
    repeat: { neverExpires: true },
  },

  editTask: withCode("release", editHandler, async (call, task, { owner, priority = task.priority }) => {
    const intended = call.roster.find(owner ?? "")
    return owner !== undefined && !(intended && (await staysWithOwner(call, { ...task, priority }, intended)))
  }),

  claimTask: withCode("claim", claimHandler),
  claimNextTask: claimNextWithCode(claimHandler),

  progressTask: withCode("claim", progressHandler, startsByReporting),

  finishTask: withCode(
    "finish",
    onTask(async (call, task, { id, ...outcome }) => [
      ...uncommittedNotes(task),
      ...(await finishTask(call, task, outcome)),
    ]),
    (call, task) => {
      // No git is read for another's task. If that became the caller's before the write, it would be done unchecked.
      if (!call.speaker.human) requireOwnOrFree(call, task)
      return true
    },
  ),
  blockTask: onTask((call, task, { why, affects }) => blockTask(call, task, why, affects)),
  cancelTask: withCode("release", onTask(cancelTask)),

  unblockTask: onTask(async (call, task) => {
    await unblockTask(call, task)
    const [started] = await updateReadiness(call, call.speaker, task)
    return started?.assignment?.refusal ? assignmentNotes(call, started) : []
  }),

  handOffTask: withCode(
    "release",
    onTask(async (call, task, note) => {
      const receipt = await handOff(call, task, note)
      await updateReadiness(call, call.speaker, task)
      return [...uncommittedNotes(task), ...describeReceipt({ ...receipt, request: null })]
    }),
  ),

  awaitTasks: awaitTasksHandler,

  task: showTaskHandler,

  tasks: {
    async run(call, { owner: name, state }) {
      const owner = name === undefined ? undefined : call.roster.require(name).id
      const unfinished = (await unfinishedTasks(call.tx)).filter(
        (task) => (owner ?? task.owner) === task.owner && (state ?? task.state) === task.state,
      )
      const finished = await latestFinishedTasks(call.tx, MAX_FINISHED_LISTED, { owner, state })
      const shown = [...unfinished, ...finished].sort((a, b) => a.number - b.number)
      const tasks: Task[] = []
      for (const task of shown) tasks.push(await viewTask(call, task, 1))
      return { tasks }
    },
  },
}

async function assignmentNotes(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { assignment } = task
  const stillBlocked = task.block ? [`${formatTaskId(task)} stays blocked until someone unblocks it.`] : []
  const owner = ownerOf(call, task)
  if (!owner || owner.id === call.speaker.id) return stillBlocked
  if (assignment?.refusal) return [`${owner.name} was not told, since ${assignment.refusal}`, ...stillBlocked]
  const mail = assignment?.isTold ? null : assignmentMessage(call, task)
  const refusal = mail && (await predictRefusal(call, task, mail))
  if (refusal) return [`As things stand, ${owner.name} won't be sent the task when it can start, since ${refusal}`]
  const when = assignment?.isTold ? "has been sent the task" : "will be sent the task when it can start"
  return [
    ...(owner.stall ? absenceNotes(call, owner) : []),
    ...(assignment?.insteadOf ? [describeRedirect(call, call.roster.get(assignment.insteadOf), owner)] : []),
    ...noStandInNotes(call, owner),
    `Assignment Rule: ${owner.name} ${when}. It needs no message.`,
    ...(owner.stall ? [] : absenceNotes(call, owner)),
    ...stillBlocked,
  ]
}

export const workTimers: TimerHandlers = {
  [NUDGE_TIMER.kind]: checkNudges,
  [ABSENCE_TIMER]: checkOwnerAbsence,
  [RESTARTED_ABSENCE_TIMER]: (context, number) => checkOwnerAbsence(context, number, true),
}

export const workReactions: Reaction[] = [
  reaction(messageSent, async (context, { kind }, message) => {
    if (kind === "rejection" && message !== null) await takeBackRejected(context, message)
  }),
  reaction(messageWithdrawn, async (context, _, message) => {
    if (message === null) return
    await takeBackWithdrawn(context, message)
    await replaceWithdrawnAssignment(context, message)
  }),
  reaction(settingsApplied, async (context) => {
    // Format 10 marked a task ready as soon as the one before it was cancelled, even if others were still to come.
    for (const task of await unfinishedTasks(context.tx))
      if (task.readySince !== null) await updateReadiness(context, null, task)
    await retryRefusedAssignments(context)
  }),
  reaction(taskChanged, async (context, { number }) => {
    await resetAbsenceTimer(context, await requireTask(context.tx, number))
    await checkNudges(context)
  }),
  notifyTaskWaiters,
  ...[memberIdle, teamResumed, restEnded].map((event) => reaction(event, checkNudges)),
  optionalReaction(memberCameBack, catchUpAfterRest),
  ...taskNeedsReactions,
  reaction(memberRetired, async (context, { memberId }) => {
    await reopenTasksOf(context, memberId)
    await endReservationsHeldBy(context, memberId)
  }),
]
