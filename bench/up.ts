// How long `earshot up` takes for six members, beside the slowest of their clients alone. `npm run bench:up` runs it in
// the clients' harness.
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { expect, test } from "vitest"
import { writeText } from "../test/clients/harness/files.js"
import { newProject } from "../test/clients/team.js"
import { median } from "./median.mjs"

const ROUNDS = 3
const STAND_IN = join(import.meta.dirname, "..", "test", "support", "stand-in-client.sh")
const STAND_IN_SECONDS = 2

/** A lead, a reviewer and four workers in worktrees, who take turns at these clients. */
function settingsFor(clients: readonly string[]): string {
  const entries = ["lead", "reviewer", "worker", "worker", "worker", "worker"].map((role, index) => {
    const run = `{ client: ${clients[index % clients.length]}, worktree: ${role === "worker"} }`
    return `  m${index}: { role: ${role}, run: ${run} }\n`
  })
  return `members:\n${entries.join("")}`
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return Math.round(performance.now() - began)
}

/** Times `up` until all that it names are ready, and takes them down again. */
function timerFor({ sandbox, earshot }, env) {
  return async (...names: string[]) => {
    const took = await timed(async () => {
      const { status, stdout } = await sandbox.run(["earshot", "up", ...names], { env })
      expect(status, stdout).toBe(0)
    })
    await earshot("down")
    return took
  }
}

async function medianOf(measure: () => Promise<number>): Promise<number> {
  const times = []
  for (let round = 0; round < ROUNDS; round++) times.push(await measure())
  return median(times)
}

function report(name: string, alone: number, six: number, more = {}) {
  const row = { "alone, ms": alone, "six, ms": six, ratio: Number((six / alone).toFixed(2)), ...more }
  console.table({ [name]: { cores: availableParallelism(), ...row } })
}

test("Claude Code and Codex", async () => {
  const project = await newProject()
  const { sandbox, earshot, create } = project
  const [claude, codex] = [await create("claude"), await create("codex")]
  writeText(join(sandbox.repo, "earshot.yaml"), settingsFor(["claude", "codex"]))
  await earshot("trust")
  const env = { ...claude.environment(), ...codex.environment() }
  const [asking] = JSON.parse((await sandbox.run(["earshot", "up", "m1", "--json"], { env })).stdout).members
  await codex.adopt(asking.tmuxSession)
  await codex.trustHooks()
  await codex.waitUntilIdle()
  await earshot("down")

  const up = timerFor(project, env)
  const first = await up()
  const alone = Math.max(await medianOf(() => up("m0")), await medianOf(() => up("m1")))
  report("real clients", alone, await medianOf(up), { "six, making worktrees, ms": first })
})

// With too few cores real clients wait for each other. These need no CPU, so what is left is earshot's own time.
test("stand-ins", async () => {
  const project = await newProject()
  const { sandbox, earshot } = project
  sandbox.addCommand("claude", [STAND_IN])
  writeText(join(sandbox.repo, "earshot.yaml"), settingsFor(["claude"]))
  await earshot("trust")

  const up = timerFor(project, { EARSHOT: "earshot", START_TAKES: String(STAND_IN_SECONDS) })
  const first = await up()
  report("stand-ins", STAND_IN_SECONDS * 1000, await medianOf(up), { "six, making worktrees, ms": first })
})
