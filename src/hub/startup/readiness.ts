import type { StartedMember } from "../../contract/operations/startup.js"
import { questionOn } from "../../shared/clients/adapters/first-run-questions.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { isLaunchedHere, isLeftEnded } from "../launches/records.js"
import { reviewLaunch } from "../launches/review.js"
import { lastLinesOn, screenOf } from "../launches/screen.js"
import { syncSession, syncSessions, type Team } from "../sessions/sync-sessions.js"
import type { Context } from "../team/context.js"
import type { Launch } from "../team/launch-state.js"
import { whyNoWake } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { isRunningInTmux, whereElseOpen } from "./selection.js"

export type Readiness = Pick<StartedMember, "state" | "detail">

const READY: Readiness = { state: "ready", detail: null }

/** How far a member has come. It is ready only once all that a wake needs is known to be there. */
export async function readinessOf(
  team: Team,
  id: number,
  { readsScreen }: { readsScreen: boolean },
): Promise<Readiness> {
  // A review of a program that runs would only read its screen once more.
  if (!(await team.read(async ({ roster }) => isRunningInTmux(roster.get(id))))) await reviewLaunch(team, id)
  if (await team.read(async (context) => isUnannounced(context, id))) await syncSessions(team)
  const isOffLimits = (await syncSession(team, id)) === "not now"
  const { member, window, elsewhere } = await team.read(async (context) => {
    const member = context.roster.get(id)
    return { member, window: windowOf(context, member), elsewhere: whereElseOpen(context, member) }
  })
  if (member.retired) return { state: "retired", detail: `has retired. earshot up ${member.name} brings it back.` }
  const unwakeable = window && whyMailWaits(member, window.whyNoWake)
  if (elsewhere) return window && !unwakeable ? READY : { state: "running", detail: unwakeable }
  if (!isLaunchedHere(member)) return { state: "failed", detail: "has ended." }

  const { launch } = member.turns
  const isEnded = isLeftEnded(launch) || (launch.state === "ended" && (launch.resuming !== "failed" || member.paused))
  if (isEnded) return { state: "failed", detail: await explainEnd(member, launch) }
  if (launch.state === "running" && !launch.program.client) return { state: "running", detail: null }
  if (window && !window.isAtDialog && (window.hasHadTurn || (!isOffLimits && (window.isListening || unwakeable))))
    return unwakeable ? { state: "running", detail: unwakeable } : READY
  const question = readsScreen ? questionOn((await screenOf(member)) ?? "") : undefined
  if (question || window?.isAtDialog) return { state: "waiting", detail: `${question ?? "asks you something"}.` }
  return { state: "starting", detail: "has been started, but can't be woken yet." }
}

function whyMailWaits({ paused }: Teammate, whyNoWake: string | null): string | null {
  if (paused) return "is paused, so its mail waits for earshot resume."
  return whyNoWake && `sees mail only at its next turn, since ${whyNoWake}.`
}

/** Some clients run no hook before their first prompt, and their windows have to be searched for. */
function isUnannounced({ roster, sessions }: Context, id: number): boolean {
  const client = roster.get(id).turns.launch?.program.client
  return Boolean(client && ADAPTERS[client].findWindows && !sessions.of(id))
}

function windowOf(context: Context, member: Teammate) {
  const session = context.sessions.of(member.id)
  if (!session) return null
  const hasListener = context.waits.reasonsOf(member.id).some((reason) => reason.for === "pointer")
  return {
    hasHadTurn: session.hasHadTurn,
    isAtDialog: session.state === "waiting",
    whyNoWake: whyNoWake(context, member, session),
    isListening: hasListener || ADAPTERS[session.client].wake !== undefined,
  }
}

async function explainEnd(member: Teammate, { state, ending }: Launch): Promise<string> {
  if (state === "down") return "was stopped by earshot down."
  const how = typeof ending === "number" ? `has ended, with status ${ending}` : "has ended"
  const lines = lastLinesOn((await screenOf(member)) ?? "")
  return lines ? `${how}. Its screen ended with:\n${lines}` : `${how}.`
}
