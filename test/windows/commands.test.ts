import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { get } from "node:http"
import { join } from "node:path"
import { test } from "node:test"
import { isRunning } from "../../src/core/processes.js"
import { BUNDLES, newMachine, until } from "./machine.js"

test("mail goes from PowerShell to cmd.exe over a named pipe, and outlives a hub that is killed", async (t) => {
  const machine = newMachine(t, "members: [tess, ralph]")
  const sent = await machine.powerShell("earshot send tess 'Grüße & 100% \"done\"' --as ralph")
  assert.equal(sent.status, 0, sent.stderr)
  const hub = machine.readJson(".git/earshot/hub.json")
  assert.match(hub.socket, /^\\\\\.\\pipe\\/)

  process.kill(hub.pid)
  await until(() => assert.ok(!isRunning(hub.pid)))
  const { messages } = await machine.earshot("read", "--as", "tess")
  assert.deepEqual(
    messages.map(({ from, text }) => [from, text]),
    [["ralph", 'Grüße & 100% "done"']],
  )

  const { pid } = machine.readJson(".git/earshot/hub.json")
  await machine.earshot("stop")
  assert.deepEqual([isRunning(pid), existsSync(machine.pathOf(".git/earshot/hub.json"))], [false, false])
})

test("a folder leads to one team and a file to one reservation, however its path is spelled", async (t) => {
  const machine = newMachine(t, "# From Notepad\r\nmembers:\r\n  tess: {}\r\n  ralph: {}\r\n")
  machine.write("src/Auth/login.ts", "")
  await machine.earshot("reserve", "src\\Auth\\login.ts", "--as", "tess")
  const cwd = join(machine.repo, "src").toLowerCase()
  const info = await machine.run("earshot", ["info", "--json"], { cwd })
  assert.equal(JSON.parse(info.stdout).dir, machine.pathOf(".git/earshot"))
  for (const path of ["auth/LOGIN.ts", join(cwd, "auth", "login.ts")]) {
    const { stdout, stderr } = await machine.run("earshot", ["reserve", path, "--as", "ralph"], { cwd })
    assert.match(stdout + stderr, /tess.*src\/Auth\/login\.ts|src\/Auth\/login\.ts.*tess/)
  }
})

test("a task is assigned, a file is sent, and the team is exported", async (t) => {
  const machine = newMachine(t, "members: { tess: {} }")
  machine.write("docs/plan.md", "The plan.")
  await machine.earshot("task", "add", "Write the plan", "--owner", "tess")
  const { id } = await machine.earshot("send", "tess", "See this", "--ref", "file:docs\\plan.md")
  assert.equal((await machine.earshot("show", id)).ref.value, "docs/plan.md")
  assert.match((await machine.run("earshot", ["task", "list"])).stdout, /tess.*Write the plan|Write the plan.*tess/)
  await machine.earshot("export", "team backup.jsonl")
  assert.match(machine.read("team backup.jsonl"), /See this/)
  const [response] = await once(get(`${machine.readJson(".git/earshot/hub.json").url}/healthz`), "response")
  assert.equal(response.resume().statusCode, 200)
})

test("erasing a message deletes its file in the dropbox", async (t) => {
  const machine = newMachine(t, "members: { tess: {} }")
  await machine.earshot("status")
  const file = ".git/earshot/dropbox/notes/secret.txt"
  machine.write(file, "The password.")
  const { id } = await machine.earshot("send", "tess", "See this", "--ref", `file:${machine.pathOf(file)}`)
  await machine.earshot("erase", id)
  assert.equal(existsSync(machine.pathOf(file)), false)
})

test("what needs tmux says so, and points to WSL", async (t) => {
  const machine = newMachine(t, "members: { tess: { run: { client: claude } } }")
  // A missing git would be named first.
  for (const program of ["claude", "git"]) machine.addCommand(program, "")
  await machine.earshot("trust")
  for (const args of [["up"], ["worktree", "create", "ralph", "--agent", "claude"]]) {
    const { status, stdout, stderr } = await machine.run("earshot", args)
    assert.notEqual(status, 0)
    assert.match(stdout + stderr, /needs tmux.*WSL/s)
  }
})

test("a command member behind a shim answers, and ends with a hub that is killed", async (t) => {
  const machine = newMachine(t, "members: { bot: { run: { command: acme --loud } } }")
  machine.addCommand(
    "acme",
    `const fs = require("fs"), text = fs.readFileSync(0, "utf8").trim()
    if (fs.existsSync("pid")) console.log(text.toUpperCase(), process.argv[2], process.env.EARSHOT_AS)
    else fs.writeFileSync("pid", String(process.pid)), setInterval(() => {}, 1000)`,
  )
  await machine.earshot("trust")
  await machine.earshot("send", "bot", "grüß dich", "--kind", "request")
  const pid = await until(() => Number(machine.read("pid")) || assert.fail())
  process.kill(machine.readJson(".git/earshot/hub.json").pid)
  await until(() => assert.ok(!isRunning(pid)))
  const { messages } = await machine.earshot("wait", "--timeout", "80s")
  assert.equal(messages[0].text, "GRÜSS DICH --loud bot")
})

test("an ACP member behind a shim uses earshot's tools, and is started again after a crash", async (t) => {
  const machine = newMachine(t, "members: { coder: { run: { acp: acme } }, tess: {} }")
  machine.addCommand("acme", `import(require("url").pathToFileURL(${JSON.stringify(join(BUNDLES, "acp-agent.mjs"))}))`)
  await machine.earshot("trust")
  assert.equal((await machine.earshot("ask", "coder", "crash", "--timeout", "2m")).text, "Recovered.")
  assert.equal((await machine.earshot("read", "--as", "tess")).messages[0].text, "Halfway there")
})
