import { setTimeout as delay } from "node:timers/promises"
import type { ParsedInputOf } from "../../contract/operation.js"
import { type launchOperations, localRestartError } from "../../contract/operations/launches.js"
import { EarshotError } from "../../core/errors.js"
import { oneLine, quoted } from "../../core/text.js"
import { questionOn } from "../../shared/clients/adapters/first-run-questions.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import type { Call, PrepareContext, WriteCall } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { requireRepository } from "../team/repository.js"
import { isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { failTurn } from "../turns/engine.js"
import { retryNow } from "../turns/retries.js"
import { TurnError } from "../turns/turn-error.js"
import { requestRestart } from "./endings.js"
import { callerEnvironment } from "./launcher.js"
import { endProcess } from "./processes.js"
import { closedSessions, isLaunchedHere, isParentRunning, runsIn, saveLaunch, updateLaunch } from "./records.js"
import { claimLaunch, isClaimed, relaunch } from "./relaunch.js"
import { reviewLaunch } from "./review.js"
import { screenOf } from "./screen.js"

// `earshot restart`, which a person or a lead asks for. It has no limit, and ends one that was reached.

type RestartRequest = ParsedInputOf<typeof launchOperations.restart>

const POLL_INTERVAL = 400

/** Returns the member as it was, once its window is open or the call may wait no longer. */
export async function restartMember(context: PrepareContext, { name, env }: RestartRequest): Promise<Teammate> {
  await context.read(async (call) => requireMayRestart(call, call.roster.require(name)))
  await context.pollClients()
  const { member, claimed, client, fallback } = await context.change(async (call) => {
    const member = call.roster.require(name)
    return { ...(await planRestart(call, member)), member, fallback: callerEnvironment(call, env) }
  })
  if (claimed) await relaunch(context, claimed, fallback)
  if (client) await endProcess(client)
  while (context.mayWait() && (await isStarting(context, member.id))) await delay(POLL_INTERVAL)
  return member
}

function requireMayRestart({ speaker, isLocal }: Call, member: Teammate): void {
  if (!isLocal) throw localRestartError()
  if (!speaker.human && !hasRole(speaker, ["lead"]))
    throw new EarshotError("forbidden", "only a human or a lead may restart an agent.", "Ask one of them.")
  if (!speaker.human && speaker.paused) {
    const hint = "The human ends that with earshot resume."
    throw new EarshotError("forbidden", `${speaker.name} is paused, so it can't start a program.`, hint)
  }
  if (member.human) throw new EarshotError("conflict", `${member.name} is a person, and only agents are restarted.`)
  if (member.id === speaker.id)
    throw new EarshotError("forbidden", `${speaker.name} can't restart itself.`, "Ask the human.")
  if (member.retired)
    throw new EarshotError("retired", `${member.name} has retired.`, `earshot join ${member.name} brings it back.`)
}

/** Returns the claim on a program to start in tmux, or else the client to end, which its `earshot run` starts again. */
async function planRestart(call: WriteCall, member: Teammate) {
  const { tx, sessions } = call
  const { id, name } = member
  if (isHosted(member)) {
    const { open } = member.turns
    if (open) await failTurn(call, { member: id, id: open.id }, new TurnError("stopping", "it was restarted"))
    await retryNow(call, id)
    return {}
  }

  requireRepository(call)
  const holder = sessions.of(id)
  const window = holder && isAlive(holder, tx.now) ? holder : undefined
  const launch = isLaunchedHere(member) ? member.turns.launch : undefined
  if (launch && isClaimed(launch, tx.now)) return {}
  const hasParent = launch && isParentRunning(launch)
  if (window && !(launch && runsIn(window, launch))) throw cannotRestart(name, window)
  // Its `earshot run` is starting it at this moment.
  if (hasParent && launch.runner && launch.state === "running" && !window) return {}
  if (!hasParent) await followLastWindow(call, member)

  await requestRestart(call, id, { resuming: "no", restarts: [] })
  return hasParent && launch.runner ? { client: window?.process } : { claimed: await claimLaunch(call, id) }
}

/** A window that the user opened is started in tmux, as the client and in the folder that it had. */
async function followLastWindow(call: WriteCall, member: Teammate): Promise<void> {
  const launch = isLaunchedHere(member) ? member.turns.launch : undefined
  const [last] = await closedSessions(call, member.id, launch?.since ?? 0)
  if (last && !isOnThisMachine(last)) throw cannotRestart(member.name, last)
  if (launch && (!last || launch.program.client === null || last.client === launch.program.client))
    return updateLaunch(call, member.id, { runner: null })
  if (!last)
    throw new EarshotError(
      "conflict",
      `${member.name} has had no coding client here, so earshot doesn't know what to start.`,
      member.declared?.client
        ? `earshot up ${member.name} starts it.`
        : `Start its program yourself, or run earshot run CLIENT --as ${member.name}.`,
    )
  const program = { client: last.client, command: null }
  await saveLaunch(call, member.id, {
    program,
    folder: last.cwd,
    since: launch?.since ?? 0,
    pane: launch?.pane ?? null,
    isAdopted: true,
  })
}

function cannotRestart(name: string, window: Session): EarshotError {
  const { title, name: client } = ADAPTERS[window.client]
  if (!isOnThisMachine(window))
    return new EarshotError(
      "conflict",
      `${name} works in ${title} on another machine, where this hub can start nothing.`,
      `Start ${client} there, and resume its conversation.`,
    )
  const which = window.process ? ` (process ${window.process.pid})` : ""
  return new EarshotError(
    "conflict",
    `${name} is open in a window of ${title} that earshot didn't start${which}.`,
    `Quit it there. earshot restart ${name} then starts it in tmux.`,
  )
}

/** False once the program is back, or waits for a person. Throws if it has ended again. */
async function isStarting(context: PrepareContext, id: number): Promise<boolean> {
  await context.pollClients()
  await reviewLaunch(context, id)
  const { member, hasWindow } = await context.read(async ({ roster, sessions }) => ({
    member: roster.get(id),
    hasWindow: sessions.of(id) !== undefined,
  }))
  if (isHosted(member) || !isLaunchedHere(member)) return false
  const { state, program, resuming } = member.turns.launch
  if (state === "requested" || (state === "ended" && resuming === "failed")) return true
  if (state === "running" && (hasWindow || !program.client)) return false
  const screen = (await screenOf(member)) ?? ""
  if (state === "running") return !questionOn(screen)
  if (!program.client) return false
  const lastLine = oneLine(screen.trim().split("\n").at(-1) ?? "", 200)
  throw new EarshotError(
    "program_failed",
    `${member.name} was started, but has ended again${lastLine && `, and its last line was ${quoted(lastLine)}`}.`,
    `earshot peek ${member.name} shows what is known.`,
  )
}
