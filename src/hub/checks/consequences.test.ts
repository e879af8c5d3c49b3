import { chmodSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { withCheck } from "../../../test/support/checks.js"
import { gitFolder } from "../../../test/support/git-folder.js"
import { refusal, texts } from "../../../test/support/team.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

// What a check means for the rest: a task's code, its review, guests, the standup and linked repositories.

/** dev has claimed t1 in its worktree. */
async function start(settings = "") {
  const team = await startWorkTeam("sqlite", settings)
  const checks = await withCheck(team)
  const dev = checks.worker("dev")
  await claim(dev, (await team.add("Orders", { owner: "dev" })).id)
  await dev.read()
  return Object.assign(team, checks, { dev })
}

/** t1 is being checked, and will fail. Meanwhile dev has claimed t2, and committed for it. */
async function onNextTask() {
  const team = await start()
  const commit = team.dev.commit("bug")
  team.check.hold()
  await finish(team.dev, "t1")
  await claim(team.dev, (await team.add("Refunds", { owner: "dev" })).id)
  team.dev.commit("refunds")
  return Object.assign(team, { commit })
}

const outcomes = ({ check }) => check?.attempts.map(({ outcome }) => outcome)

test("what the owner commits for its next task during a check stays that task's, if the check fails", async () => {
  const { dev, check, checked } = await onNextTask()
  check.release()
  await checked()
  dev.git("mv", "bug", "orders")
  dev.git("commit", "--message", "Mend")
  expect((await finish(dev, "t1")).code.files).toEqual(["bug", "orders"])
  dev.commit("more")
  const { code } = await finish(dev, "t2")
  expect(code).toMatchObject({ files: ["more", "refunds"], caveats: [expect.stringMatching(/recorded on t1/)] })
})

test.for([
  ["accepted", ({ human }) => human.call("finishTask", { id: "t1" })],
  ["cancelled", ({ ralph }) => ralph.call("cancelTask", { id: "t1" })],
  ["reassigned", ({ ralph }) => ralph.call("editTask", { id: "t1", owner: "ira" })],
  ["blocked", ({ ralph, task }) => ralph.call("blockTask", { id: "t1", why: "Wait." }).then(() => task("t1"))],
])("a task that is %s during its check keeps the code that was finished, and its owner sleeps", async ([, act]) => {
  const team = await onNextTask()
  await team.dev.read()
  expect((await act(team)).code).toMatchObject({ head: team.commit, files: ["bug"] })
  expect(await team.wakeTexts(team.dev)).toEqual([])
})

test.for([
  ["cancelled", "withdrawn", ({ ralph }) => ralph.call("cancelTask", { id: "t1" })],
  ["reassigned", "withdrawn", ({ ralph }) => ralph.call("editTask", { id: "t1", owner: "ira" })],
  ["accepted", "withdrawn", ({ human }) => finish(human, "t1")],
  ["blocked", "kept", ({ ralph }) => ralph.call("blockTask", { id: "t1", why: "Wait." })],
])("once a task is %s, the unread news of its failed check is %s", async ([, fate, act]) => {
  const team = await start()
  team.dev.commit("bug")
  await finish(team.dev, "t1")
  await team.checked()
  await act(team)
  const news = texts(await team.dev.read()).filter((text) => text.includes("is active again"))
  expect(news).toHaveLength(fate === "kept" ? 1 : 0)
})

test("unblocking a task that was being checked doesn't wake its owner", async () => {
  const { dev, ralph, wakeTexts } = await onNextTask()
  await ralph.call("blockTask", { id: "t1", why: "Wait." })
  await dev.read()
  await ralph.call("unblockTask", { id: "t1" })
  expect(await wakeTexts(dev)).toEqual([])
})

test.for([
  ["its worktree is gone", ({ dev, main, as }) => main.git("worktree", "remove", dev.path) || finish(as("dev"), "t1")],
  ["its worktree has no commit", ({ dev }) => dev.git("switch", "--orphan", "new") || finish(dev, "t1")],
  ["a human closes it", ({ human }) => finish(human, "t1")],
  [
    "it is finished in the main worktree",
    async ({ dev, clientIn, root }) => {
      await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours." })
      return finish(clientIn(root, "ira"), "t1")
    },
  ],
])("work from a worktree that is done with no check, since %s, says so", async ([, end]) => {
  const team = await start()
  team.dev.commit("bug")
  const done = await end(team)
  expect([done.state, outcomes(done)]).toEqual(["done", ["skipped"]])
  expect((await team.wakeTexts(team.ralph)).at(-1)).toMatch("The check of t1 was skipped.")
})

test("a guest that finishes another's work starts no program, and learns no command", async () => {
  const team = await start()
  team.dev.commit("bug")
  const guest = team.withToken(await team.tokenFor("ira"))
  await team.dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours." })
  const done = await finish(guest, "t1")
  expect(JSON.stringify(done)).not.toMatch("check.sh")
  expect([done.state, outcomes(done), team.check.runs()]).toEqual(["done", ["skipped"], []])
})

test("a human that finishes its own task again has the new commit checked", async () => {
  const { worker, add, check } = await start()
  const human = worker("human")
  await claim(human, (await add("Docs")).id)
  check.hold()
  await finish(human, "t2")
  const commit = human.commit("docs")
  expect(await finish(human, "t2")).toMatchObject({ state: "checking", check: { commit } })
})

test("a task that becomes a member's while that member finishes it is not done unchecked", async () => {
  const { worker, add, ralph, task } = await start()
  const ira = worker("ira")
  await add("Refunds", { owner: "tess" })
  await Promise.allSettled([ralph.call("editTask", { id: "t2", owner: "ira" }), finish(ira, "t2")])
  const { state, check } = await task("t2")
  expect(state === "done" && check === null).toBe(false)
})

test("a claim that overtakes a finish doesn't hide what the finish has read", async () => {
  const { dev, add } = await start()
  await add("Refunds")
  dev.write("draft")
  const [finished] = await Promise.all([refusal(finish(dev, "t2")), claim(dev, "t2")])
  expect(finished.message).toMatch("only uncommitted")
})

test("a lead that made a revision itself hears if nobody can review it", async () => {
  const team = await start()
  const ralph = team.worker("ralph")
  await finish(ralph, (await team.add("Notes")).id)
  await team.checked("t2")
  await finish(team.tess, (await team.add("Review", { reviews: "t2" })).id, { verdict: "needs_iteration" })
  await team.human.call("retire", { name: "tess" })
  await ralph.read()
  await finish(ralph, "t4")
  await team.checked("t4")
  expect(await team.wakeTexts(ralph)).toEqual([expect.stringContaining("Its reviewer has retired")])
})

test("fresh checkouts are made one at a time, which is all that git can do", async () => {
  const { dev, main, worker, add, checked } = await start()
  const ira = worker("ira")
  await claim(ira, (await add("Refunds")).id)
  const busy = join(main.path, ".git/busy")
  main.write(".git/hooks/post-checkout", `#!/bin/sh\nmkdir ${busy} && sleep 0.2 && rmdir ${busy}\n`)
  chmodSync(join(main.path, ".git/hooks/post-checkout"), 0o755)
  for (const member of [dev, ira]) {
    member.commit("orders")
    member.write("draft")
  }
  await Promise.all([finish(dev, "t1"), finish(ira, "t2")])
  expect([await checked("t1"), await checked("t2")].map(outcomes)).toEqual([["passed"], ["passed"]])
})

test("the standup counts a task that is being checked", async () => {
  const { human } = await onNextTask()
  const { markdown } = await human.call("standup", {})
  expect(markdown).toMatch("Now: 0 blocked, 1 being checked.")
})

test("a check outlasts a sleep and a clock that is set, and runs once", async () => {
  const { dev, ralph, human, clock, check, checked, wakeTexts } = await start()
  check.hold()
  await finish(dev, "t1")
  await check.begun()
  await clock.sleep("9h")
  clock.setBack("12h")
  await clock.advance("5m")
  await clock.setAhead("30h")
  check.release()
  expect([outcomes(await checked()), check.runs().length]).toEqual([["passed"], 1])
  expect([await wakeTexts(dev), (await wakeTexts(ralph)).length, await human.inbox()]).toEqual([[], 1, []])
})

test("a linked repository has its own check and set-up, and a guest never gets its folder", async () => {
  const team = await start("rules: [{ when: { to: tess }, then: { copy: ira } }]")
  const { human, add, check } = team
  const api = gitFolder(temporaryFolder()).at("api").init()
  api.commit(".gitignore", "log\n")
  await human.call("link", { path: api.path })
  team.setRecipe(`check: exit 1, repositories: { api: { setup: echo In api > log, check: ${check.command} } }`)
  await human.call("trust", {})
  const guest = team.withToken(await team.tokenFor("ira"))
  api.git("worktree", "add", "../work")
  const [folder, ralph] = [api.at("../work"), team.clientIn(join(api.path, "../work"), "ralph")]
  await claim(ralph, (await add("Routes")).id)
  await add("Review", { owner: "tess", reviews: "t2" })
  const commit = folder.commit("routes")
  folder.write("draft")
  await finish(ralph, "t2")
  expect((await team.checked("t2")).check.attempts).toMatchObject([{ commit, outcome: "passed", output: "In api" }])
  expect(api.git("worktree", "list").split("\n")).toHaveLength(2)

  expect((await team.wakeTexts(team.tess)).at(-1)).toContain(`git -C ${api.path} diff`)
  const copies = texts(await guest.read()).join("\n")
  expect(copies).toContain("Diff: git diff")
  expect(copies).not.toContain(api.path)
})
