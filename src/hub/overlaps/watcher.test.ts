import { utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, inject, onTestFinished, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { newPostgres } from "../../../test/support/hubs.js"
import { lines, teamInRepository, wrapGit } from "../../../test/support/overlaps.js"
import { testClient, texts } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"
import { viewStatus } from "../../cli/views/status.js"
import { markerPath } from "../../shared/clients/marker-paths.js"
import { placeOf } from "../../shared/local/location.js"
import { SettingsFile } from "../../shared/local/settings-file.js"
import { SharedTeams } from "../server/teams/shared-teams.js"
import { createCaller } from "../team/gateway.js"
import { OverlapWatcher } from "./watcher.js"

const ADVICE = "Both sides are told. Keep to other lines if you can, or agree on who adapts."
const noticeOf = (other: string, files: string) =>
  `Your changes conflict with those of ${other} (feat/${other}): git can't merge ${files}.\n${ADVICE}`

/** Lets the watcher hear of the last commit, and then take its next look. */
async function nextLook(team) {
  await team.begin(Promise.resolve())
  await team.hub.dispatcher.dependents.find((worker) => worker instanceof OverlapWatcher).settled()
  await team.clock.advance("6s")
}

/** Returns how many timers the watcher has set since. */
function countTimers({ clock }) {
  const at = clock.at.bind(clock)
  let count = 0
  clock.at = (...args) => {
    if (new Error().stack.includes("OverlapWatcher")) count++
    return at(...args)
  }
  return () => count
}

async function twoInConflict(dialect?) {
  const set = await teamInRepository(dialect)
  const [ada, bob] = [await set.agent("ada"), await set.agent("bob")]
  const edit = async (agent, file: string, text: string) => {
    agent.write(file, text)
    await agent.stir()
    await nextLook(set.team)
  }
  ada.write("a.txt", lines({ 1: "ada" }))
  await edit(bob, "a.txt", lines({ 1: "bob" }))
  return { ...set, ada, bob, edit }
}

onEachDatabase((dialect) => {
  test("both owners hear of a conflict once, quietly, and again only of a new file or after it was mended", async () => {
    const { team, ada, bob, edit, overlaps } = await twoInConflict(dialect)
    const [notice] = await ada.read()
    expect(notice).toMatchObject({ from: "earshot", kind: "heads_up", text: noticeOf("bob", "a.txt") })
    expect((await team.human.show(notice.id)).deliveries).toMatchObject([{ to: "ada", mode: "quiet" }])
    expect(texts(await bob.read())).toEqual([noticeOf("ada", "a.txt")])

    await team.restart()
    await edit(bob, "a.txt", lines({ 1: "bob again" }))
    await Promise.all([overlaps(), overlaps()])
    expect(await ada.read()).toEqual([])

    ada.write("b.txt", "ada")
    bob.write("b.txt", "bob")
    await Promise.all([overlaps(), overlaps(), edit(bob, "b.txt", "bob")])
    expect(texts(await ada.read())).toEqual([noticeOf("bob", "b.txt")])

    // As when the changes are stashed for a test run.
    await edit(bob, "a.txt", lines())
    await edit(bob, "a.txt", lines({ 1: "bob" }))
    expect(await ada.read()).toEqual([])

    await edit(bob, "a.txt", lines({ 20: "bob" }))
    await team.clock.advance("10m")
    expect(await ada.read()).toEqual([])
    await edit(bob, "a.txt", lines({ 1: "bob" }))
    expect(texts(await ada.read())).toEqual([noticeOf("bob", "a.txt")])
  })
})

test.skipIf(!inject("postgres"))("two hubs in one clone tell once", async () => {
  const { team, addWorktree } = await teamInRepository("sqlite", "name: shop\nmembers: { ada: {}, bob: {} }")
  const { url } = await newPostgres()
  const log = { info() {}, error: (entry: object) => void team.loggedErrors.push(entry) }
  const callers = []
  for (const name of ["ada", "bob"]) {
    const home = { settingsFile: new SettingsFile(join(team.root, "earshot.yaml")), dir: join(team.root, ".earshot") }
    const hub = await SharedTeams.open(url, { clock: team.clock, log, home })
    onTestFinished(() => hub.close())
    const folder = addWorktree(name)
    folder.write("a.txt", name)
    const origin = { token: null, as: name, via: "script", callerLocation: { place: placeOf(folder.path) } }
    callers.push(testClient(createCaller(await hub.gatewayFor(null), origin)))
    await callers.at(-1).send("human", "Started")
  }
  await Promise.all([...callers.map(({ call }) => call("overlaps", {})), team.clock.advance("6s")])
  expect(texts(await callers[0].read())).toEqual([noticeOf("bob", "a.txt")])
  await Promise.all(callers.map(({ call }) => call("overlaps", {})))
  expect(await callers[0].read()).toEqual([])
})

test("an unread notice is kept true, and withdrawn in the end", async () => {
  const { ada, bob, edit } = await twoInConflict()
  bob.write("b.txt", "bob")
  await edit(ada, "b.txt", "ada")
  expect(texts(await ada.inbox())).toEqual([noticeOf("bob", "a.txt and b.txt")])
  await edit(bob, "a.txt", lines())
  expect(texts(await ada.inbox())).toEqual([noticeOf("bob", "b.txt")])
  await edit(bob, "b.txt", "ada")
  expect([await ada.inbox(), await bob.inbox()]).toEqual([[], []])
})

test("erasing an agent removes the names of its branch and files", async () => {
  const { team, ada, bob } = await twoInConflict()
  await ada.read()
  team.editSettings("members: { ada: {}, bob: {} }\nstandup: '09:00'")
  await team.human.call("status", {})
  await team.clock.sleep("1d")
  expect(texts(await team.human.inbox()).join()).toContain("conflict in a.txt")
  await team.human.call("erase", { member: "bob" })
  const stored = ["workplaces", "conflicts", "messages"].map((table) => team.sql(`select * from ${table}`))
  expect(JSON.stringify(await Promise.all(stored))).not.toMatch(/feat\/bob|a\.txt/)
  expect(await bob.inbox()).toEqual([])
})

test("the status and the standup show a conflict until it is mended, even by hand", async () => {
  const { team, bob } = await twoInConflict()
  const git = wrapGit()
  const status = async () => viewStatus(await team.human.call("status", {}))
  expect(await status()).toContain("ada (feat/ada) and bob (feat/bob) conflict in a.txt.")
  expect(git.takeCalls()).toEqual([])
  const standup = async (caller = team.human) => (await caller.call("standup", {})).markdown
  expect(await standup()).toContain("**Conflicts**\n\n- ada (feat/ada) and bob (feat/bob) conflict in a.txt.")
  expect(await standup(team.withToken(await team.tokenFor("cy")))).not.toContain("conflict")
  bob.git("checkout", "a.txt")
  expect(await standup()).not.toContain("conflict")
  expect(await status()).not.toContain("conflict")
  expect(await bob.inbox()).toEqual([])
})

test("the lead learns of a conflict once both sides have finished, with the mail that wakes it anyway", async () => {
  const { team, ada, bob } = await twoInConflict()
  const lena = team.as("lena")
  const ids = []
  for (const [name, agent] of Object.entries({ ada, bob })) {
    const { id } = await lena.call("addTask", { title: `Work for ${name}`, owner: name })
    await agent.call("claimTask", { id })
    ids.push(id)
  }
  const ofConflicts = async () => (await lena.read()).filter(({ text }) => text.includes("conflict"))
  await ada.call("finishTask", { id: ids[0], result: "Done" })
  expect(await ofConflicts()).toEqual([])
  await bob.call("finishTask", { id: ids[1], result: "Done" })
  const [notice] = await ofConflicts()
  expect(notice.text).toBe(
    "ada (feat/ada) and bob (feat/bob) have finished, and their changes conflict: git can't merge a.txt.\n" +
      "Have one of them merge the other's branch.",
  )
  expect((await team.human.show(notice.id)).deliveries).toMatchObject([{ to: "lena", mode: "quiet" }])
  await bob.stir()
  await nextLook(team)
  expect(await ofConflicts()).toEqual([])
})

test("a team in one worktree runs no git, and sets no timer", async () => {
  const { team, main, agentIn, addWorktree, found } = await teamInRepository()
  const git = wrapGit()
  const timers = countTimers(team)
  addWorktree("unused")
  const [ada, bob] = [await agentIn("ada", main), await agentIn("bob", main)]
  ada.write("a.txt")
  await bob.stir()
  await nextLook(team)
  expect(await found()).toEqual({})
  expect([git.takeCalls(), timers()]).toEqual([[], 0])

  await agentIn("cy", addWorktree("cy"))
  await nextLook(team)
  expect(timers()).toBeGreaterThan(0)
})

test("hooks run no git, their signs lead to one look at that worktree, and an idle team runs none", async () => {
  const { team, addWorktree } = await teamInRepository()
  const git = wrapGit()
  const [ada, bob] = [addWorktree("ada"), addWorktree("bob")]
  await (await openWindow(team, { name: "bob", cwd: bob.path })).hook("end")
  const window = await openWindow(team, { name: "ada", cwd: ada.path })
  bob.write("a.txt", "bob")
  await window.told("prompt")
  await nextLook(team)
  git.takeCalls()

  ada.write("b.txt")
  await team.clock.advance(1)
  for (let calls = 0; calls < 5; calls++) await window.told("tool")
  expect(git.takeCalls()).toEqual([])
  await nextLook(team)
  const statuses = (calls: string[]) =>
    calls.filter((call) => call.includes(" status ")).map((call) => call.split(" ")[0])
  expect(statuses(git.takeCalls())).toEqual([ada.path])

  // With no edit since, the comparison is the last one.
  await window.told("tool")
  await nextLook(team)
  expect(git.takeCalls().filter((call) => !/ (status|config) /.test(call))).toEqual([])
  await team.clock.advance("1m")
  expect(git.takeCalls()).toEqual([])

  // The idle after-tool hook only touches a file.
  ada.write("a.txt", "ada")
  const seen = `${markerPath(join(team.root, ".earshot"), "claude", window.conversation)}.seen`
  writeFileSync(seen, "")
  utimesSync(seen, new Date(team.clock.now()), new Date(team.clock.now()))
  await team.clock.advance("6s")
  expect(await window.told("tool")).toContain("Your changes conflict with those of bob (feat/bob)")

  await window.told("stop")
  await nextLook(team)
  git.takeCalls()
  await team.human.send("cy", "Mail to others changes no file.")
  await nextLook(team)
  const timers = countTimers(team)
  await team.clock.advance("30s")
  expect(timers()).toBe(0)
  await team.restart()
  await team.clock.advance("1h")
  expect(git.takeCalls()).toEqual([])
})

test("what a human has merged into the trunk is not called the changes of the agent that works there", async () => {
  const { main, agent, agentIn, overlaps } = await teamInRepository()
  const [ada, lena] = [await agent("ada"), await agentIn("lena", main)]
  ada.commit("a.txt", lines({ 1: "ada" }))
  main.commit("a.txt", lines({ 1: "merged" }))
  await overlaps()
  expect([texts(await ada.read()), texts(await lena.read())]).toEqual([
    [`Your changes conflict with main, as it is in the worktree of lena: git can't merge a.txt.\n${ADVICE}`],
    [`main, as it is in your worktree, conflicts with the work of ada (feat/ada): git can't merge a.txt.\n${ADVICE}`],
  ])
})
