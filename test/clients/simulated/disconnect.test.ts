import { readdirSync, rmSync } from "node:fs"
import { parse as parseToml } from "smol-toml"
import { expect, test } from "vitest"
import { type Machine, newMachine } from "./machine.js"
import { USERS_FILES, writeUsersFiles } from "./users-files.js"

const LOCAL = ".claude/settings.local.json"

async function loseState(machine: Machine) {
  await machine.earshot("stop")
  rmSync(machine.stateFolder, { recursive: true })
}

const STARTS = { "no settings": () => {}, "settings of their own": writeUsersFiles }
const INCIDENTS = {
  "": async () => {},
  ", after the state folder was lost": loseState,
  ", after the state folder was lost and another install connected": async (machine: Machine) => {
    await loseState(machine)
    machine.installIn("elsewhere")
    await machine.earshot("connect")
  },
}

test.for(Object.keys(STARTS).flatMap((start) => Object.keys(INCIDENTS).map((incident) => [start, incident])))(
  "a user who had %s gets back the same bytes%s",
  async ([start, incident]) => {
    const machine = await newMachine()
    await machine.sandbox.addWorktree("payments")
    STARTS[start](machine)
    const before = machine.files()
    await machine.earshot("connect")
    await INCIDENTS[incident](machine)
    await machine.earshot("disconnect")
    expect(machine.files()).toEqual(before)
    expect((await machine.attempt(["disconnect"])).stdout).toBe("No client is connected.\n")
  },
)

test("files and lists that the user had left empty come back as they were", async () => {
  const machine = await newMachine()
  machine.write(LOCAL, '{"permissions":{"allow":[]},"hooks":{}}')
  machine.write("~/.claude.json", "{\n}")
  machine.write(".codex/config.toml", "")
  machine.write(".codex/hooks.json", "")
  machine.write(".gemini/settings.json", "// Nothing yet.")
  const before = machine.files()
  await machine.earshot("connect")
  await machine.earshot("disconnect")
  expect(machine.files()).toEqual(before)
})

test("one client is taken out, the others stay, and members keep their mail", async () => {
  const machine = await newMachine()
  await machine.earshot("connect", "codex")
  const withCodex = machine.files()
  await machine.earshot("connect", "claude")
  await machine.earshot("send", "claude", "Kept.")
  await machine.earshot("disconnect", "claude")
  expect(machine.files()).toEqual(withCodex)
  expect((await machine.earshot("inbox", "--as", "claude")).messages).toMatchObject([{ text: "Kept." }])
})

test("a tool that the user had allowed by hand stays allowed, and doesn't pass for being connected", async () => {
  const machine = await newMachine()
  machine.write(LOCAL, { permissions: { allow: ["mcp__earshot__msg_send"] } })
  const before = machine.files()
  expect((await machine.earshot("disconnect", "claude")).changed).toEqual([])
  await machine.earshot("connect", "claude")
  await machine.earshot("disconnect")
  expect(machine.files()).toEqual(before)
})

test("what the user has edited since stays, to the byte", async () => {
  const machine = await newMachine()
  writeUsersFiles(machine)
  await machine.earshot("connect")
  const edits = {
    [LOCAL]: (text) => text.replace('"Read"', '"Read", "Edit"').replace("say done", "say finished"),
    ".gemini/settings.json": (text) => text.replace('"dark"', '"light"').replace("{\r\n", "{\r\n  // New.\r\n"),
    ".codex/config.toml": (text) => `${text}\r\n[tui]\r\nanimations = false\r\n`,
    ".git/info/exclude": (text) => `${text}\n*.tmp\n`,
  }
  for (const [path, edit] of Object.entries(edits)) machine.write(path, edit(machine.read(path)))
  await machine.earshot("disconnect")
  for (const [path, edit] of Object.entries(edits)) expect(machine.read(path), path).toBe(edit(USERS_FILES[path]))
})

test("after Claude Code has rewritten its files and added to our entries, exactly ours go", async () => {
  const machine = await newMachine()
  await machine.earshot("connect", "claude")
  const [state, local] = [machine.readJson("~/.claude.json"), machine.readJson(LOCAL)]
  const hook = { type: "command", command: "say done" }
  state.projects[machine.repo].hasTrustDialogAccepted = true
  state.projects[machine.repo].mcpServers.earshot.env = {}
  local.permissions.allow.push("Bash(ls)")
  local.hooks.Stop[0].hooks.push(hook)
  machine.write("~/.claude.json", state)
  machine.write(LOCAL, local)

  expect((await machine.earshot("connect", "claude")).changed).toEqual([])
  machine.installIn("elsewhere")
  await machine.earshot("connect", "claude")
  expect(new Set(machine.read(LOCAL).match(/shims\/\w+/g)).size).toBe(1)
  await machine.earshot("disconnect")
  const asWritten = (value) => `${JSON.stringify(value, null, 2)}\n`
  expect(machine.read("~/.claude.json")).toBe(
    asWritten({ projects: { [machine.repo]: { hasTrustDialogAccepted: true } } }),
  )
  expect(machine.readJson(LOCAL)).toEqual({
    hooks: { Stop: [{ hooks: [hook] }] },
    permissions: { allow: ["Bash(ls)"] },
  })
})

test.for([[["disconnect"]], [["connect", "disconnect"]]])(
  "a table that a program put before our closing mark survives %j, and what it added to our server goes",
  async ([commands]) => {
    const machine = await newMachine()
    await machine.earshot("connect", "codex")
    const added = '\n[mcp_servers.earshot.tools.other]\napproval_mode = "approve"\n\n[mcp_servers.db]\ncommand = "db"\n'
    machine.write(".codex/config.toml", machine.read(".codex/config.toml").replace("# earshot: end", `${added}$&`))
    for (const command of commands) await machine.earshot(command, "codex")
    expect(parseToml(machine.read(".codex/config.toml"))).toEqual({ mcp_servers: { db: { command: "db" } } })
  },
)

test("worktrees that were removed, deleted or moved since are no obstacle", async () => {
  const machine = await newMachine()
  const { sandbox } = machine
  const [removed, deleted, moved] = [
    await sandbox.addWorktree("removed"),
    await sandbox.addWorktree("deleted"),
    await sandbox.addWorktree("moved"),
  ]
  await machine.earshot("connect")
  await sandbox.git("worktree", "remove", removed)
  rmSync(deleted, { recursive: true })
  await sandbox.git("worktree", "move", moved, `${moved}-on`)

  expect((await machine.earshot("connect")).changed).toEqual([])
  await machine.earshot("disconnect")
  expect(readdirSync(`${moved}-on`).sort()).toEqual([".git", "README.md"])
  expect(readdirSync(sandbox.root)).not.toContain("deleted")
})

test("a file that has broken since is left alone and named, also after the state folder was lost", async () => {
  const machine = await newMachine()
  await machine.earshot("connect", "claude")
  await loseState(machine)
  machine.write(LOCAL, `${machine.read(LOCAL)}}`)
  const before = machine.files()
  const { status, stderr } = await machine.attempt(["disconnect"])
  expect([status, stderr]).toEqual([1, expect.stringContaining(machine.pathOf(LOCAL))])
  expect(machine.files()).toEqual(before)
})

test("with a hub that won't start, the settings are still given back, and the user is told what is left", async () => {
  const machine = await newMachine()
  await machine.earshot("connect", "claude")
  await machine.earshot("stop")
  machine.write("earshot.yaml", "wake: [")
  const [{ next }] = (await machine.earshot("disconnect")).clients
  expect(next).toEqual([expect.stringContaining("The hub could not be told")])
  expect(readdirSync(machine.repo).sort()).toEqual([".git", "README.md", "earshot.yaml"])
})

test("nothing of the user's settings is copied into the state folder", async () => {
  const machine = await newMachine()
  writeUsersFiles(machine)
  await machine.earshot("connect", "claude")
  expect(machine.read(".git/earshot/connected-claude.json")).not.toContain("made-up-secret")
})

test("a command inside a client that has been disconnected is no longer refused as not_joined", async () => {
  const machine = await newMachine()
  const env = { CLAUDE_PID: String(machine.newProcess().pid) }
  await machine.earshot("connect", "claude")
  await machine.earshot("disconnect", "--dry-run")
  expect((await machine.attempt(["inbox", "--json"], { env })).json.error.code).toBe("not_joined")
  await machine.earshot("disconnect")
  expect((await machine.attempt(["inbox", "--json"], { env })).json).toMatchObject({ messages: [] })
})
