import { restartAsked } from "../../contract/events/restarts.js"
import { EarshotError } from "../../core/errors.js"
import { environmentFor } from "../system/exec.js"
import type { Context, PrepareContext, WriteCall } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { requireRepository } from "../team/repository.js"
import { isAlive } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { requestRestart } from "./endings.js"
import { endProcess } from "./processes.js"
import { isLaunchedHere, isParentRunning, type Launched, runsIn } from "./records.js"
import { claimLaunch, findOwnPane, isClaimed, relaunch } from "./relaunch.js"

// Restart from the page. A human's token can get a cookie from anywhere, so this must give its holder no program that
// the machine's own user hasn't chosen. It only repeats a start that earshot made here: the same program, folder,
// arguments and variables, which the pane or `earshot run` still holds. Unlike `earshot restart`, it adopts no window
// and never falls back on the hub's variables, since the program might then run with more rights than it was given.

const NOT_KEPT = "the terminal that kept its arguments and variables is gone"

export async function repeatStart(context: PrepareContext, { name }: { name: string }): Promise<void> {
  await context.pollClients()
  const { member, dir } = await context.read(async (call) => ({
    member: await requireRepeatable(call, name),
    dir: requireRepository(call).dir,
  }))
  const { launch } = member.turns
  if (!launch.runner && !(await findOwnPane(launch, dir, environmentFor(launch))).found?.kept)
    throw cannotRepeat(member, NOT_KEPT)
  const { claimed, client } = await context.change((call) => planRepeat(call, name))
  if (claimed) await relaunch(context, claimed)
  if (client) await endProcess(client)
}

/** Returns the claim on a program to start in tmux, or else the client to end, which its `earshot run` starts again. */
async function planRepeat(call: WriteCall, written: string) {
  const { id, name, turns } = await requireRepeatable(call, written)
  call.tx.emit(restartAsked, { actor: call.speaker }, { member: name, memberId: id })
  await requestRestart(call, id, { resuming: "no", restarts: [] })
  return turns.launch.runner ? { client: call.sessions.of(id)?.process } : { claimed: await claimLaunch(call, id) }
}

async function requireRepeatable(context: Context, name: string): Promise<Launched> {
  const member = context.roster.requireActive(name)
  const why = await whyNotRepeatable(context, member)
  if (why) throw cannotRepeat(member, why)
  return member as Launched
}

/** Null if the page may restart it. Only tmux knows whether the pane of a program that has ended is still there. */
export async function whyNotRepeatable(context: Context, member: Teammate): Promise<string | null> {
  const { tx, sessions } = context
  if (!isLaunchedHere(member) || isHosted(member)) return "earshot hasn't started it in a terminal on the hub's machine"
  const { launch } = member.turns
  if (launch.state === "down") return "it was stopped with earshot down"
  if (!member.stall) return "it isn't stalled"
  const holder = sessions.of(member.id)
  const window = holder && isAlive(holder, tx.now) ? holder : undefined
  const hasParent = isParentRunning(launch)
  const isStarting = launch.state === "running" && hasParent && launch.program.client !== null && !window
  if (isClaimed(launch, tx.now) || launch.state === "requested" || isStarting) return "it is being started already"
  if (window) return runsIn(window, launch) ? null : "it is open in a window that earshot didn't start"
  if (launch.runner ? !hasParent : !launch.pane || launch.ending === "closed") return NOT_KEPT
  // Opening the member in another way clears the record of how its start ended.
  const isSuperseded = launch.state === "over" && launch.isAdopted && launch.ending === undefined
  return isSuperseded ? "it was last open in a window that earshot didn't start" : null
}

function cannotRepeat({ name }: Teammate, why: string): EarshotError {
  const hint = `On the hub's machine, earshot restart ${name} can do more.`
  return new EarshotError("conflict", `${name} can't be restarted from the page, since ${why}.`, hint)
}
