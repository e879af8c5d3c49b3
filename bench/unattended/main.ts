import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { TIMING } from "./cast.js"
import { describeAllStalls } from "./evidence.js"
import { PATIENCE_ONCE_NOTICED } from "./give-up.js"
import { faultsMatching, makePlan, type Plan, type PlanOptions } from "./plan.js"
import { report } from "./report.js"
import { type Run, run } from "./run.js"

// The team runs once with stalls and once without.
//
//   who plays    cast.ts, with the scripted lead.ts, reviewer.ts and worker.ts, and human.ts
//   what strikes faults.ts, in the order of plan.ts
//   what is seen witness.ts, which writes to ledger.ts; give-up.ts ends a stall that nobody else does
//   what counts  scores.ts for the run with stalls, calm.ts for the other, and targets.ts

interface Options extends PlanOptions {
  patience: number
  build: string
  baseline: string
}

/** A stalled team mostly waits, so the calm one runs beside it, once its clients have started. */
const HEAD_START_MS = 60_000

/** Returns the exit status. */
export async function main(options: Options): Promise<number> {
  const { seed, tasks, stalls, only, patience, build } = options
  if (faultsMatching(only).length === 0) {
    const names = faultsMatching("").map(({ kind, name }) => `  ${kind} ${name}`)
    console.error(`--only "${only}" matches none of these:\n${names.join("\n")}`)
    return 2
  }
  const folder = mkdtempSync(join(tmpdir(), "earshot-unattended-"))
  console.log(`Seed ${seed}: ${tasks} tasks with their reviews, and ${stalls} stalls.
timing.silent is ${TIMING.silent} s, and timing.nudge ${TIMING.nudge} s.
A stall is given up on after ${patience} s unnoticed, or ${PATIENCE_ONCE_NOTICED} s after it was noticed.
All that happens is written to ${folder}.
`)

  async function runOnce(name: string, build: string, plan: Plan): Promise<Run> {
    const result = await run(build, plan, patience, join(folder, `${name}.txt`))
    console.log(
      `The ${name} run took ${result.seconds} s.${result.breakdown ? ` It broke down. ${result.breakdown}` : ""}`,
    )
    return result
  }

  const plan = makePlan(options)
  async function runCalmly(): Promise<Run[]> {
    if (stalls > 0) await delay(HEAD_START_MS)
    const calmPlan = { ...makePlan({ ...options, stalls: 0 }), parts: plan.parts }
    const calm = await runOnce("calm", build, calmPlan)
    return options.baseline ? [calm, await runOnce("baseline", options.baseline, calmPlan)] : [calm]
  }

  const [stalled, [calm, baseline]] = await Promise.all([
    stalls > 0 ? runOnce("stalled", build, plan) : undefined,
    only ? [] : runCalmly(),
  ])
  if (stalled) writeFileSync(join(folder, "each-stall.txt"), describeAllStalls(stalled))
  const isMet = report({ stalled, calm, baseline })
  return isMet && ![stalled, calm, baseline].some((one) => one?.breakdown) ? 0 : 1
}
