import { taskCancelled, taskFinished } from "../../contract/events/work.js"
import type { overlapOperations } from "../../contract/operations/overlaps.js"
import type { Output } from "../../contract/operations.js"
import type { Overlap } from "../../contract/overlap.js"
import { describeSide, describeSides } from "../../contract/wording/overlaps.js"
import { describeFiles } from "../../contract/wording/worktree.js"
import { EarshotError } from "../../core/errors.js"
import { listRepositories } from "../../shared/local/repositories.js"
import { type Handler, optionalReaction, type PrepareContext, type Reaction } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { overlapsOfTasks } from "./by-task.js"
import { loadLedger, stampsOf } from "./conflicts.js"
import { conflictsAfter, finishLook, startLook, tellLeads } from "./look.js"
import type { Side } from "./sides.js"
import { type Finding, type Survey, surveyAll } from "./survey.js"

const OLD_GIT = "Whether these conflict is not known: trying a merge takes git 2.39 or later."

export const overlapsHandler: Handler<typeof overlapOperations.overlaps, Output<"overlaps">> = {
  async prepare(context, { byTask }) {
    const { findings, failures } = await lookAfresh(context)
    const broken = listRepositories(await context.read(async (call) => requireRepository(call))).filter(
      ({ problem }) => problem,
    )
    const unread = findings.filter(({ unread, conflicts }) => conflicts && unread.length > 0)
    return {
      overlaps: findings.map(viewFinding).sort((a, b) => Math.sign(b.conflicts.length) - Math.sign(a.conflicts.length)),
      notes: [
        ...(findings.some(({ conflicts }) => conflicts === null) ? [OLD_GIT] : []),
        ...broken.map(({ name }) => `${name} is left out, since its link is broken.`),
        ...failures.map(({ side, cause }) => `The worktree of ${describeSide(viewSide(side))} is left out: ${cause}`),
        ...unread.map(describeUnread),
      ],
      ...(byTask && { tasks: await context.read((call) => overlapsOfTasks(call, findings)) }),
    }
  },
  run: async (_call, _input, found) => found,
}

export const overlapReactions: Reaction[] = [taskFinished, taskCancelled].map((on) =>
  optionalReaction<object>(on, tellLeads),
)

/** Before a human is shown the stored conflicts: looks again if one may have been mended, as by the human's own merge. */
export async function refreshConflicts(context: PrepareContext): Promise<void> {
  const isStale = await context.read(async (call) => {
    if (!call.speaker.human || call.root === null) return false
    const { conflicts } = await loadLedger(call)
    return conflicts.some(
      (conflict) => JSON.stringify(stampsOf(call.root, conflict)) !== JSON.stringify(conflict.stamps),
    )
  })
  if (!isStale) return
  // A fault of git's must not keep the human from the rest of the status.
  await lookAfresh(context).catch((cause: unknown) => {
    if (!(cause instanceof EarshotError)) throw cause
  })
}

async function lookAfresh({ read, change }: PrepareContext): Promise<Survey> {
  const start = await read(startLook)
  const survey = await surveyAll(start.repositories)
  const conflicts = conflictsAfter(start, survey)
  if (JSON.stringify(conflicts) !== JSON.stringify(start.ledger.conflicts))
    await change((call) => finishLook(call, start, conflicts))
  return survey
}

function viewSide({ members, branch }: Side): Overlap["sides"][number] {
  return { members: members.map(({ name }) => name), branch }
}

function viewFinding({ repository, sides, files, conflicts }: Finding): Overlap {
  const shown = sides.map(viewSide)
  const members = shown.flatMap((side) => side.members)
  return { members, files, conflicts: conflicts ?? [], repository: repository.name, sides: shown }
}

function describeUnread(finding: Finding): string {
  const [who, files] = [describeSides(viewFinding(finding)), describeFiles(finding.unread)]
  return `Whether ${who} conflict in ${files} is not known: the uncommitted files are too large or too many, or could not be read.`
}
