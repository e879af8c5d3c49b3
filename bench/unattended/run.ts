import { setTimeout as delay } from "node:timers/promises"
import { Sandbox } from "../../test/clients/harness/sandbox.js"
import { LEAD, REVIEWER, WORKERS } from "./cast.js"
import { endOf, giveUpOnOverdue, PATIENCE_ONCE_NOTICED } from "./give-up.js"
import { actOn } from "./human.js"
import { lead } from "./lead.js"
import { Ledger } from "./ledger.js"
import { followEvents, listenForNeeds } from "./observers.js"
import type { Plan } from "./plan.js"
import { reviewer } from "./reviewer.js"
import { setUpTeam, type Team } from "./team.js"
import { Witness } from "./witness.js"
import { worker } from "./worker.js"

export type Run = Awaited<ReturnType<typeof run>>

/** Long enough for a stall that is found as the last turn ends to be told. */
const AFTERMATH_MS = 5000

/** One team, from its start until its last review is done. `breakdown` says why, if it didn't get there. */
export async function run(build: string, plan: Plan, patience: number, logFile: string) {
  const ledger = new Ledger(logFile)
  const witness = new Witness(ledger)
  const sandbox = await Sandbox.create()
  // On Ctrl-C. It kills the processes before its first pause.
  const dispose = () => sandbox.dispose()
  process.once("exit", dispose)
  const webhook = await listenForNeeds((item) => {
    witness.sawItem(item)
    actOn(item, team, ledger).catch((error) => ledger.note(item.summary, `HUMAN failed: ${error}`))
  })
  const team = await setUpTeam(sandbox, build, webhook.url)
  castModels(team, plan, ledger, witness)
  const hub = await team.earshot(["token", "create", "human"])
  const breakdown = await Promise.race([
    followEvents(hub, (event) => witness.sawEvent(event)),
    work(team, plan, patience, ledger, witness),
  ]).then(() => undefined, String)

  const lastRequests = Object.fromEntries(
    Object.values(team.windows).map(({ name, client }) => [name, client.model.requests.at(-1)]),
  )
  if (breakdown)
    for (const window of Object.values(team.windows))
      ledger.note(window.name, `${window.name}'s screen:\n${endOf(await window.screen().catch(String))}`)
  const logs = await sandbox.run(["sh", "-c", "tail -n 200 .git/earshot/*.log"])
  ledger.note("", `The ends of the hub's logs:\n${logs.stdout}`)
  webhook.close()
  process.off("exit", dispose)
  await dispose().catch((error) => ledger.note("", `A script failed: ${error}`))
  const seconds = Math.round((Date.now() - ledger.began) / 1000)
  return { seconds, breakdown, ledger, witness, lastRequests, root: sandbox.root }
}

function castModels({ windows }: Team, plan: Plan, ledger: Ledger, witness: Witness): void {
  const api = { downUntil: 0 }
  const scripts = { [LEAD]: lead(plan.tasks), [REVIEWER]: reviewer() }
  for (const name of WORKERS)
    scripts[name] = worker({ name, window: windows[name], api }, ledger, plan.parts, plan.strikes[name])
  for (const [name, script] of Object.entries(scripts))
    windows[name].client.model.script = witness.watching(name, script)
}

async function work(team: Team, plan: Plan, patience: number, ledger: Ledger, witness: Witness): Promise<void> {
  await Promise.all([REVIEWER, ...WORKERS].map((name) => team.start(name, "Your tasks will come by mail.")))
  await team.start(LEAD, "Have the fields added, and each one reviewed.")

  const tasks = Object.values(plan.tasks).reduce((sum, count) => sum + count)
  const reviewed = () => witness.events.filter(({ type, data }) => type === "task.finished" && data.verdict).length
  const longestLull = (Math.max(patience, PATIENCE_ONCE_NOTICED) + 60) * 1000
  while (reviewed() < tasks) {
    giveUpOnOverdue(ledger, team.windows, patience)
    if (Date.now() - (ledger.timeline.at(-1)?.at ?? 0) > longestLull)
      throw new Error(
        `Nothing has happened for ${longestLull / 1000} s, with ${reviewed()} of ${tasks} tasks reviewed.`,
      )
    await delay(250)
  }
  await delay(AFTERMATH_MS)
}
