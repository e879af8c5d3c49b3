import { existsSync, mkdirSync, renameSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { refusal, startTeam } from "../../../test/support/team.js"
import { isInFiles, placesOf } from "../../../test/support/traces.js"
import { sha256 } from "../../core/digest.js"

/** Puts a file into the dropbox, and sends a message that refers to it. */
async function sendFile(team, sender, name: string, text: string, snapshot: object = { text }) {
  const path = join(team.root, ".earshot/dropbox", name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
  return { path, ...(await sender.send("ira", "A report", { ref: `file:${path}`, snapshot })) }
}

test("an erase fails while an export is being read, and running it again completes it", async () => {
  const team = await startTeam("sqlite")
  const { id } = await team.tess.send("ira", "quixotherm")
  let readOn = () => {}
  const stalled = new Promise<void>((resolve) => {
    readOn = resolve
  })
  const exporting = team.hub.dispatcher.exportTeam(() => stalled)

  expect(await refusal(team.human.call("erase", { id }))).toEqual({
    code: "erase_incomplete",
    message: expect.stringContaining("since an export is being read"),
    hint: expect.stringContaining("run the same erase again"),
  })
  readOn()
  await exporting
  expect(await isInFiles(team, "quixotherm")).toBe(true)
  await team.human.call("erase", { id })
  expect(await isInFiles(team, "quixotherm")).toBe(false)
})

test("erasing a member deletes its files, also nested, unkept and duplicated ones, but no other's and no rewritten one", async () => {
  const team = await startTeam("sqlite")
  const { tess, ralph, human } = team
  const files = [
    await sendFile(team, tess, "notes/deep.md", "one"),
    await sendFile(team, tess, "large.md", "two", { sha256: sha256("two"), size: 3 }),
    await sendFile(team, tess, "hers.md", "three"),
    await sendFile(team, ralph, "his.md", "three"),
    await sendFile(team, tess, "rewritten.md", "four"),
  ]
  writeFileSync(files[4].path, "Another's words by now")
  await human.call("erase", { member: "tess" })
  expect(files.map(({ path }) => existsSync(path))).toEqual([false, false, false, true, true])
  expect((await human.call("snapshot", { id: files[3].id })).content).toBe("three")
})

test("a file that can't be reached fails the erase, which a later erase completes", async () => {
  const team = await startTeam("sqlite")
  const { id, path } = await sendFile(team, team.tess, "quixotherm.md", "words")
  // A loop of links, since permissions don't stop root.
  const dropbox = dirname(path)
  renameSync(dropbox, `${dropbox}-away`)
  symlinkSync(dropbox, dropbox)
  expect(await refusal(team.human.call("erase", { id }))).toMatchObject({
    code: "erase_incomplete",
    message: expect.stringContaining(path),
  })
  unlinkSync(dropbox)
  renameSync(`${dropbox}-away`, dropbox)
  await team.restart()
  await team.human.call("erase", { id })
  expect(existsSync(path)).toBe(false)
  expect(await placesOf(team, "quixotherm")).toEqual([])
})

test("a file that the dropbox only links to stays", async () => {
  const team = await startTeam("sqlite")
  mkdirSync(join(team.root, "docs"))
  mkdirSync(join(team.root, ".earshot/dropbox"), { recursive: true })
  symlinkSync(join(team.root, "docs"), join(team.root, ".earshot/dropbox/docs"))
  const { id } = await sendFile(team, team.tess, "docs/plan.md", "words")
  await team.human.call("erase", { id })
  expect(existsSync(join(team.root, "docs/plan.md"))).toBe(true)
})

test("the kept result of a withdrawal is erased with its message", async () => {
  const team = await startTeam("sqlite")
  const { id } = await team.tess.send("ira", "quixotherm")
  await team.tess.call("withdraw", { id, key: "w" })
  await team.human.call("erase", { id })
  expect(await isInFiles(team, "quixotherm")).toBe(false)
})
