import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { type Client, connect } from "../../agent/sdk/index.js"
import { EarshotError } from "../../core/errors.js"
import { packagePath } from "../../core/package.js"
import { isRunning } from "../../core/processes.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import { locateTeam } from "../../shared/local/location.js"
import { print } from "../helpers/terminal.js"
import { Narrator } from "./narrator.js"
import { createProject } from "./project.js"
import { tellStory } from "./story.js"

const AGENTS = ["ralph", "tess", "ira", "quinn"]

export async function runDemo(options: { once: boolean; json: boolean }): Promise<void> {
  // Whatever team this shell belongs to, the demo has its own.
  for (const name of Object.keys(process.env)) if (name.startsWith("EARSHOT_")) delete process.env[name]
  const dir = createProject()
  const ending = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => ending.abort())
  const agents: ChildProcess[] = []
  try {
    const human = await connect({ cwd: dir })
    for (const name of AGENTS) agents.push(startAgent(name, dir, ending))
    await play(human, dir, options, ending.signal)
    if (ending.signal.reason instanceof EarshotError) throw ending.signal.reason
  } finally {
    ending.abort()
    await cleanUp(dir, agents)
  }
}

function startAgent(name: string, cwd: string, ending: AbortController): ChildProcess {
  const env = { ...process.env, EARSHOT_AS: name }
  const script = packagePath("dist", "demo-agents.js")
  const agent = spawn(process.execPath, [script], { cwd, env, stdio: ["pipe", "ignore", "inherit"] })
  return agent.once("exit", (status) => {
    if (status) ending.abort(new EarshotError("internal", `the demo's agent ${name} failed.`))
  })
}

async function play(human: Client, dir: string, { once, json }: { once: boolean; json: boolean }, signal: AbortSignal) {
  const narrator = await Narrator.open(human, { isSilent: json, signal })
  const story = await tellStory(narrator, dir).catch((cause: unknown) =>
    signal.aborted ? null : Promise.reject(cause),
  )
  if (story && json) await print(JSON.stringify({ dir, ...story }))
  if (!story || once) return
  await narrator.say(invitation(dir, (await human.call("signInLink", {})).url))
  await narrator.printRemaining()
}

function invitation(dir: string, page: string): string {
  const isInstalled = packagePath().includes("node_modules") && !process.env.npm_command
  return `The hub is still up, and Ira waits for your decision on its page:

  ${page}

To join in, in another terminal:

  cd ${dir}${isInstalled ? "" : `\n  alias earshot='node ${JSON.stringify(packagePath("dist", "earshot.cjs"))}'`}
  earshot ask tess "Do the tests still pass?"
  earshot send general "Who has run the tests?"
  earshot task list

Ctrl+C ends the demo and removes that folder.`
}

async function cleanUp(dir: string, agents: ChildProcess[]): Promise<void> {
  const running = agents.filter((agent) => agent.exitCode === null && agent.signalCode === null)
  await Promise.all(running.map((agent) => agent.kill() && once(agent, "exit")))
  const hub = readHubFile(locateTeam(dir, {}).dir)
  if (hub && isRunning(hub.pid)) process.kill(hub.pid)
  while (hub && isRunning(hub.pid)) await delay(10)
  rmSync(dir, { recursive: true, force: true })
}
