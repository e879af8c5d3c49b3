import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { agentFolder } from "./harness/drivers/pi.js"
import { mergeIntoJsonFile, writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { CLAIM, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, newProject, newTeam, play, turn } from "./team.js"

test("another program called pi is not taken for Pi", async () => {
  const { sandbox, earshot } = await newProject()
  // As Debian's package of that name does.
  writeText(join(sandbox.bin, "pi"), "#!/bin/sh\necho 'pi (CLN 1.3.6)'\n", 0o755)
  sandbox.addCommand("claude", ["true"])
  const env = { PATH: `${sandbox.bin}:${join(sandbox.root, "system")}` }
  const output = async (...args: string[]) => (await sandbox.run(["earshot", ...args], { env })).stdout

  const team = await output("init", "--team")
  expect([team.includes("Claude Code"), /\bPi\b/.test(team)]).toEqual([true, false])
  await output("connect")
  expect([".claude", ".pi"].map((folder) => existsSync(join(sandbox.repo, folder)))).toEqual([true, false])
  expect(await output("connect", "pi")).toContain("bin/pi, is another program")

  await earshot("disconnect", "pi")
  expect(existsSync(join(sandbox.repo, ".pi"))).toBe(false)
})

test("doctor names what keeps Pi from loading the extension or its tools", async () => {
  const { sandbox, earshot } = await newProject()
  await earshot("connect", "pi")
  async function faultsWith(file: string, content: Record<string, unknown>) {
    mergeIntoJsonFile(join(agentFolder(sandbox), file), content)
    const { findings } = JSON.parse((await sandbox.run(["earshot", "doctor", "pi", "--json"])).stdout)
    return findings.flatMap(({ result, detail }) => (result === "fault" ? [detail] : [])).join()
  }

  expect(await faultsWith("settings.json", {})).toBe("it doesn't trust this folder yet")
  expect(await faultsWith("settings.json", { defaultProjectTrust: "never" })).toContain("is set not to trust")
  expect(await faultsWith("trust.json", { [sandbox.root]: true })).toBe("")
  expect(await faultsWith("trust.json", { [sandbox.repo]: false })).toContain("is set not to trust")
  expect(await faultsWith("trust.json", { [sandbox.repo]: null })).toBe("")
  expect(await faultsWith("settings.json", { extensions: ["-builtin:mcp"] })).toContain("MCP support is off")
})

test("Pi gets mail behind a result that it cuts, and a whole answer from msg_read", async () => {
  const team = await newTeam()
  const client = await team.open("pi")
  const news = meanwhile(() => team.send("pi", "Behind the flood."), { shell: "seq 100000" })
  const report = `${"汉".repeat(5000)} and the end`
  const long = meanwhile(() => team.send("pi", report), { mcp: "msg_read" })
  const [, flooded, read] = await turn(client, "Go", news, long)
  expect(flooded.latest).toMatch(/Full output.*\| Behind the flood\./s)
  expect(read.latest).toContain(`| ${report}`)
})

test("Pi stays on the team through /reload and /clone, is greeted once, and its copied tokens count once", async () => {
  const team = await newTeam()
  const client = await team.open("pi")
  async function run(command: string, done: string) {
    await client.type(command)
    await client.terminal.press("Enter")
    await client.waitForScreen(done)
    await client.waitUntilIdle()
  }

  await run("/reload", "Reloaded")
  const woken = await team.wake(client, "After the reload.")
  expect(woken.text.match(/You are pi on an earshot team/g)).toHaveLength(1)
  expect(woken.tools).toContain("mcp__earshot__msg_send")

  await run("/clone", "Cloned")
  expect((await team.wake(client, "In the copy.")).text).toContain("After the reload.")
  const [sessions] = readdirSync(join(agentFolder(team.sandbox), "sessions"))
  expect(readdirSync(join(agentFolder(team.sandbox), "sessions", sessions))).toHaveLength(2)
  expect((await team.earshot("usage")).members).toContainEqual({
    name: "pi",
    turns: 2,
    input: 2000,
    cached: 0,
    output: 20,
  })
  expect(await team.names()).toEqual(["human", "pi", "ralph"])
})

test("what a person types while Pi works counts as theirs, and an extension's prompt doesn't", async () => {
  const team = await newStallTeam()
  const nudge = `export default (pi) => pi.registerCommand("nudge", { handler: () => pi.sendUserMessage("Nudged") })`
  writeText(join(agentFolder(team.sandbox), "extensions", "nudge.js"), nudge)
  const client = await team.open("pi")
  async function submit(text: string) {
    await client.type(text)
    await client.terminal.press("Enter")
  }
  async function steer() {
    await submit("Stop for now")
    await client.waitForScreen("Steering: Stop for now")
    await team.send("pi", "Mind the wet paint.")
  }

  const steered = await play(client, [CLAIM, meanwhile(steer, { say: "Painting." })], () => team.assign(client))
  expect(steered.requests[2].latest).toMatch(/^Stop for now\n.*\| Mind the wet paint\./s)
  await team.expectNoStall(client)
  expect(client.model.requests).toHaveLength(3)

  const nudged = await play(client, [{ say: "Later." }], () => submit("/nudge"))
  expect(nudged.requests[1].latest).toContain(REMINDER)
})

test("Pi is told again who it is when it compacts in the middle of a turn", async () => {
  const team = await newTeam()
  const client = await team.open("pi")
  await turn(client, "Hello")
  const using = (inputTokens: number) => async () => Object.assign(client.model.usage, { inputTokens })
  const news = () => Promise.all([using(190_000)(), team.send("pi", "Before the summary.")])
  const requests = await turn(
    client,
    "Go",
    meanwhile(news, { shell: "echo one" }),
    meanwhile(using(1000), { shell: "echo two" }),
  )
  expect(client.model.compactionRequests).not.toEqual([])
  expect(requests[1].text).toContain("| Before the summary.")
  expect(requests[1].text).toContain("You are pi on an earshot team.")

  // A compaction after the turn brings no further request.
  const before = client.model.compactionRequests.length
  await using(190_000)()
  expect(await turn(client, "Once more")).toHaveLength(1)
  expect(client.model.compactionRequests.length).toBeGreaterThan(before)
  await using(1000)()
  expect((await team.wake(client, "Afterwards.")).latest).toContain("You are pi on an earshot team.")
})

test("a Pi that has no model yet is reported as needing a sign-in, and keeps its mail", async () => {
  const team = await newStallTeam()
  const client = await team.create("pi")
  rmSync(join(agentFolder(team.sandbox), "extensions", "scripted.js"))
  await team.earshot("connect", "pi")
  await client.open()
  const { id } = await team.send("pi", "Hello.")
  await team.untilListed(client, "has a sign-in or billing problem")
  expect([await team.stateOf(id), await team.wakesOf("pi")]).toEqual(["queued", 1])
})

test("a signal in the middle of a turn is no interruption by the human, and Pi goes on afterwards", async () => {
  const team = await newTeam()
  const client = await team.create("pi", { script: () => new Promise(() => {}) })
  await client.launch({ command: ["earshot", "run", "pi", "--as", "ada"] })
  await team.untilState("ada", "idle")
  await team.send("ada", "Count the beans.")
  await client.waitForRequest("| Count the beans.")

  const { stdout: pid } = await team.sandbox.run(["pgrep", "-P", String(client.terminal.pid), "-x", "pi"])
  const { requests } = await play(client, [], async () => process.kill(Number(pid), "SIGTERM"))
  expect(requests[0].latest).toContain("| Count the beans.")
})

test.for(["pi", "claude"] as const)(
  "a Pi that %s starts in its shell takes neither its name nor its mail",
  async (name) => {
    const team = await newTeam()
    const news = meanwhile(() => team.send("ada", "For ada alone."), { shell: "earshot read" })
    const inner = await team.create("pi", { script: inOrder(news, { mcp: "msg_read" }) })
    await team.earshot("connect", "pi")
    const outer = await team.open(name, { env: { EARSHOT_AS: "ada" } })
    const variables = Object.entries(inner.environment()).map(([variable, value]) => `${variable}=${value}`)
    const requests = await turn(outer, "Hand it over", { shell: `${variables.join(" ")} pi --print Sweep </dev/null` })

    expect(requests[1].latest).toContain("| For ada alone.")
    const [, afterShell, afterTool] = inner.model.requests
    expect(afterShell.latest).toContain("A subagent doesn't take its parent's mail")
    expect(afterTool.latest).toContain("is not on the team")
    expect(afterTool.text).not.toMatch(/on an earshot team|For ada alone/)
    await team.settle(outer, "ada")
  },
)

/** A tool that runs a second session inside Pi's own process, with the project's extensions. */
const IN_PROCESS_SUBAGENT = `import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent"
export default (pi) => pi.registerTool({
  name: "inner", label: "inner", description: "Runs a subagent", parameters: { type: "object", properties: {} },
  async execute(_id, _args, _signal, _onUpdate, { cwd, model }) {
    const { session } = await createAgentSession({ cwd, model, sessionManager: SessionManager.inMemory() })
    await session.bindExtensions({})
    await session.prompt("Do a chore")
    await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" })
    return { content: [{ type: "text", text: "Swept." }] }
  },
})`

test("a subagent inside Pi's process takes no mail, keeps to reservations, and leaves the window open", async () => {
  const team = await newTeam()
  writeText(join(agentFolder(team.sandbox), "extensions", "inner.js"), IN_PROCESS_SUBAGENT)
  await team.earshot("reserve", "note.txt", "--as", "ralph")
  const client = await team.open("pi")
  const inner = inOrder(
    meanwhile(() => team.send("pi", "For the parent alone."), { shell: "earshot read" }),
    {
      edit: "~/../repo/note.txt",
      content: "noted\n",
    },
  )
  const outer = inOrder({ tool: "inner", args: {} })
  client.model.script = (request) => (request.text.includes("Hand it over") ? outer(request) : inner(request))
  await client.prompt("Hand it over")

  expect((await client.waitForRequest("| For the parent alone.")).latest).toContain("Swept.")
  expect(client.model.requests[2].latest).toContain("A subagent doesn't take its parent's mail")
  expect(client.model.requests[3].latest).toMatch(/note\.txt.* is reserved by ralph/)
  await team.settle(client)
  await team.wake(client, "Still there?")
})
