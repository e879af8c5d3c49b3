import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { qwenSetup } from "../../src/shared/clients/adapters/qwen-setup.js"
import { mergeIntoJsonFile, writeText } from "./harness/files.js"
import { heldReply } from "./harness/fixtures.js"
import { inOrder } from "./harness/model/script.js"
import { CLAIM, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, newProject, newTeam, turn } from "./team.js"

const OUTSIDE_TMUX = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "qwen"]

test("two windows of Qwen Code that share an input file are woken apart, and Esc loses no mail", async () => {
  const team = await newTeam()
  // Neither the wake nor telling a window from a headless run needs its inbox.
  mergeIntoJsonFile(join(team.sandbox.home, ".qwen", "settings.json"), { agents: { crossSessionMessaging: false } })
  const first = await team.open("qwen", { command: OUTSIDE_TMUX })
  const second = await team.open("qwen", { command: OUTSIDE_TMUX })

  await team.wake(second, "For the second.", "qwen-2")
  await first.waitForScreen("that mail needs no turn")
  expect([first.model.requests.length, await first.draft()]).toEqual([0, ""])

  first.model.script = inOrder(heldReply().step)
  await team.send("qwen", "Before the Esc.")
  await first.waitForRequest("| Before the Esc.")
  await first.interrupt()
  await team.untilState("qwen", "idle")
  expect((await team.wake(first, "After the Esc.")).text).toContain("| Before the Esc.")
  expect(second.model.requests).toHaveLength(1)
})

test("a Qwen Code that was started from other agents' shells joins and speaks as itself", async () => {
  const team = await newTeam()
  await team.earshot("connect", "claude")
  await team.earshot("connect", "gemini")
  const env = {
    CLAUDE_PID: String(process.pid),
    CLAUDE_CODE_SESSION_ID: "outer",
    GEMINI_CLI: "1",
    GEMINI_SESSION_ID: "outer",
    COPILOT_CLI: "1",
    QWEN_CODE_SESSION_ID: "outer",
  }
  const client = await team.open("qwen", { env })
  await turn(client, "Go", { shell: "earshot send ralph One" }, { mcp: "msg_send", args: { to: "ralph", text: "Two" } })
  expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: "qwen" }, { from: "qwen" }])
  const { members } = await team.earshot("status")
  expect(members.filter(({ client, state }) => client && state !== "offline")).toMatchObject([{ name: "qwen" }])
})

test("Qwen Code gets its mail whole beside results that it cuts", async () => {
  const team = await newTeam()
  const client = await team.open("qwen")
  const tags = `${"<b>".repeat(1000)} and the end`
  const [, afterLong, afterFailed, afterShort] = await turn(
    client,
    "Go",
    meanwhile(() => team.send("qwen", tags), { shell: "seq 100000" }),
    meanwhile(() => team.send("qwen", "Behind the failure."), { shell: "seq 100000; exit 1" }),
    { shell: "echo short" },
  )
  expect(afterLong.latest).toMatch(/truncated/i)
  expect(afterLong.latest).toContain(`| ${"&lt;b&gt;".repeat(1000)} and the end`)
  expect([afterFailed, afterShort].map(({ latest }) => latest.includes("| Behind the failure."))).toEqual([false, true])
})

test("as a worker, Qwen Code edits and runs its commands unasked, and asks before any other", async () => {
  const team = await newTeam()
  const client = await team.open("qwen", { permissions: "ask", args: qwenSetup.workerArgs(["git add", "git commit"]) })
  const edit = { edit: join(team.sandbox.repo, "note.txt"), content: "noted\n" }
  const tell = { mcp: "msg_send", args: { to: "ralph", text: "Noted." } }
  client.model.script = inOrder(edit, { shell: "git add note.txt && git commit -m Note" }, tell, { shell: "touch no" })
  await client.prompt("Go")
  await client.waitForDialog()
  expect(client.model.requests).toHaveLength(4)
  expect(await team.sandbox.git("log", "-1", "--format=%s", "note.txt")).toBe("Note\n")
  expect((await team.sandbox.run(["earshot", "doctor", "qwen"])).status).toBe(0)
})

test("a user's own input file is left to its program, and doctor and receipts say what that means", async () => {
  const team = await newTeam()
  const inputFile = join(team.sandbox.root, "prompts")
  mergeIntoJsonFile(join(team.sandbox.home, ".qwen", "settings.json"), { dualOutput: { inputFile } })
  const client = await team.open("qwen")
  await team.untilState("qwen", "idle")

  const { deliveries } = await team.send("qwen", "When you have a moment.")
  expect(deliveries[0].absence).toMatch(/^idle, and will see it at its next turn: .* earshot's input file$/)
  expect((await team.sandbox.run(["earshot", "doctor", "qwen"])).stdout).toContain("is another program's")
  expect((await turn(client, "Any news"))[0].latest).toContain("| When you have a moment.")
  expect([existsSync(inputFile), await team.wakesOf("qwen")]).toEqual([false, 0])
})

test("doctor names what Qwen Code has yet to approve, and disconnect leaves the project's own settings", async () => {
  const { sandbox, earshot } = await newProject()
  const settings = join(sandbox.repo, ".qwen", "settings.json")
  const own = '{\n  // Mine.\n  "dualOutput": { "jsonFile": "events.jsonl" }\n}\n'
  writeText(settings, own)
  await earshot("connect", "qwen")
  async function faultsWith(file: string, content: Record<string, unknown>) {
    mergeIntoJsonFile(join(sandbox.home, ".qwen", file), content)
    const { findings } = JSON.parse((await sandbox.run(["earshot", "doctor", "qwen", "--json"])).stdout)
    return findings.flatMap(({ result, detail }) => (result === "fault" ? [detail] : [])).join()
  }
  const server = (status: string) => ({ [sandbox.repo]: { earshot: { status } } })
  const hooks = (status: string) => ({ [sandbox.repo]: { status } })

  expect(await faultsWith("mcpApprovals.json", server("approved"))).toContain("not approved earshot's hooks")
  const folderTrust = (enabled: boolean) => ({ security: { folderTrust: { enabled } } })
  expect(await faultsWith("settings.json", folderTrust(true))).toBe("it doesn't trust this folder yet")
  expect(await faultsWith("trustedFolders.json", { [sandbox.repo]: "TRUST_FOLDER" })).toBe("")
  await faultsWith("settings.json", folderTrust(false))
  expect(await faultsWith("hookApprovals.json", hooks("rejected"))).toBe("you have rejected the hooks of this folder")
  expect(await faultsWith("hookApprovals.json", hooks("approved"))).toBe("")
  expect(await faultsWith("mcpApprovals.json", server("rejected"))).toContain("rejected earshot's MCP server")
  expect(await faultsWith("settings.json", { disableAllHooks: true })).toContain("disableAllHooks is on")

  await earshot("disconnect", "qwen")
  expect(readFileSync(settings, "utf8")).toBe(own)
})

test("in a folder that it has approved, Qwen Code's first turn waits for earshot's tools", async () => {
  const team = await newTeam()
  const client = await team.create("qwen")
  async function create(...args: string[]) {
    const command = ["earshot", "worktree", "create", "scout", "--agent", "qwen", "--json", ...args]
    const { stdout } = await team.sandbox.run(command, { env: client.environment() })
    await client.adopt(JSON.parse(stdout).program.session)
  }
  await create("--timeout", "0s")
  await client.trustHooks()
  await client.waitUntilIdle()
  await team.earshot("worktree", "remove", "scout")

  await create("--prompt", "Look around.", "--timeout", "80s")
  expect((await client.waitForRequest("Look around.")).tools).toContain("mcp__earshot__msg_send")
})

test("Qwen Code's background subagent is no stall, and the turn that it starts is not a person's", async () => {
  const team = await newStallTeam()
  const subagent = heldReply()
  const main = inOrder(CLAIM, { delegate: "Sand it" }, { say: "Sanding." }, { say: "It is smooth." })
  const client = await team.open("qwen", {
    script: (request) => (request.text.includes("Paint the shed") ? main : subagent.step)(request),
  })

  await team.assign(client)
  await client.waitForScreen("Sanding.")
  await team.expectNoStall(client)
  expect(client.model.requests.filter(({ text }) => text.includes(REMINDER))).toEqual([])
  subagent.release({ say: "Sanded." })
  await client.waitForRequest(REMINDER)
})
