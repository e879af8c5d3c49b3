import { rmSync } from "node:fs"
import { expect, test } from "vitest"
import { trustHash, trustKey } from "../../../src/shared/clients/adapters/codex-hook-trust.js"
import { SETUPS } from "../../../src/shared/clients/setup/registry.js"
import { mergeIntoJsonFile } from "../harness/files.js"
import { type Machine, newMachine } from "./machine.js"

const IN_TMUX = { TMUX: "made-up,1,0" }

/** Answers the client's questions as its user would, by writing what the client then writes. */
function approve(machine: Machine, client: string) {
  const { repo, pathOf } = machine
  if (client === "claude")
    mergeIntoJsonFile(pathOf("~/.claude.json"), { projects: { [repo]: { hasTrustDialogAccepted: true } } })
  if (client === "gemini") machine.write("~/.gemini/trustedFolders.json", { [repo]: "TRUST_PARENT" })
  if (client !== "codex") return
  const hooks = Object.entries(machine.readJson(".codex/hooks.json").hooks).map(([event, [group]]) => {
    const key = trustKey(pathOf(".codex/hooks.json"), event, 0)
    return `[hooks.state."${key}"]\ntrusted_hash = "${trustHash(event, group)}"\n`
  })
  machine.write("~/.codex/config.toml", `[projects."${repo}"]\ntrust_level = "trusted"\n${hooks.join("")}`)
}

async function healthy(client: string) {
  const machine = await newMachine({ installed: [client] })
  await machine.earshot("connect")
  approve(machine, client)
  return machine
}

/** The faults and notes, after checking that the exit status agrees with them. */
async function complaints(machine: Machine, env: object = IN_TMUX) {
  const { status, json } = await machine.attempt(["doctor", "--json"], { env })
  const hasFault = json.findings.some(({ result }) => result === "fault")
  expect([status, json.ok]).toEqual([hasFault ? 1 : 0, !hasFault])
  return json.findings.filter(({ result }) => result !== "ok")
}

const followFix = (machine: Machine, { fix }) => machine.earshot(.../Run earshot ([\w ]+)\./.exec(fix)[1].split(" "))

test.for(["claude", "codex", "gemini", "opencode"])(
  "doctor leads a user of %s from nothing to no faults",
  async (client) => {
    const machine = await newMachine({ installed: [client] })
    const [notConnected, ...others] = await complaints(machine)
    expect([notConnected, others]).toMatchObject([{ client, result: "fault", detail: "it is not connected" }, []])
    await followFix(machine, notConnected)

    const questions = { claude: 1, codex: 2, gemini: 1, opencode: 0 }[client]
    const trust = { check: "trust", result: "fault", fix: expect.stringContaining(`Start ${client} here`) }
    expect(await complaints(machine)).toMatchObject(Array(questions).fill(trust))
    approve(machine, client)
    expect(await complaints(machine)).toEqual([])
  },
)

test.for([
  ["a settings file is gone", "claude", (machine) => rmSync(machine.pathOf(".claude/settings.local.json"))],
  ["the install has moved", "opencode", (machine) => machine.installIn("elsewhere")],
  ["its shims are gone", "claude", (machine) => rmSync(machine.pathOf("~/.local/state/earshot"), { recursive: true })],
  ["a worktree was added", "codex", (machine) => machine.sandbox.addWorktree("later")],
  [
    "a hook was taken out",
    "gemini",
    ({ write, readJson }) => {
      const { hooks, ...rest } = readJson(".gemini/settings.json")
      write(".gemini/settings.json", { ...rest, hooks: { ...hooks, AfterTool: [] } })
    },
  ],
])("doctor finds that %s, and its fix mends that", async ([, client, happen]) => {
  const machine = await healthy(client)
  await happen(machine)
  const found = await complaints(machine)
  expect(found).toMatchObject([{ check: "hooks", result: "fault", client }])
  await followFix(machine, found[0])
  expect(await complaints(machine)).toEqual([])
})

test.for([
  ["claude", "~/.claude/settings.json", '{"disableAllHooks":true}', "hooks", "fault"],
  ["claude", ".claude/settings.json", '{"crossSessionInbound":"refuse"}', "wake", "note"],
  ["gemini", "~/.gemini/settings.json", '{"hooksConfig":{"enabled":false}}', "hooks", "fault"],
  ["gemini", "~/.gemini/settings.json", '// Mine.\n{"hooksConfig":{"enabled":false}}', "hooks", "fault"],
  ["opencode", "earshot.yaml", "wake: false", "wake", "note"],
  ["opencode", "earshot.yaml", "wake: [", "settings", "fault"],
])("for %s, doctor names %s when that holds %j", async ([client, path, text, check, result]) => {
  const machine = await healthy(client)
  machine.write(path, text)
  const found = await complaints(machine)
  expect(found).toMatchObject([{ check, result }])
  expect(found[0].detail + found[0].fix).toContain(path.replace("~", ""))
  rmSync(machine.pathOf(path))
  expect(await complaints(machine)).toEqual([])
})

test("doctor names a client's file that can't be parsed, and changes nothing", async () => {
  const machine = await healthy("codex")
  machine.write(".codex/config.toml", "= oops")
  const before = machine.files()
  expect(await complaints(machine)).toMatchObject([
    { result: "fault", detail: expect.stringContaining(".codex/config.toml can't be used") },
  ])
  expect(machine.files()).toEqual(before)
})

test("settings that keep the hub from starting are one fault, not two", async () => {
  const machine = await healthy("opencode")
  await machine.earshot("stop")
  machine.write("earshot.yaml", "wake: [")
  expect(await complaints(machine)).toMatchObject([
    { check: "settings", result: "fault" },
    { check: "hub", result: "note" },
  ])
})

test("a hub whose database is damaged is a fault with a fix", async () => {
  const machine = await healthy("opencode")
  await machine.earshot("stop")
  machine.write(".git/earshot/earshot.db", "not a database ".repeat(100))
  expect(await complaints(machine)).toMatchObject([{ check: "hub", result: "fault", fix: expect.any(String) }])
})

test("what the user has chosen, and a hook that did nothing, are notes and no faults", async () => {
  const machine = await healthy("gemini")
  machine.sandbox.addCommand("codex", ["true"])
  await machine.attempt(["hook", "gemini"], { input: "garbage" })
  expect(await complaints(machine, { EARSHOT_AS: "nobody-yet" })).toMatchObject([
    { result: "note", detail: expect.stringContaining("its input is not a JSON object") },
    { result: "note", client: "codex", detail: "it is not connected" },
    { result: "note", client: "gemini", detail: expect.stringContaining("outside tmux") },
  ])
})

test("with no client at all doctor says so", async () => {
  expect(await complaints(await newMachine({ installed: [] }))).toMatchObject([{ check: "client", result: "note" }])
})

test("worktrees with the same findings are shown as one, within 80 columns", async () => {
  const machine = await newMachine({ installed: ["claude", "codex"] })
  await machine.sandbox.addWorktree("payments")
  await machine.earshot("connect")
  await machine.sandbox.addWorktree("later")
  const lines = (await machine.attempt(["doctor"], { env: { COLUMNS: "80" } })).stdout.split("\n")
  expect(lines.filter((line) => /^[A-Z]/.test(line))).toEqual([
    "Team",
    "Claude Code in all 3 worktrees",
    "Codex in this worktree and ../payments",
    "Codex in ../later",
  ])
  expect(lines.filter((line) => line.length > 80)).toEqual([])
})

test("doctor finds that Codex must trust hooks again that have changed", async () => {
  const machine = await healthy("codex")
  machine.installIn("elsewhere")
  await machine.earshot("connect")
  expect(await complaints(machine)).toMatchObject([{ check: "trust", fix: expect.stringContaining("review hooks") }])
})

test.for(Object.keys(SETUPS))("of a %s that is too old, doctor says that first", async (client) => {
  const machine = await newMachine({ installed: [client] })
  await machine.earshot("connect", client)
  const { lowestVersion } = SETUPS[client]
  const withVersion = async (version) => {
    const printed = { pi: version, copilot: `GitHub Copilot CLI ${version}.` }[client] ?? `v${version} (stable)`
    machine.sandbox.addCommand(client, ["sh", "-c", `echo "${printed}"`])
    return complaints(machine)
  }
  const detail = `this is version 0.0.1, and earshot is known to work only with ${lowestVersion} or later`
  expect((await withVersion("0.0.1"))[0]).toMatchObject({ check: "client", client, result: "fault", detail })
  for (const version of [lowestVersion, "10.0.0"])
    expect(await withVersion(version)).not.toContainEqual(expect.objectContaining({ check: "client" }))
})

test("doctor finds no fault after worktree create, whichever client that was for", async () => {
  const clients = ["claude", "codex", "gemini", "opencode"]
  const machine = await newMachine({ installed: clients })
  await machine.earshot("connect")
  for (const client of clients) approve(machine, client)
  await machine.earshot("worktree", "create", "plain")
  await machine.earshot("worktree", "create", "scout", "--agent", "opencode", "--timeout", "0s")
  expect((await complaints(machine)).filter(({ result }) => result === "fault")).toEqual([])
})
