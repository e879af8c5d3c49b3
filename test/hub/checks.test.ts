import { existsSync } from "node:fs"
import { dirname } from "node:path"
import { expect, test } from "vitest"
import { createCaller } from "../../src/hub/team/gateway.js"
import { placeOf } from "../../src/shared/local/location.js"
import { controlledCheck, PATIENTLY } from "../support/checks.js"
import { BUILT_COMMAND, MEMBERS, newRepository } from "../support/cli.js"
import { gitFolder } from "../support/git-folder.js"
import { SHOP, startHubs } from "../support/hubs.js"
import { isAlive } from "../support/processes.js"

test("a killed hub leaves no check running and no checkout behind, and the next hub runs it again", async () => {
  const check = controlledCheck()
  const repo = newRepository(`${MEMBERS}worktrees: { check: ${check.command} }`)
  await repo.json("trust")
  repo.git("worktree", "add", "../tess")
  const tess = repo.at("../tess").as("tess")
  await tess.json("task", "add", "Orders", "--owner", "tess")
  await tess.json("task", "claim")
  gitFolder(tess.path).commit("log", "3 tests passed\n")
  tess.write("draft", "Not committed.")
  check.hold()
  expect((await tess.run("task", "done", "t1", "--result", "It works.")).stdout).toMatch(/checking.*Don't wait/s)
  const first = await check.begun()

  await repo.killHub()
  await expect.poll(() => isAlive(first.pid), PATIENTLY).toBe(false)
  const waiting = repo.run("task", "wait", "t1")
  await check.begun(2)
  expect(existsSync(first.cwd)).toBe(false)
  check.release()
  expect((await waiting).status).toBe(0)
  expect((await repo.run("task", "show", "t1")).stdout).toMatch(/Check passed on \w{7} after/)
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(2)
})

test("a check can't accept its own task as the human", async () => {
  const accept = `${BUILT_COMMAND.join(" ")} task done t1 --as human`
  const repo = newRepository(`${MEMBERS}worktrees: { check: ${accept} }`)
  await repo.json("trust")
  repo.git("worktree", "add", "../tess")
  const tess = repo.at("../tess").as("tess")
  await tess.json("task", "add", "Orders", "--owner", "tess")
  await tess.json("task", "done", "t1", "--result", "It works.")
  expect((await tess.run("task", "wait", "t1")).status).toBe(1)
  expect((await repo.json("task", "show", "t1")).check.attempts[0].output).toMatch("can't speak as a human")
})

test("of several hubs, the one with the worktree runs a check, and the humans hear if that hub has stopped", async () => {
  const check = controlledCheck()
  const settings = `${SHOP}worktrees: { check: ${check.command} }`
  const { home, startHub, clock } = await startHubs(settings)
  const human = (await startHub(settings)).as("human")
  const main = gitFolder(dirname(home.settingsFile.path)).init()
  main.commit("log")
  main.git("worktree", "add", ".earshot/tess")
  const callerLocation = { place: placeOf(main.at(".earshot/tess").path) }
  const origin = { token: null, as: "tess", via: "api", hubUrl: "", callerLocation } as const
  const tess = createCaller(await home.teams.gatewayFor(null), origin)
  await human.call("trust", {})
  const finish = async () =>
    tess.call("finishTask", { id: (await tess.call("addTask", { title: "Work" })).id, result: "Done." })

  await finish()
  expect((await human.call("awaitTasks", { ids: ["t1"], wait: true })).tasks[0].check.attempts).toHaveLength(1)
  check.hold()
  await finish()
  await check.begun(2)
  await clock.advance("2m")
  expect(await human.inbox()).toEqual([])
  await home.close()
  await clock.advance("2m")
  await expect
    .poll(() => human.inbox())
    .toMatchObject([{ kind: "escalation", text: expect.stringMatching(/t2.*is not running/) }])
  expect(check.runs()).toHaveLength(2)
})
