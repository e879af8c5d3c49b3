import { join } from "node:path"
import { Client } from "../../test/clients/harness/client.js"
import { writeText } from "../../test/clients/harness/files.js"
import { InstalledEarshot } from "../../test/clients/harness/installed-earshot.js"
import type { Sandbox } from "../../test/clients/harness/sandbox.js"
import { CAST, TIMING } from "./cast.js"
import { prepareForFaults } from "./client-ways.js"
import { Window } from "./window.js"

export type Team = Awaited<ReturnType<typeof setUpTeam>>

/** A repository with this build of earshot, which posts the needs-you list to `webhook`. No client runs yet. */
export async function setUpTeam(sandbox: Sandbox, build: string, webhook: string) {
  new InstalledEarshot(sandbox, build)
  const windows: Record<string, Window> = {}
  for (const [name, { client }] of Object.entries(CAST))
    windows[name] = new Window(name, await Client.create(client, sandbox), sandbox)
  prepareForFaults(sandbox)

  /** Runs a command as the human, and returns its JSON. */
  async function earshot(args: string[], env = {}) {
    const { status, stdout, stderr } = await sandbox.run(["earshot", ...args, "--json"], { env })
    if (status !== 0) throw new Error(`earshot ${args.join(" ")} ended with ${status}: ${stdout}${stderr}`)
    return JSON.parse(stdout)
  }

  function configure(timing: Record<string, number>): void {
    const durations = Object.entries(timing).map(([name, seconds]) => `${name}: ${seconds}s`)
    // Scripted models need no instructions, and an older build, as the baseline, has none for these roles.
    const roles = 'roles: { lead: "", worker: "", reviewer: "" }'
    const lines = [`timing: { ${durations.join(", ")} }`, `webhooks: ["${webhook}"]`, roles]
    writeText(join(sandbox.repo, "earshot.yaml"), `${lines.join("\n")}\n`)
  }
  configure(TIMING)
  // A build that knows no stalls refuses `timing.silent`.
  await earshot(["info"]).catch(() => configure({ nudge: TIMING.nudge }))
  await earshot(["trust"])

  /** Has earshot start the member in a worktree, and waits until its model has the prompt. */
  async function start(name: string, prompt: string): Promise<void> {
    const { client } = windows[name]
    const options = ["--agent", client.name, "--role", CAST[name].role, "--prompt", prompt, "--timeout", "1s"]
    const { program } = await earshot(["worktree", "create", name, ...options], client.environment())
    await client.adopt(program.session)
    await client.trustHooks()
    await client.waitForRequest(prompt)
  }

  return { sandbox, windows, earshot, start }
}
