import { constants, copyFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { expect, test } from "vitest"
import { nodeForClients } from "../harness/node-for-clients.mjs"
import { newMachine } from "./machine.js"

/** Claude Code, connected with a Node whose path holds its version, and an earshot in `folder`. */
async function connectedWithOldNode(folder: string) {
  const machine = await newMachine({ installed: ["claude"] })
  const { sandbox } = machine
  const oldNode = join(sandbox.root, "tmp", "v20.1.0", "node")
  mkdirSync(dirname(oldNode))
  copyFileSync(process.execPath, oldNode, constants.COPYFILE_FICLONE)
  const link = join(sandbox.bin, "node")
  symlinkSync(oldNode, link)
  const install = machine.installIn(folder)
  sandbox.addCommand("earshot", [link, join(install, "dist", "earshot.cjs")])
  await machine.earshot("connect")
  const settings = machine.read(".claude/settings.local.json")
  const session = { CLAUDE_PID: String(machine.newProcess().pid), CLAUDE_CODE_SESSION_ID: "one" }

  return {
    machine,
    install,
    upgrade() {
      rmSync(dirname(oldNode), { recursive: true })
      rmSync(link)
      symlinkSync(nodeForClients(), link)
    },
    hook(event: string, PATH: string) {
      const input = JSON.stringify({ hook_event_name: event, session_id: "one", cwd: machine.repo })
      const { command } = JSON.parse(settings).hooks[event][0].hooks[0]
      return machine.start(["/bin/sh", "-c", command], { env: { ...session, PATH }, input }).ended
    },
    async expectNothingToMend() {
      const { findings } = (await machine.attempt(["doctor", "--json"])).json
      expect(findings.filter(({ check }) => check === "hooks")).toMatchObject([{ result: "ok" }])
      await machine.earshot("connect")
      expect(machine.read(".claude/settings.local.json")).toBe(settings)
    },
  }
}

test("after an upgrade as Homebrew's, hooks work with no Node on the client's PATH, and start a hub", async () => {
  const { machine, upgrade, hook, expectNothingToMend } = await connectedWithOldNode("lib/earshot")
  await machine.earshot("send", "claude", "Sent before the upgrade.")
  await machine.earshot("stop")
  upgrade()
  expect((await hook("UserPromptSubmit", "/nowhere")).stdout).toContain("| Sent before the upgrade.")
  await expectNothingToMend()
})

test("after an upgrade as nvm's, which moves earshot too, hooks find both on the PATH or say what to do", async () => {
  const { machine, install, upgrade, hook, expectNothingToMend } = await connectedWithOldNode("lib/v20.1.0/earshot")
  const { sandbox } = machine
  await machine.earshot("stop")
  renameSync(dirname(install), dirname(install).replace("v20.1.0", "v24.0.0"))
  upgrade()
  sandbox.addCommand("earshot", ["node", join(install.replace("v20.1.0", "v24.0.0"), "dist", "earshot.cjs")])

  const path = [sandbox.bin, join(sandbox.root, "system")].join(delimiter)
  await hook("UserPromptSubmit", path)
  await machine.earshot("send", "claude", "Sent after the upgrade.")
  expect((await hook("PostToolUse", path)).stdout).toContain("| Sent after the upgrade.")
  expect(await hook("Stop", "/nowhere")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("earshot connect"),
  })
  await expectNothingToMend()
})

test("a hub whose Node has been removed still starts an agent", async () => {
  const { machine, upgrade } = await connectedWithOldNode("lib/earshot")
  const { pid } = await machine.earshot("info")
  upgrade()
  const { program } = await machine.earshot("worktree", "create", "scout", "--command", "cat", "--timeout", "0s")
  expect(program).toMatchObject({ running: true })
  expect((await machine.earshot("info")).pid).toBe(pid)
})

test("after a switch to another Node with its own earshot, doctor says which one the clients run", async () => {
  const { machine, install } = await connectedWithOldNode("lib/v20.1.0/earshot")
  machine.installIn("lib/v24.0.0/earshot")
  const details = async () => (await machine.attempt(["doctor", "--json"])).json.findings.map(({ detail }) => detail)
  expect(await details()).toContain(`clients run the earshot in ${install}`)
  await machine.earshot("connect")
  expect((await details()).join()).not.toContain("clients run")
})
