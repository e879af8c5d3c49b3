import type { ClientName } from "../../contract/client-names.js"
import { sessionClosed, sessionOpened } from "../../contract/events/sessions.js"
import { stallBegan } from "../../contract/events/stalls.js"
import { settingsApplied } from "../../contract/events/team.js"
import type { launchOperations } from "../../contract/operations/launches.js"
import { isStillRunning } from "../../core/processes.js"
import { isWindows } from "../../core/system/platform.js"
import { isRunner } from "../../shared/clients/foreground.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { ONLY_WATCHING } from "../sessions/listening.js"
import { type Handler, type Handlers, type Reaction, reaction, type WriteContext } from "../team/context.js"
import { viewMember } from "../team/member-view.js"
import { isOnThisMachine, type Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { noteOnLostArgs } from "./arguments.js"
import {
  BACK_WITHIN,
  DECIDED_WITHIN,
  decideRestart,
  recordEnding,
  recordGone,
  UP_WITHIN,
  updateExit,
} from "./endings.js"
import { lineageOf } from "./processes.js"
import { isLaunchedHere, isLeftEnded, isParentRunning, runsIn, saveLaunch, updateLaunch } from "./records.js"
import { repeatStart } from "./repeat-start.js"
import { restartMember } from "./restart.js"
import { recordRestart } from "./resuming.js"
import { tmuxSessionOf } from "./screen.js"

// An agent that earshot started is started again when it ends with work to do, and nobody meant it to.
//
//   in tmux              the Restarter sees the pane's process end, and relaunch.ts gives the pane a new one
//   under `earshot run`  that command calls `clientExited`, and starts the client again itself
//
// endings.ts decides for both, and resuming.ts says in which conversation. The hub stores neither variables nor
// arguments: they stay in the memory of the tmux server or of `earshot run`.

/** A client may be behind a version manager's shim and a wrapper of its own, and on Windows behind cmd.exe too. */
const MAX_DEPTH_BELOW_RUNNER = isWindows() ? 4 : 3

const restart: Handler<typeof launchOperations.restart, Teammate> = {
  prepare: restartMember,
  async run(call, _input, before) {
    const member = call.roster.get(before.id)
    const note = noteOnLostArgs(before, member)
    return { ...(await viewMember(call, member)), tmuxSession: tmuxSessionOf(member), notes: note ? [note] : [] }
  },
}

export const launchHandlers: Handlers<typeof launchOperations> = {
  restart,
  repeatStart: { prepare: repeatStart, run: async () => ({}) },

  clientExited: {
    async run(call, { runner, status }) {
      const member = call.roster.all
        .filter(isLaunchedHere)
        .find(({ turns: { launch } }) => launch.runner?.pid === runner && isParentRunning(launch))
      if (!member) return { next: "exit", why: null }
      const { id, name } = member
      if (member.turns.launch.state === "running") await recordEnding(call, id, status)
      const state = await decideRestart(call, id)
      if (state === "over") return { next: "exit", why: call.roster.get(id).turns.exit?.note ?? null }
      if (state === "ended") return call.wait.isOver ? { next: "wait", name } : call.wait.park(id, ONLY_WATCHING)
      await recordGone(call, id)
      return { next: "start", name, resumption: await recordRestart(call, id) }
    },
    skipsPresence: true,
  },
}

export const launchReactions: Reaction[] = [
  reaction(settingsApplied, expectUp),
  reaction(sessionOpened, async (change, _data, _message, member) => {
    const session = change.sessions.of(member ?? 0)
    if (session) await noteWhoStarted(change, session)
  }),
  reaction(sessionClosed, async (change, { client, why }, _message, member) => {
    const id = member ?? 0
    const { exit, launch } = change.roster.get(id).turns
    if (launch && why === "ended" && exit?.wasQuit === false && ADAPTERS[client as ClientName].succeedsOnSignal)
      await updateLaunch(change, id, { wasSignalled: true })
    await holdReport(change, id)
  }),
  reaction(stallBegan, async (change, { memberId, cause }) => {
    if (cause === "ended") await holdReport(change, memberId)
  }),
]

/** After a reboot it is most often `earshot up` that starts the hub, so the programs that are gone are no stall yet. */
async function expectUp(change: WriteContext): Promise<void> {
  for (const { id, stall, turns } of change.roster.all.filter(isLaunchedHere)) {
    const { launch } = turns
    if (stall || launch.state !== "running" || launch.runner || isParentRunning(launch)) continue
    await recordGone(change, id)
    await updateExit(change, id, { wasDown: true, expectedBy: change.tx.now + UP_WITHIN })
  }
}

/** Keeps the decider from being told of an end that may be mended in a moment. */
async function holdReport(change: WriteContext, id: number): Promise<void> {
  const member = change.roster.get(id)
  if (!isLaunchedHere(member)) return
  const { launch, exit } = member.turns
  if (isLeftEnded(launch) || !exit || exit.note) return
  const within = launch.state === "requested" ? BACK_WITHIN : DECIDED_WITHIN
  await updateExit(change, member.id, {
    expectedBy: Math.max(change.tx.now + within, exit.wasDown ? (exit.expectedBy ?? 0) : 0),
  })
}

/** Records a window of `earshot run`, and leaves a member alone that the user has opened in some other way. */
async function noteWhoStarted(change: WriteContext, session: Session): Promise<void> {
  const { roster, sessions, tx } = change
  const { member: id, client, cwd } = session
  const { launch } = roster.get(id).turns
  const runner = runnerOf(session)
  const isTaken = roster.all.some(
    (other) => other.id !== id && runner && other.turns.launch?.runner?.pid === runner.pid && sessions.of(other.id),
  )
  if (runner && !isTaken && !(launch?.runner?.pid === runner.pid && isStillRunning(launch.runner))) {
    // The window may have had another name until it resumed a conversation.
    for (const other of roster.all)
      if (other.turns.launch?.runner?.pid === runner.pid)
        await updateLaunch(change, other.id, { runner: null, state: "over" })
    const { pane = null, searchPath = "" } = launch ?? {}
    const [since, program] = [session.id - 1, { client, command: null }]
    const start = { since, startedAfter: since, isAdopted: true }
    return saveLaunch(change, id, { program, folder: cwd, runner, pane, searchPath, ...start })
  }
  if (!launch) return
  const isOurs = runsIn(session, launch)
  if (isOurs) return launch.state === "running" ? updateLaunch(change, id, { claim: null }) : undefined
  await updateLaunch(change, id, { state: "over", claim: null, ending: undefined, isAdopted: true })
  tx.toNotify.add(id)
}

function runnerOf(session: Session) {
  if (!session.process || session.isHeadless || !isOnThisMachine(session)) return undefined
  for (const info of lineageOf(session.process, MAX_DEPTH_BELOW_RUNNER + 1))
    if (isRunner(info)) return { pid: info.pid, birth: info.birth }
  return undefined
}
