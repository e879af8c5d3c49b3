import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { Client, type ClientName, type ClientOptions, type OpenOptions } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { sandboxForTest } from "./harness/fixtures.js"
import { InstalledEarshot } from "./harness/installed-earshot.js"
import { inOrder, type ModelRequest, type Reply, type Script } from "./harness/model/script.js"
import { waitFor } from "./harness/wait.js"

export const WAKE_TEXT = /earshot: you have mail \(wake \w{6}\)\. If it is not shown here, call msg_read\./

type Step = Reply | Script

/** A sandbox with earshot on its PATH, and nothing set up. With `isRemote`, the human works in a folder of their own. */
export async function newProject({ isRemote = false } = {}) {
  const sandbox = await sandboxForTest()
  const installed = new InstalledEarshot(sandbox)
  const clients: Client[] = []
  const cwd = isRemote ? join(sandbox.root, "hub") : sandbox.repo
  if (isRemote) writeText(join(cwd, "earshot.yaml"), "")

  /** Runs a command as the human, and returns its JSON. */
  async function earshot(...args: string[]) {
    const { status, stdout, stderr } = await sandbox.run(["earshot", ...args, "--json"], { cwd })
    expect(status, `earshot ${args.join(" ")}: ${stdout}${stderr}`).toBe(0)
    return JSON.parse(stdout)
  }

  onTestFinished(async ({ task }) => {
    if (task.result?.state !== "fail") return
    const { stdout } = await sandbox.run(["earshot", "audit", "--limit", "20"], { cwd })
    const log = join(sandbox.repo, ".git", "earshot", "hooks.log")
    const heard = clients.flatMap(({ name, model }) =>
      model.requests.slice(-3).map(({ latest }) => `--- ${name} sent its model:\n${latest.slice(-400)}`),
    )
    console.error([stdout, existsSync(log) ? readFileSync(log, "utf8") : "", ...heard].join("\n"))
  })

  /** A window that is yet to be opened. */
  async function create(name: ClientName, options?: ClientOptions) {
    const client = await Client.create(name, sandbox, options)
    clients.push(client)
    return client
  }

  return { sandbox, installed, earshot, create }
}

/** A project with a plain member called `ralph` to write from. */
export async function newTeam({ isRemote = false } = {}) {
  const { sandbox, installed, earshot, create } = await newProject({ isRemote })
  await earshot("join", "ralph", "--role", "lead")

  async function inRepository(...args: string[]) {
    const { status, stdout, stderr } = await sandbox.run(["earshot", ...args])
    expect(status, stdout + stderr).toBe(0)
  }

  const member = async (name: string) => (await earshot("status")).members.find((one) => one.name === name)
  const send = (to: string, text: string, ...options: string[]) =>
    earshot("send", to, text, ...options, "--as", "ralph")
  const untilState = (name: string, state: string) =>
    waitFor(`${name} to be ${state}`, async () => (await member(name))?.state === state)

  /** Waits until both the screen and the hub say that the turn is over. */
  async function settle(client: Client, name: string = client.name) {
    await client.waitUntilIdle()
    await untilState(name, "idle")
  }

  return {
    sandbox,
    installed,
    earshot,
    create,
    member,
    send,
    untilState,
    settle,
    names: async (): Promise<string[]> => (await earshot("status")).members.map(({ name }) => name).sort(),
    stateOf: async (id: string) => (await earshot("show", id)).deliveries[0].state,
    wakesOf: async (name: string): Promise<number> =>
      (await earshot("audit", "--limit", "1000")).events.filter(
        ({ type, data }) => type === "wake.sent" && data.to === name,
      ).length,

    /** Connects the client, and opens a window of it as its user always does. */
    async open(name: ClientName, options: ClientOptions & OpenOptions = {}) {
      const client = await create(name, options)
      if (isRemote && !(await member(name))) await inRepository("accept", (await earshot("invite", name)).invitation)
      await inRepository("connect", name)
      await client.open({ trustHooks: true, ...options })
      return client
    },

    /** Writes to the member, and returns the request in which that window showed the text to its model. */
    async wake(client: Client, text: string, name: string = client.name) {
      // Only for a further window: status also corrects what the hub believes, which a wake must do for itself.
      if (name !== client.name) await untilState(name, "idle")
      const { requests } = await play(client, [], () => send(name, text))
      expect(requests[0].latest).toMatch(WAKE_TEXT)
      expect(requests[0].latest).toContain(`| ${text}`)
      await untilState(name, "idle")
      return requests[0]
    },
  }
}

export type Team = Awaited<ReturnType<typeof newTeam>>

let turnCount = 0

/** Has the model take these steps and end its turn, once `begin` has started one. */
export async function play<Begun>(client: Client, steps: Step[], begin: () => Promise<Begun>) {
  const from = client.model.requests.length
  const say = `That is all, number ${++turnCount}.`
  client.model.script = inOrder(...steps, { say })
  const begun = await begin()
  await client.waitForScreen(say)
  await client.waitUntilIdle()
  return { begun, requests: client.model.requests.slice(from) }
}

/** A whole turn that the human starts. Returns its requests: one for the prompt, and one after each step. */
export async function turn(client: Client, prompt: string, ...steps: Step[]): Promise<ModelRequest[]> {
  return (await play(client, steps, () => client.prompt(prompt))).requests
}

/** A step that does something while the model is thinking, and then replies. */
export function meanwhile(work: () => Promise<unknown>, reply: Reply): Script {
  return async () => {
    await work()
    return reply
  }
}

/** A step that answers the newest message that the model was handed. */
export function answer(text: string): Script {
  return (request) => {
    const replyTo = [...request.text.matchAll(/\[([a-z0-9]{6})\] \w+ from /g)].at(-1)?.[1]
    return { mcp: "msg_send", args: { replyTo, text } }
  }
}
