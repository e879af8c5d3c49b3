import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { basename, dirname, join } from "node:path"
import { parse as parseToml } from "smol-toml"
import { expect, test } from "vitest"
import { CLIENTS, newMachine } from "./machine.js"
import { USERS_FILES, writeUsersFiles } from "./users-files.js"

const TOOLS = ["msg_send", "msg_inbox", "msg_read", "msg_pull", "msg_history", "team"]

const namesIn = ({ clients }) => clients.map(({ client }) => client)

test("connect finds the installed clients, makes a member for each, and leaves git status clean", async () => {
  const machine = await newMachine({ installed: ["claude", "opencode"] })
  expect(namesIn(await machine.earshot("connect"))).toEqual(["claude", "opencode"])
  expect((await machine.earshot("send", "opencode", "Before its first prompt.")).deliveries).toHaveLength(1)
  expect(await machine.sandbox.git("status", "--porcelain")).toBe("")
})

test("with no client installed connect says so, but sets one up if it is named", async () => {
  const machine = await newMachine({ installed: [] })
  expect(await machine.attempt(["connect"])).toMatchObject({ status: 1, stderr: expect.stringContaining("none of") })
  const [outcome] = (await machine.earshot("connect", "Claude-Code")).clients
  expect(outcome).toMatchObject({ client: "claude", members: ["claude"] })
  expect(outcome.next[0]).toContain("Install it")
  expect(await machine.attempt(["connect", "codx"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean codex?"),
  })
})

test("connect names exactly the files that it changed, and what is left to approve, within 80 columns", async () => {
  const machine = await newMachine()
  await machine.sandbox.addWorktree("payments")
  const before = machine.files()
  const { changed } = await machine.earshot("connect", "--dry-run")
  const { stdout } = await machine.attempt(["connect"], { env: { COLUMNS: "80" } })

  const touched = Object.entries(machine.files()).filter(([path, now]) => now !== "folder" && now !== before[path])
  expect(changed.sort()).toEqual(touched.map(([path]) => join(machine.sandbox.root, path)).sort())
  for (const part of ["~/.claude.json", " .codex/hooks.json", " ../payments/.gemini/settings.json", "Trust all"])
    expect(stdout).toContain(part)
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([])
})

test("a dry run changes nothing and starts nothing", async () => {
  const machine = await newMachine()
  writeUsersFiles(machine)
  const before = machine.files()
  expect((await machine.attempt(["connect", "--dry-run"])).stdout).toContain("would change .gemini/settings.json")
  expect(machine.files()).toEqual(before)
  expect(existsSync(machine.stateFolder)).toBe(false)

  await machine.earshot("connect")
  const connected = machine.files()
  expect((await machine.earshot("disconnect", "--dry-run")).changed).not.toEqual([])
  expect(machine.files()).toEqual(connected)
})

test("every character of the user's stays, in its order, and a second run doesn't touch a file", async () => {
  const machine = await newMachine()
  writeUsersFiles(machine)
  await machine.earshot("connect")
  for (const [path, original] of Object.entries(USERS_FILES)) {
    let missing = original
    for (const character of machine.read(path)) if (missing.startsWith(character)) missing = missing.slice(1)
    expect(missing, path).toBe("")
  }
  expect(machine.read(".gemini/settings.json")).toMatch(/^\ufeff(.*\r\n)+$/)
  expect(machine.read(".gemini/settings.json")).toContain('{ "command": "db-mcp" }, // read only\r\n')
  expect(machine.read(".codex/config.toml")).not.toMatch(/[^\r]\n/)
  expect(machine.read(".claude/settings.local.json")).not.toMatch(/^ /m)

  const inodes = () => Object.keys(USERS_FILES).map((path) => statSync(machine.pathOf(path)).ino)
  const [files, before] = [machine.files(), inodes()]
  expect((await machine.earshot("connect")).changed).toEqual([])
  expect([machine.files(), inodes()]).toEqual([files, before])
})

test("a file keeps its mode, a new one is private, and a link stays a link", async () => {
  const machine = await newMachine()
  machine.write("~/dotfiles/claude.json", "{}\n")
  chmodSync(machine.pathOf("~/dotfiles/claude.json"), 0o664)
  symlinkSync("dotfiles/claude.json", machine.pathOf("~/.claude.json"))
  await machine.earshot("connect", "claude")
  expect(lstatSync(machine.pathOf("~/.claude.json")).isSymbolicLink()).toBe(true)
  expect(machine.files()["home/dotfiles/claude.json"]).toMatch(/^664 .*"earshot"/s)
  expect(machine.files()["repo/.claude/settings.local.json"]).toMatch(/^600 /)
})

test("a file that can be written only in part stays as it was", async () => {
  const machine = await newMachine()
  machine.write("~/.claude.json", { history: "x".repeat(100_000) })
  await machine.earshot("status")
  const before = machine.files()
  const limited = machine.start(["sh", "-c", "ulimit -f 64; earshot connect claude"], { input: "" })
  expect(await limited.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("was left as it is") })
  expect(machine.files()).toEqual(before)
})

test("connect allows the messaging tools by name, and sets nothing else", async () => {
  const machine = await newMachine()
  await machine.earshot("connect")
  const [hooks, launch] = [
    expect.any(Object),
    { command: expect.stringMatching(/shims.*earshot$/), args: expect.any(Array) },
  ]
  expect(machine.readJson("~/.claude.json")).toEqual({
    projects: { [machine.repo]: { mcpServers: { earshot: { ...launch, type: "stdio", alwaysLoad: true } } } },
  })
  const { permissions, ...claude } = machine.readJson(".claude/settings.local.json")
  const tools = permissions.allow.map((rule) => /^mcp__earshot__(\w+)$/.exec(rule)[1])
  expect([claude, Object.keys(permissions)]).toEqual([{ hooks }, ["allow"]])
  expect(tools).toEqual(expect.arrayContaining(TOOLS))
  expect(tools.filter((tool) => !/^(msg_|task|(team|reserve|route|say)$)/.test(tool))).toEqual([])

  expect(machine.readJson(".gemini/settings.json")).toEqual({
    hooks,
    mcpServers: { earshot: launch },
    tools: { allowed: tools.map((tool) => `mcp_earshot_${tool}`) },
  })
  const approved = Object.fromEntries(tools.map((tool) => [tool, { approval_mode: "approve" }]))
  expect(parseToml(machine.read(".codex/config.toml"))).toEqual({
    mcp_servers: { earshot: { ...launch, env_vars: expect.any(Array), tools: approved } },
  })
  expect(machine.read(".opencode/plugins/earshot.js")).toContain(`TOOLS = ${JSON.stringify(tools)}`)
  expect(Object.keys(machine.files()).filter((path) => /^home\/\.(claude\/|codex|gemini|config)/.test(path))).toEqual(
    [],
  )
})

const written = (text) => (path) => writeFileSync(path, text)

test.for([
  ["is cut off", ".claude/settings.local.json", written('{\n"hooks": {'), "not valid JSON (line 2"],
  ["holds null", ".gemini/settings.json", written("null"), "doesn't hold a JSON object"],
  ["has hooks as a list", ".codex/hooks.json", written('{"hooks": []}'), "hooks in it is not an object"],
  ["is UTF-16", ".gemini/settings.json", written(Buffer.from("\ufeff{}", "utf16le")), "not UTF-8"],
  ["is broken TOML", ".codex/config.toml", written("a = 1\nmodel = \n"), "not valid TOML (line 2"],
  ["has an inline table", ".codex/config.toml", written("mcp_servers = {}\n"), "inline table"],
  ["has its own earshot", ".codex/config.toml", written("[mcp_servers.earshot]\n"), "connect didn't write"],
  ["is the user's plugin", ".opencode/plugins/earshot.js", written("// Mine.\n"), "connect didn't write"],
  ["is read-only", ".codex/hooks.json", (path) => writeFileSync(path, "{}", { mode: 0o444 }), "read-only"],
  ["is a folder", ".gemini/settings.json", (path) => mkdirSync(path), "it is a folder"],
  ["is a broken link", ".gemini/settings.json", (path) => symlinkSync("gone", path), "a link to a file that is not"],
])("a file that %s is left alone and named, and its client is not half connected", async ([, path, make, cause]) => {
  const machine = await newMachine()
  mkdirSync(dirname(machine.pathOf(path)), { recursive: true })
  make(machine.pathOf(path))
  const before = machine.files()
  const { status, stderr } = await machine.attempt(["connect", /\w+/.exec(path)[0]])
  expect(status).toBe(1)
  expect(stderr).toContain(`${machine.pathOf(path)} was left as it is`)
  expect(stderr).toContain(cause)
  expect(machine.files()).toEqual(before)
})

test("one client's broken file doesn't keep the others from being connected, and JSON stays one document", async () => {
  const machine = await newMachine()
  machine.write("~/.claude.json", "{oops")
  const { status, json } = await machine.attempt(["connect", "--json"])
  expect([status, json.error.code]).toEqual([1, "invalid_settings"])
  expect(namesIn({ clients: json.clients.filter(({ changes }) => changes.length > 0) })).toEqual(CLIENTS.slice(1))
})

test("with a hub that won't start, nothing is changed, and the cause is given once", async () => {
  const machine = await newMachine()
  machine.write("earshot.yaml", "wake: [")
  const before = machine.files()
  const { status, stderr } = await machine.attempt(["connect"])
  expect([status, stderr.match(/not valid YAML/g).length]).toEqual([1, 1])
  expect(machine.files()).toEqual(before)
})

test("from any worktree connect sets up all of them, and a later run adds only a new one", async () => {
  const machine = await newMachine()
  const cwd = join(await machine.sandbox.addWorktree("repo-payments"), "src")
  mkdirSync(cwd)
  const { clients } = (await machine.attempt(["connect", "--json"], { cwd })).json
  expect(clients.map(({ members }) => members)).toEqual(CLIENTS.map((client) => [client, `${client}-payments`]))

  const later = await machine.sandbox.addWorktree("later")
  expect((await machine.earshot("connect")).changed).toEqual(
    [
      ".codex/config.toml",
      ".gemini/settings.json",
      ".opencode/plugins/earshot.js",
      ".opencode/earshot-screen.js",
      ".opencode/tui.json",
    ].map((path) => join(later, path)),
  )
  for (const folder of [machine.repo, cwd, later])
    expect(await machine.sandbox.git("-C", folder, "status", "--porcelain")).toBe("")
})

test("worktrees that share their settings through a link are connected once", async () => {
  const machine = await newMachine()
  machine.write(".gemini/settings.json", {})
  symlinkSync(machine.pathOf(".gemini"), join(await machine.sandbox.addWorktree("payments"), ".gemini"))
  await machine.earshot("connect", "gemini")
  expect(machine.readJson(".gemini/settings.json").hooks.AfterTool).toHaveLength(1)
})

test("connect warns of a settings file that git tracks", async () => {
  const machine = await newMachine()
  machine.write(".gemini/settings.json", {})
  await machine.sandbox.git("add", ".gemini")
  const [{ next }] = (await machine.earshot("connect", "gemini")).clients
  expect(next.at(-1)).toContain(`Keep ${machine.pathOf(".gemini/settings.json")} out of your commits`)
})

test("the commands that connect writes run, with spaces, quotes and dollars in the paths", async () => {
  const machine = await newMachine()
  const install = machine.installIn(`it's a "tool" $&`)
  const cwd = join(machine.sandbox.root, `Pat's "shop" $HOME`)
  await machine.sandbox.git("init", cwd)
  const read = (path: string) => machine.read(join("..", `Pat's "shop" $HOME`, path))
  const before = machine.files()
  expect((await machine.attempt(["connect"], { cwd })).status).toBe(0)

  const { command: shim } = parseToml(read(".codex/config.toml")).mcp_servers.earshot
  expect(readFileSync(shim, "utf8")).toContain(basename(install).slice(4))
  expect(machine.readJson("~/.claude.json").projects[cwd].mcpServers.earshot.command).toBe(shim)
  expect(read(".opencode/plugins/earshot.js")).toContain(JSON.stringify([shim]))
  const [{ command }] = JSON.parse(read(".claude/settings.local.json")).hooks.SessionStart[0].hooks
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "one", cwd })
  const env = { CLAUDE_CODE_SESSION_ID: "one" }
  expect((await machine.start(["sh", "-c", command], { cwd, env, input }).ended).stdout).toContain("You are claude")

  expect((await machine.attempt(["disconnect"], { cwd })).status).toBe(0)
  expect(machine.files()).toEqual(before)
})

test("after the install has moved, its entries are replaced where they stand, and still come out exactly", async () => {
  const machine = await newMachine()
  writeUsersFiles(machine)
  const original = machine.files()
  const shim = () => parseToml(machine.read(".codex/config.toml")).mcp_servers.earshot.command
  machine.installIn("first-place")
  await machine.earshot("connect")
  const first = dirname(shim())
  const connected = JSON.stringify(machine.files())

  machine.installIn("second-place")
  await machine.earshot("connect")
  expect(machine.files()).toEqual(JSON.parse(connected.replaceAll(first, dirname(shim()))))
  machine.installIn("third-place")
  await machine.earshot("disconnect")
  expect(machine.files()).toEqual(original)
})
