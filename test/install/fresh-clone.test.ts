import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { example } from "../docs/pages.js"
import { copySourceTo, newUserMachine, npm } from "./machine.js"

function freshClone() {
  const machine = newUserMachine()
  machine.git("clone", "--quiet", copySourceTo(machine).path, "../a clone")
  return { machine, clone: machine.at("../a clone") }
}

test("npm start installs, builds and runs the demo, and leaves the clone unchanged", async () => {
  const { clone } = freshClone()
  const demo = clone.startProgram("npm", "start")
  await expect.poll(() => demo.hasEnded() || demo.stdout().includes("Ctrl+C"), { timeout: 800_000 }).toBe(true)
  expect(demo.stdout(), demo.stderr()).toContain("Shipped.")
  await demo.kill("SIGINT")
  await expect.poll(clone.hubs).toEqual([])
  expect(clone.git("status", "--porcelain")).toBe("")
})

test("npm start -- ARGS runs any command where it was typed, and builds again only after an edit", async () => {
  const { machine, clone } = freshClone()
  machine.initGit()
  const start = (...args) => npm(machine, "start", "--silent", "--prefix", clone.path, "--", ...args, "--json")

  expect((await start("info")).json.dir).toBe(join(machine.path, ".git", "earshot"))
  expect(await start("join", "tess", "--profile", "Runs $HOME's tests")).toMatchObject({ stderr: "" })
  appendFileSync(join(clone.path, "src", "cli", "main.ts"), '\nconsole.error("edited")\n')
  const { json, stderr } = await start("status")
  expect(stderr).toContain("edited")
  expect(json.members).toContainEqual(expect.objectContaining({ name: "tess", profile: "Runs $HOME's tests" }))
})

test("the README's install gives a command that works in any repository", async () => {
  const { machine, clone } = freshClone()
  const prefix = machine.at("../global").path
  const { status, stderr } = await clone.withEnv({ npm_config_prefix: prefix }).shell(example("npm install"))
  expect(status, stderr).toBe(0)
  machine.initGit()
  const installed = machine.withCommand(join(prefix, "bin", "earshot"))
  expect((await installed.run("join", "tess")).stdout).toContain("tess is on the team")
})

test("npm test needs nothing run before it, even where npm skips install scripts", async () => {
  const { clone } = freshClone()
  const withoutScripts = clone.withEnv({ npm_config_ignore_scripts: "true", NO_COLOR: "1" })
  const { stdout } = await npm(withoutScripts, "test", "--", "test/sdk/example.test.ts")
  expect(stdout).toMatch(/Test Files +1 passed/)
})
