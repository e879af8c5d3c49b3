import { chmodSync, existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startCharacterTeam } from "../../../../test/support/character.js"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { gitFolder } from "../../../../test/support/git-folder.js"
import { lines, teamInRepository } from "../../../../test/support/overlaps.js"
import { startCodingTeam } from "../../../../test/support/task-code.js"
import { refusal } from "../../../../test/support/team.js"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { claim, finish, startWorkTeam } from "../../../../test/support/work.js"
import { applyLink, planLink } from "../../../shared/local/linking.js"
import { createCaller } from "../../team/gateway.js"

async function pageOf(team) {
  const callerWith = (token, purpose) => createCaller(team.hub.dispatcher, { token, purpose, via: "page", hubUrl: "" })
  const code = new URL((await team.human.call("signInLink", {})).url).searchParams.get("code")
  return callerWith((await callerWith(code, "sign_in").call("signIn", { code })).cookie, "page")
}

const ids = (cards) => cards.map(({ id }) => id).join(" ")

async function diffsOf(page, id = "t1") {
  const { repository, files } = await page.call("taskChanges", { id })
  const diffs = {}
  for (const { path, formerPath, ranges } of files)
    diffs[path] = await page.call("fileDiff", { repository, ranges, path, formerPath })
  return { files, diffs }
}

onEachDatabase((dialect) => {
  test("the board counts all tasks, gives the first of each column, and finds any by id, words or owner", async () => {
    const team = await startWorkTeam(dialect)
    const { add, dev, ira, clock } = team
    await add('Größe "100%"')
    await add("Free")
    await add("Wait", { after: "t1", priority: "urgent" })
    await add("Rush", { priority: "high" })
    await add("Quick", { owner: "ira" })
    const page = await pageOf(team)
    expect(ids((await page.call("board", {})).open.cards)).toBe("t4 t1 t2 t5 t3")
    await finish(ira, "t5")
    await clock.advance("1s")
    await finish(dev, "t1")
    expect(await page.call("board", { limits: { open: 1, finished: 1 } })).toMatchObject({
      open: { count: 3, cards: [{ id: "t3", waitingFor: [] }] },
      finished: { count: 2, cards: [{ id: "t1", news: "It works." }] },
    })
    const found = async (words) => ids(Object.values(await page.call("board", { words })).flatMap(({ cards }) => cards))
    const searches = {
      GRÖßE: "t1",
      '"100%"': "t1",
      "100": "t1",
      ö: "t1",
      t5: "t5",
      2: "t2",
      "ira quick": "t5",
      works: "",
    }
    for (const [words, expected] of Object.entries(searches)) expect(await found(words), words).toBe(expected)
  })

  test("the order has each task after what it waits for, past cancelled tasks and up to failed ones", async () => {
    const team = await startWorkTeam(dialect)
    for (const after of [[], [], [2], [3], [], [], [6], [2]]) await team.add("Step", { after })
    await team.ralph.call("editTask", { id: "t1", after: [4] })
    await team.ralph.call("cancelTask", { id: "t3" })
    await finish(team.dev, "t6", { failed: true })
    const page = await pageOf(team)
    const order = async (input) => (await page.call("taskOrder", input)).groups.map(ids)
    expect(await order({})).toEqual(["t2 t4 t1 t8", "t6 t7"])
    expect(await order({ around: "t4" })).toEqual(["t2 t4 t1"])
    expect(await order({ around: "t5" })).toEqual([])
    expect(await page.call("taskOrder", { limit: 2 })).toMatchObject({
      count: 6,
      groups: [[{}, { waitingFor: ["t2"] }]],
    })
    expect((await page.call("taskChoices", { for: "t4" })).later).toEqual(["t1"])
  })

  test("every task in a series has all its rounds of review", async () => {
    const team = await startWorkTeam(dialect)
    const { add, dev, tess } = team
    await add("Build", { owner: "dev" })
    await add("Review", { owner: "tess", reviews: "t1" })
    await finish(dev, "t1")
    await finish(tess, "t2", { verdict: "needs_iteration" })
    await finish(dev, "t3")
    await finish(dev, (await add("Other")).id, { data: { reviews: 1, more: true } })
    const page = await pageOf(team)
    const rounds = async (id) =>
      (await page.call("taskRelations", { id })).rounds.map(({ work, reviews }) => ids([work, ...reviews]))
    for (const id of ["t1", "t2", "t3", "t4"]) expect(await rounds(id)).toEqual(["t1 t2", "t3 t4"])
    expect(await rounds("t5")).toEqual([])
  })
})

test("the foreseen recipient is the one that gets the task", async () => {
  const team = await startCharacterTeam("sqlite")
  await team.markOnline("quinn")
  await team.human.call("rest", { name: "tess" })
  const page = await pageOf(team)
  const recipients = async (priority) => [
    (await page.call("taskRecipient", { owner: "tess", priority })).recipient,
    (await page.call("addTask", { title: "Test", owner: "tess", priority })).owner,
  ]
  expect(await recipients("normal")).toEqual(["quinn", "quinn"])
  expect(await recipients("urgent")).toEqual(["tess", "tess"])
  await team.human.call("pause", { name: "quinn" })
  expect(await recipients("normal")).toEqual(["tess", "tess"])
})

test("a task's diff comes file by file, whatever the files are called, and a large one is cut", async () => {
  const team = await startCodingTeam()
  team.main.commit("old.txt", lines())
  const dev = team.inWorktree("dev")
  await claim(dev, (await team.add("Parse")).id)
  const odd = ':(top) "ü"\n*.ts'
  for (const [name, text] of Object.entries({
    [odd]: "odd\n",
    "*": "star\n",
    bin: "\0\0",
    big: "line\n".repeat(90_000),
  }))
    dev.write(name, text)
  dev.git("mv", "old.txt", "new.txt")
  dev.git("rm", "README.md")
  dev.git("add", "--all")
  dev.git("commit", "--message=All of it")
  const page = await pageOf(team)
  const { files, diffs } = await diffsOf(page)
  expect(files.map(({ path, formerPath, change, lines }) => [path, formerPath, change, lines?.added])).toEqual([
    ["*", null, "added", 1],
    [odd, null, "added", 1],
    ["README.md", null, "deleted", 0],
    ["big", null, "added", 90_000],
    ["bin", null, "added", undefined],
    ["new.txt", "old.txt", "renamed", 0],
  ])
  expect(diffs["*"].text.match(/^\+\w+/gm)).toEqual(["+star"])
  expect(diffs[odd]).toEqual({ text: expect.stringContaining("+odd"), isCut: false })
  expect([diffs.big.text.length, diffs.big.isCut]).toEqual([100_000, true])

  await finish(dev, "t1")
  await team.human.call("erase", { task: "t1" })
  expect((await diffsOf(page)).files).toEqual([])
})

test("the diff leaves out what a merge brought in, and has what was resolved by hand", async () => {
  const team = await startCodingTeam()
  const dev = team.inWorktree("dev")
  await claim(dev, (await team.add("Parse")).id)
  dev.commit("README.md", "mine\n")
  team.main.commit("theirs.ts")
  team.main.commit("README.md", "theirs\n")
  expect(() => dev.git("merge", "main")).toThrow()
  dev.commit("README.md", "both\n")
  await finish(dev, "t1")
  const { diffs } = await diffsOf(await pageOf(team))
  expect(diffs).toEqual({ "README.md": { text: expect.stringMatching(/\+mine.*\+\+both/s), isCut: false } })
})

test("a diff in a linked repository is shown, and runs no program that its config names", async () => {
  const team = await startCodingTeam()
  const api = gitFolder(join(temporaryFolder(), "api")).init()
  api.commit(".gitattributes", "* diff=own filter=own\n")
  const location = { root: team.root, dir: join(team.root, ".earshot") }
  applyLink(location, planLink(location, api.path, "api"))
  const dev = team.workingIn("dev", api)
  await claim(dev, (await team.add("Serve")).id)
  const hash = dev.commit("a.ts", "served\n")
  await finish(dev, "t1")

  const [program, trace] = ["program", "trace"].map((name) => join(api.path, ".git", name))
  api.write(".git/program", `#!/bin/sh\ntouch '${trace}'\n`)
  chmodSync(program, 0o755)
  const names = "diff.external diff.own.command diff.own.textconv filter.own.smudge core.fsmonitor core.pager"
  for (const name of names.split(" ")) api.git("config", name, program)
  api.git("config", "diff.noprefix", "true")
  const page = await pageOf(team)
  const expected = /^diff --git a\/a.ts b\/a.ts.*\+served/ms
  expect((await diffsOf(page)).diffs["a.ts"].text).toMatch(expected)
  expect((await page.call("commit", { hash })).text).toMatch(expected)
  expect(existsSync(trace)).toBe(false)
  api.git("show", hash)
  expect(existsSync(trace)).toBe(true)
  const option = { ranges: [{ from: "--output=x", to: hash }], path: "a.ts" }
  expect((await refusal(page.call("fileDiff", option))).code).toBe("invalid_input")
})

test("an overlap is given to the tasks under way in its worktrees, or else to the last one done there", async () => {
  const { team, agent } = await teamInRepository()
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  for (const [member, file] of [
    [ada, "a.txt"],
    [ada, "b.txt"],
    [bob, "a.txt"],
  ]) {
    const { id } = await claim(member, (await member.call("addTask", { title: file })).id)
    member.commit(file, lines({ 1: id }))
    if (member === ada) await finish(ada, id)
  }
  expect((await team.human.call("overlaps", { byTask: true })).tasks).toMatchObject([
    { task: "t1", other: { members: ["bob"], tasks: ["t3"] }, conflicts: ["a.txt"] },
    { task: "t3", other: { branch: "feat/ada", tasks: ["t1"] }, conflicts: ["a.txt"] },
  ])
})
