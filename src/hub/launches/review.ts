import { isStillRunning } from "../../core/processes.js"
import { questionOn } from "../../shared/clients/adapters/first-run-questions.js"
import { hasWork, loadWorkloads } from "../stalls/workloads.js"
import { environmentFor } from "../system/exec.js"
import type { WriteContext } from "../team/context.js"
import type { Ending } from "../team/launch-state.js"
import { isAlive } from "../team/sessions.js"
import { decideRestart, isWanted, recordEnding, updateExit } from "./endings.js"
import { isLaunchedHere, isLeftEnded, isParentRunning, type Launched } from "./records.js"
import { claimLaunch, isClaimed, relaunch, type Transactions } from "./relaunch.js"
import { screenOf, tmuxSessionOf } from "./screen.js"
import { capturePane } from "./tmux.js"

/**
 * Takes the next step for one member's program: records its end, or starts it again in tmux. Returns whether to look
 * again soon, because no event would show what happens next.
 */
export async function reviewLaunch(team: Transactions, id: number): Promise<boolean> {
  const { member, now, hasWindow, isDue } = await team.read(async (context) => {
    const member = context.roster.get(id)
    const session = context.sessions.of(id)
    const isEnded = isLaunchedHere(member) && member.turns.launch.state === "ended"
    const isDue = isEnded ? await isWanted(context, member) : member.turns.launch?.state === "requested"
    return { member, now: context.tx.now, hasWindow: session && isAlive(session, context.tx.now), isDue }
  })
  if (!isLaunchedHere(member)) return false
  const { launch } = member.turns
  if (isLeftEnded(launch)) return false
  if (isClaimed(launch, now)) return true
  const ifUnchanged = <Result>(work: (change: WriteContext) => Promise<Result>) =>
    team.change(async (change) => (isSameStart(change, member) ? work(change) : null))

  // `earshot run` reports its client's end itself, and starts it again.
  if (launch.runner) {
    if (isDue) await team.change(async ({ tx }) => void tx.toNotify.add(id))
    if (isStillRunning(launch.runner)) return !hasWindow && (member.turns.exit?.expectedBy ?? 0) > now
    await ifUnchanged((change) => recordEnding(change, id, "closed"))
    return false
  }

  if (launch.state === "running" && !launch.claim) {
    if (isParentRunning(launch)) {
      // A first message is no task, so nothing else watches a client that has yet to take it.
      if (launch.prompt && !member.turns.latest && !member.turns.exit) return true
      return !hasWindow && watchWithoutWindow(team, member, now)
    }
    const ending = await endingOf(member)
    await ifUnchanged((change) => recordEnding(change, id, ending))
    return reviewLaunch(team, id)
  }

  if (!isDue && !launch.claim) return false
  const claimed = await ifUnchanged(async (change) =>
    launch.claim || (await decideRestart(change, id)) === "requested" ? claimLaunch(change, id) : null,
  )
  // The stall says why it failed.
  if (claimed) await relaunch(team, claimed).catch(() => {})
  return true
}

export async function reviewLaunches(team: Transactions): Promise<void> {
  const launched = await team.read(async ({ roster }) => roster.all.filter(isLaunchedHere))
  await Promise.all(launched.map(({ id }) => reviewLaunch(team, id)))
}

function isSameStart({ roster }: WriteContext, { id, turns: { launch } }: Launched): boolean {
  const member = roster.get(id)
  if (!isLaunchedHere(member)) return false
  const { startedAfter, state, claim } = member.turns.launch
  return startedAfter === launch.startedAfter && state === launch.state && claim?.id === launch.claim?.id
}

async function endingOf({ turns: { launch } }: Launched): Promise<Ending> {
  const pane = launch.pane && (await capturePane(launch.pane, environmentFor(launch)).catch(() => null))
  return pane ? (pane.exitStatus ?? "killed") : "closed"
}

/** For a command, and a client that is still starting. Returns whether anyone waits for it. */
async function watchWithoutWindow(team: Transactions, member: Launched, now: number): Promise<boolean> {
  const { exit } = member.turns
  const question = exit?.note && exit.expectedBy && questionOn((await screenOf(member)) ?? "")
  const note = `was started again, but ${question}, in the tmux session ${tmuxSessionOf(member)}`
  if (question) await team.change((change) => updateExit(change, member.id, { note, expectedBy: undefined }))
  if ((exit?.expectedBy ?? 0) > now) return true
  return team.read(async (context) => hasWork((await loadWorkloads(context))(member.id)))
}
