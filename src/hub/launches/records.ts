import { downChanged } from "../../contract/events/launches.js"
import { isStillRunning } from "../../core/processes.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import { isDown, type Launch } from "../team/launch-state.js"
import { isOnThisMachine, type Session, THIS_MACHINE } from "../team/sessions.js"
import { fromStoredPath, toStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { updateTurns } from "../turns/record.js"
import { descendsFrom } from "./processes.js"

export type Launched = Teammate & { turns: { launch: Launch } }

/** A process's id means nothing on another machine, so a launch is left to the hubs of its own. */
export function isLaunchedHere(member: Teammate): member is Launched {
  return member.turns.launch?.machine === THIS_MACHINE && !member.retired
}

/** Whether it stays ended until somebody asks for it. */
export function isLeftEnded({ state }: Launch): boolean {
  return state === "over" || state === "down"
}

/** Whether the program's parent, which is `earshot run` or the pane's launcher, is still there. */
export function isParentRunning({ runner, pane }: Launch): boolean {
  const parent = runner ?? pane?.process
  return parent !== undefined && isStillRunning(parent)
}

/** Whether the window is the launched program's. One whose process isn't known is taken to be. */
export function runsIn(window: Session, launch: Launch): boolean {
  const parent = launch.runner ?? launch.pane?.process
  if (!parent || !isOnThisMachine(window) || !isStillRunning(parent)) return false
  return !window.process || descendsFrom(window.process, parent)
}

type NewLaunch = Pick<Launch, "program" | "folder"> & Partial<Launch>

/** Records that earshot starts this program for the member. `folder` is a full path. */
export function saveLaunch(change: WriteContext, member: number, { folder, ...given }: NewLaunch): Promise<void> {
  const { seq } = change.tx.head
  const launch: Launch = {
    folder: toStoredPath(change.root, folder),
    machine: THIS_MACHINE,
    searchPath: "",
    pane: null,
    runner: null,
    prompt: null,
    state: "running",
    claim: null,
    since: seq,
    startedAfter: seq,
    resuming: "no",
    restarts: [],
    notice: null,
    ...given,
  }
  return storeLaunch(change, member, launch)
}

export async function updateLaunch(change: WriteContext, member: number, changes: Partial<Launch>): Promise<void> {
  const { launch } = change.roster.get(member).turns
  if (launch) await storeLaunch(change, member, { ...launch, ...changes })
}

async function storeLaunch(change: WriteContext, member: number, launch: Launch): Promise<void> {
  if (isDown(change.roster.get(member)) !== (launch.state === "down")) change.tx.emit(downChanged, {}, {})
  await updateTurns(change, member, { launch })
}

const selectClosedSessions = query(({ selectFrom }, p: { member: number; after: number }) =>
  selectFrom("sessions")
    .select(["id", "client", "native_id as nativeId", "details"])
    .where("member", "=", p.member)
    .where("closed", "=", 1)
    .where("id", ">", p.after)
    .orderBy("id", "desc"),
)

/** The member's closed sessions that were opened after that event, the latest first. */
export async function closedSessions({ tx, root }: Context, member: number, after: number): Promise<Session[]> {
  return (await tx.all(selectClosedSessions, { member, after })).map(({ details, ...row }) => {
    const session: Session = { ...JSON.parse(details), ...row }
    return { ...session, cwd: fromStoredPath(root, session.cwd) }
  })
}
