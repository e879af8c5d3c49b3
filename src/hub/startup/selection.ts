import { localStartupError } from "../../contract/operations/startup.js"
import { EarshotError } from "../../core/errors.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { wasCutOff } from "../launches/endings.js"
import { isLaunchedHere, isParentRunning, runsIn } from "../launches/records.js"
import type { Call, Context } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { requireRepository } from "../team/repository.js"
import { isAlive, isOnThisMachine, THIS_MACHINE } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"

// Whom `up` and `down` act on, and whom they leave alone.

export function requireMayStart(call: Call): void {
  if (!call.isLocal) throw localStartupError()
  requireRepository(call)
}

/** The named members, or by default those that fit. A group stands for those of its members that fit. */
export function selectMembers(call: Call, names: readonly string[], fits: (member: Teammate) => boolean): Teammate[] {
  const { roster } = call
  requireMayStart(call)
  const isMeant = (member: Teammate) => !member.human && !isHosted(member) && fits(member)
  if (names.length === 0) return roster.all.filter(isMeant)
  const named = names.flatMap((name) => roster.findGroup(name)?.members.filter(isMeant) ?? requireAgent(call, name))
  return [...new Set(named)]
}

function requireAgent({ roster }: Context, name: string): Teammate {
  const member = roster.require(name)
  if (member.human)
    throw new EarshotError("conflict", `${member.name} is a person, and only agents are started and stopped.`)
  if (!isHosted(member)) return member
  const hint = `earshot pause ${member.name} holds its mail, and earshot resume ${member.name} ends that.`
  throw new EarshotError("conflict", `the hub runs ${member.name} itself, whenever it has mail.`, hint)
}

/** Whether earshot has started the member in tmux, and it runs or was cut off, as by `down` or a reboot. */
export function isToComeBack(member: Teammate): boolean {
  return isLaunchedHere(member) && !member.turns.launch.runner && wasCutOff(member.turns.launch)
}

/** Whether `up` started it from a `run` that the settings no longer have. Its arguments and its trust went with that. */
export function hasLostItsRun({ declared, turns }: Teammate): boolean {
  return turns.launch?.entry !== undefined && !declared?.client
}

/** Also true of a member that has retired, which doesn't end its program. */
export function isRunningInTmux({ turns: { launch } }: Teammate): boolean {
  return launch?.machine === THIS_MACHINE && !launch.runner && isParentRunning(launch)
}

/** Where the user has the member open, to follow "is". Null if nowhere, or only in the pane that earshot started. */
export function whereElseOpen({ tx, sessions, waits }: Context, member: Teammate): string | null {
  const launch = isLaunchedHere(member) ? member.turns.launch : undefined
  const isRunning = launch && isParentRunning(launch)
  if (isRunning && launch.runner) return "open in a terminal, under earshot run"
  const window = sessions.of(member.id)
  if (window && isAlive(window, tx.now) && !(launch && runsIn(window, launch))) {
    const where = isOnThisMachine(window) ? "that earshot didn't start" : "on another machine"
    return `open in a window of ${ADAPTERS[window.client].title} ${where}`
  }
  const isReading = waits.reasonsOf(member.id).some((reason) => reason.for === "mail")
  return isReading && !isRunning ? "connected by a program that earshot didn't start" : null
}

export function isRunning(context: Context, member: Teammate): boolean {
  return (isLaunchedHere(member) && isParentRunning(member.turns.launch)) || whereElseOpen(context, member) !== null
}
