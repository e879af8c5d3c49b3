import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT, newRepository } from "../support/cli.js"

function newInstall() {
  const repo = newRepository()
  const copy = repo.at("../earshot").path
  for (const part of ["dist", "package.json"]) cpSync(join(CHECKOUT, part), join(copy, part), { recursive: true })
  symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"))
  const earshot = repo.withCommand(process.execPath, join(copy, "dist", "earshot.cjs"))
  const inbox = async () => (await earshot.run("inbox")).stdout
  return { copy, inbox, cache: join(copy, ".cache", "inbox") }
}

test("a frequent command saves a code cache, and reuses it", async () => {
  const { inbox, cache } = newInstall()
  await inbox()
  const { ino } = statSync(cache)
  expect(await inbox()).toBe("No unread mail.\n")
  expect(statSync(cache).ino).toBe(ino)
})

test("a truncated code cache is replaced", async () => {
  const { inbox, cache } = newInstall()
  await inbox()
  writeFileSync(cache, readFileSync(cache).subarray(0, 5000))
  expect(await inbox()).toBe("No unread mail.\n")
  expect(statSync(cache).size).toBeGreaterThan(5000)
})

test("a new build ignores the old build's code cache, even if its source has the same length", async () => {
  const { copy, inbox } = newInstall()
  await inbox()
  const edit = (file, from, to) =>
    writeFileSync(join(copy, "dist", file), readFileSync(join(copy, "dist", file), "utf8").replace(from, to))
  edit("command.cjs", "No unread mail.", "Nothing to see.")
  edit("earshot.cjs", /\d{13}|\d{10,12}e\d/, "1")
  expect(await inbox()).toBe("Nothing to see.\n")
})

test("a command works where its code cache can't be written", async () => {
  const { copy, inbox } = newInstall()
  writeFileSync(join(copy, ".cache"), "")
  expect(await inbox()).toBe("No unread mail.\n")
  expect(readdirSync(copy).sort()).toEqual([".cache", "dist", "node_modules", "package.json"])
})

test("the bundles of the command and the hook stay small", () => {
  // One careless import of the store would triple either.
  const sizeOf = (file) => statSync(join(CHECKOUT, "dist", file)).size
  expect(sizeOf("command.cjs")).toBeLessThan(230_000)
  expect(sizeOf("hook.cjs")).toBeLessThan(110_000)
})

test("only wide text makes a command set up Unicode segmentation", async () => {
  const repo = newRepository()
  const preload = repo.write("../spy.cjs", 'Intl.Segmenter = class { constructor() { throw new Error("segmented") } }')
  const spied = repo.withCommand(process.execPath, "--require", preload, ...repo.command.slice(1))
  await repo.json(
    "send",
    "human",
    "Which of Zoë’s two designs — “A” or “B” — should we take? ".repeat(3),
    "--as",
    "tess",
    "--kind",
    "proposal",
  )
  for (const line of ["send tess Hello", "status", "standup", "task list", "inbox", "read"])
    expect.soft(await spied.run(...line.split(" ")), line).toMatchObject({ status: 0, stderr: "" })
  await repo.json("join", "美咲")
  expect((await spied.run("status")).stderr).toContain("segmented")
})
