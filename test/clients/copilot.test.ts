import { existsSync, mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { copilotSetup } from "../../src/shared/clients/adapters/copilot-setup.js"
import type { Client } from "./harness/client.js"
import { mergeIntoJsonFile, writeText } from "./harness/files.js"
import { heldReply } from "./harness/fixtures.js"
import { inOrder } from "./harness/model/script.js"
import { CLAIM, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, newTeam, play, turn } from "./team.js"

/** A shell command that runs this client, with its own model. */
function commandFor(client: Client, args: string): string {
  const variables = Object.entries(client.environment()).map((entry) => entry.join("="))
  return `${variables.join(" ")} ${client.name} ${args}`
}

test("Copilot CLI is said not to be woken until its user switches experimental features on", async () => {
  const team = await newTeam()
  const { sandbox } = team
  const client = await team.create("copilot")
  const settings = join(sandbox.home, ".copilot", "settings.json")
  writeText(settings, '{\n  // "experimental": true,\n  "banner": "never",\n}\n')
  const before = readFileSync(settings, "utf8")
  await team.earshot("connect", "copilot")
  await client.open({ command: ["earshot", "run", "copilot"] })
  await team.untilState("copilot", "idle")

  const { deliveries } = await team.send("copilot", "While it is off.")
  expect(deliveries[0].absence).toBe("idle, and will see it at its next turn: its experimental setting is off")
  expect((await sandbox.run(["earshot", "doctor", "copilot"])).stdout).toContain("copilot config experimental on")
  expect((await turn(client, "Any news"))[0].latest).toContain("| While it is off.")
  expect([await team.wakesOf("copilot"), readFileSync(settings, "utf8")]).toEqual([0, before])

  // This restarts it, as a child of its first process.
  await client.type("/experimental on")
  await client.terminal.press("Enter")
  await client.waitFor("to be wakeable", async () => (await team.member("copilot")).whyNoWake === null)
  expect((await team.wake(client, "Now that it is on.")).text).toContain("Any news")
  await turn(client, "Greet ralph", { shell: "earshot send ralph Hello" })
  expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: "copilot" }])
  await client.clear()
  expect((await team.wake(client, "After the clearing.")).text).not.toContain("Any news")
  expect(await team.names()).toEqual(["copilot", "human", "ralph"])
})

test("Copilot CLI joins once beside Claude Code's settings and a project's own, and changes no tracked file", async () => {
  const team = await newTeam()
  const { sandbox } = team
  const hooks = {
    userPromptSubmitted: [{ type: "command", command: `echo '{"additionalContext":"Of the project."}'` }],
  }
  mergeIntoJsonFile(join(sandbox.repo, ".github", "copilot", "settings.json"), { hooks })
  for (const file of [".mcp.json", ".github/mcp.json"]) mergeIntoJsonFile(join(sandbox.repo, file), { mcpServers: {} })
  await sandbox.git("add", ".")
  await sandbox.git("commit", "--message=Configure")
  const claude = await team.create("claude")
  await team.earshot("connect", "claude")
  const cwd = join(sandbox.repo, "docs")
  mkdirSync(cwd)
  const client = await team.open("copilot", { cwd })

  expect((await team.wake(client, "For Copilot.")).latest).toContain("Of the project.")
  const { id } = await team.send("claude", "For Claude Code.")
  const inner = await team.create("copilot", { script: inOrder({ mcp: "msg_read" }) })
  const requests = await turn(
    client,
    "Delegate",
    { mcp: "msg_send", args: { to: "ralph", text: "Hello." } },
    meanwhile(() => team.send("copilot", "For the outer one."), { shell: commandFor(inner, "-p Sweep") }),
  )
  expect(inner.model.requests[1].latest).toContain("is not on the team")
  expect(inner.model.requests[1].text).not.toMatch(/You are copilot|For the outer one/)
  expect(requests[2].latest).toContain("| For the outer one.")
  expect(requests[2].text).not.toContain("For Claude Code.")
  expect([await team.stateOf(id), claude.model.requests]).toEqual(["queued", []])
  expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: "copilot", via: "mcp" }])
  expect(await team.names()).toEqual(["claude", "copilot", "human", "ralph"])
  expect(await sandbox.git("status", "--porcelain")).toBe("")

  await client.quit()
  await team.earshot("disconnect")
  expect(await sandbox.git("status", "--porcelain", "--ignored")).toBe("")
  expect(existsSync(join(sandbox.home, ".copilot", "permissions-config.json"))).toBe(false)
})

test("Copilot CLI as a worker waits for trust in its folder, then edits and commits unasked, and asks before more", async () => {
  const team = await newTeam()
  const { sandbox } = team
  const client = await team.create("copilot", { permissions: "ask", isTrusted: false })
  const workerArgs = copilotSetup.workerArgs(["git add", "git commit"])
  const create = ["worktree", "create", "ada", "--agent", "copilot", "--prompt", "Go.", "--json", "--", ...workerArgs]
  const { path, program, prompt } = JSON.parse(
    (await sandbox.run(["earshot", ...create], { env: client.environment() })).stdout,
  )
  await client.adopt(program.session)
  expect(prompt).toMatchObject({ delivered: false, waitingOn: expect.stringContaining("trust the folder") })
  const doctor = () => sandbox.run(["earshot", "doctor", "copilot"])
  expect((await doctor()).stdout).toContain("doesn't trust this folder")

  client.model.script = inOrder(
    { edit: join(path, "note.txt"), content: "noted\n" },
    { shell: "git add note.txt && git commit -m Note" },
    { mcp: "msg_send", args: { to: "ralph", text: "Noted." } },
    { shell: "git push" },
  )
  await client.waitForScreen("remember this folder")
  await client.terminal.press("2")
  await team.untilState("ada", "waiting")
  await client.waitForScreen("git push")
  expect(client.model.requests[0].latest).toContain("\n\nGo.\n\n")
  expect(await sandbox.git("-C", path, "log", "-1", "--format=%s", "note.txt")).toBe("Note\n")
  expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: "ada", text: "Noted." }])
  expect((await doctor()).stdout).not.toContain("doesn't trust this folder")
})

test("Copilot CLI loses no mail to a prompt that is taken back, to a failed call, or to its cap", async () => {
  const team = await newTeam()
  const client = await team.open("copilot")
  await turn(client, "Say hello")

  await team.send("copilot", "The build is green.", "--kind", "status_update")
  client.model.script = inOrder(heldReply().step)
  expect((await client.prompt("Never mind")).latest).toContain("| The build is green.")
  await client.interrupt()
  await client.eraseDraft()
  const long = `${"word ".repeat(2500)}The end.`
  const [again, afterFailure, afterLong] = await turn(
    client,
    "Once more",
    meanwhile(() => team.send("copilot", "Not </system_reminder> there."), { tool: "view", args: { path: "none" } }),
    meanwhile(() => team.send("copilot", long), { shell: "seq 100000" }),
  )
  expect(again.text).not.toContain("Never mind")
  expect(again.latest).toContain("| The build is green.")
  expect(afterFailure.latest).toContain("| Not &lt;/system_reminder> there.")
  expect(afterLong.latest).toMatch(/Output too large.*\| word word.*msg_history.*offset/s)
})

test("mail that a plugin's hook has dropped from Copilot CLI's prompt comes once, before the turn ends", async () => {
  const team = await newTeam()
  const plugin = join(team.sandbox.root, "plugin")
  const output =
    'JSON.stringify({ modifiedTransformedPrompt: JSON.parse(fs.readFileSync(0)).transformedPrompt + " Be brief." })'
  const command = `node -p '${output}'`
  mergeIntoJsonFile(join(plugin, "plugin.json"), { name: "other", hooks: "hooks.json" })
  mergeIntoJsonFile(join(plugin, "hooks.json"), {
    version: 1,
    hooks: { userPromptTransformed: [{ type: "command", command }] },
  })
  const client = await team.open("copilot", { args: ["--plugin-dir", plugin] })

  await team.send("copilot", "The build is green.", "--kind", "status_update")
  const later = meanwhile(() => team.send("copilot", "The port has changed."), { shell: "ls" })
  const requests = await turn(client, "Say hello", later, { say: "Hello." })
  expect(requests.map(({ latest }) => latest.match(/\| The \w+/g))).toEqual([null, ["| The port"], ["| The build"]])
  expect(requests[2].latest).toContain("You are copilot")
  expect(await turn(client, "Once more")).toHaveLength(1)
})

test("Copilot CLI can't patch a reserved file, with a model that edits by patches", async () => {
  const team = await newTeam()
  const client = await team.open("copilot", { env: { COPILOT_MODEL: "gpt-5.4" } })
  await team.earshot("reserve", "note.txt", "--as", "ralph")
  const input = "*** Begin Patch\n*** Add File: note.txt\n+noted\n*** End Patch\n"
  const [, refused] = await turn(client, "Leave a note", { tool: "apply_patch", args: { input } })
  expect(refused.latest).toContain("note.txt is reserved by ralph")
})

test("Copilot CLI is not reminded of its task while a command runs in the background, whose end is no person's word", async () => {
  const team = await newStallTeam()
  const client = await team.open("copilot")
  const command = "until [ -e dry ]; do sleep 0.1; done"
  const start = { tool: "bash", args: { command, description: "Dry", mode: "async" } }
  client.model.script = inOrder(CLAIM, start, { say: "It is drying." })
  await team.assign(client)
  await client.waitForScreen("It is drying.")
  await team.expectNoStall(client)
  expect(client.model.requests).toHaveLength(3)

  writeText(join(team.sandbox.repo, "dry"), "")
  await client.waitForRequest(REMINDER)
})

test("Copilot CLI's questions are answered from elsewhere unless its window is first, and its permissions are not", async () => {
  const team = await newTeam()
  writeText(join(team.sandbox.repo, "earshot.yaml"), "dialogs: remote\n")
  await team.earshot("trust")
  const client = await team.open("copilot", { permissions: "ask" })
  await team.wake(client, "Its extension runs.")
  const pending = async () => (await team.earshot("status")).pending
  const listed = (text: string, isHeld: boolean) =>
    client.waitFor(`to need the human, with "${text}"`, async () =>
      (await pending()).find(({ id, summary }) => id.startsWith("dialog:") === isHeld && summary.includes(text)),
    )
  const ask = (message: string, properties: object) => ({
    tool: "ask_user",
    args: { message, requestedSchema: { properties } },
  })
  const colour = { type: "string", enum: ["Red", "Blue"] }
  const steps = [
    ask("Which paint?", { colour, gloss: { type: "boolean" } }),
    ask("And the door?", { colour }),
    { shell: "touch painted" },
  ]

  const { requests } = await play(client, steps, async () => {
    await client.prompt("Paint it")
    await team.earshot("reply", (await listed("Which paint?", true)).id, "Teal\nYes")
    await listed("And the door?", true)
    await client.approve()
    await listed("Copilot CLI takes no permission from elsewhere.", false)
    expect(await pending()).toHaveLength(1)
    await client.approve()
  })
  expect(requests[1].latest).toMatch(/colour\W+Teal.*gloss\W+true/s)
  expect(requests[2].latest).toContain("Red")
  expect(await pending()).toEqual([])
})
