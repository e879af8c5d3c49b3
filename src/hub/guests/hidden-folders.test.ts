import { join } from "node:path"
import { expect, test } from "vitest"
import { hostedTeam } from "../../../test/support/hosted.js"
import { startTeam, testClient } from "../../../test/support/team.js"
import { toFailure } from "../../core/errors.js"
import { createCaller } from "../team/gateway.js"

const WINDOW = { id: "1@1", isHeadless: false, isNamed: false, whyNoWake: null }

test.for(["inside", "beside"])("a guest is shown no worktree's path, %s the repository or not", async (where) => {
  const { hub, root, human, withToken, tokenFor } = await startTeam("sqlite")
  const worktree = where === "inside" ? join(root, ".earshot/worktrees/cache") : "/beside/cache"
  const location = { place: { worktree, branch: "cache" } }
  const ira = testClient(
    createCaller(hub.dispatcher, { token: null, as: "ira", via: "api", hubUrl: "", callerLocation: location }),
  )
  await ira.call("reserve", { patterns: ["src/app.ts"] })
  await human.call("reserve", { patterns: ["docs"] })
  const report = { ref: `file:${join(root, ".earshot/dropbox/plan.md")}`, snapshot: { text: "The plan" } }
  const { id } = await ira.send("ralph,tess", "See the plan.", report)

  const resultsFor = async (member) => {
    const results = {}
    for (const [name, input] of Object.entries({
      reserve: { patterns: ["src/app.ts"] },
      releaseFiles: { patterns: ["../outside"] },
      reservations: {},
      inbox: {},
      show: { id },
      snapshot: { id },
      history: {},
      search: { words: "plan" },
      status: {},
      remoteHook: { signal: { event: "prompt", client: "claude", windows: [WINDOW] }, reader: "one" },
      take: { reader: "one" },
    }))
      results[name] = await member.call(name, input).catch(toFailure)
    return results
  }
  const shown = await resultsFor(withToken(await tokenFor("tess")))
  for (const path of [root, "cache"]) expect(JSON.stringify(shown)).not.toContain(path)
  expect(shown).toMatchObject({
    reserve: { warnings: [expect.stringMatching(/^In another worktree, /)] },
    show: { ref: { value: "plan.md" } },
    snapshot: { path: "plan.md", content: "The plan" },
    remoteHook: { text: expect.stringContaining("Ref: file:plan.md") },
  })
  expect(shown.reservations.reservations.map((one) => one.worktree).sort()).toEqual([".", ".", "another worktree"])

  // A lead looks after the worktrees.
  expect(await withToken(await tokenFor("ralph")).show(id)).toMatchObject({ place: { worktree } })
})

test("a path that a member wrote reaches a guest as it was written", async () => {
  const { root, ralph, withToken, tokenFor } = await startTeam("sqlite")
  const guest = withToken(await tokenFor("tess"))
  const text = `Read ${root}/src/app.ts`
  const data = { notes: [text], sentAt: "now", place: text }
  expect(await guest.show((await ralph.send("tess", text, { data })).id)).toMatchObject({ text, data })
  const { id } = await ralph.call("addTask", { title: text, owner: "tess" })
  expect(await guest.call("finishTask", { id, result: text, data })).toMatchObject({ title: text, result: text, data })
})

test("why a hosted agent can't work is told to a guest without its path", async () => {
  const team = await hostedTeam("sqlite", { members: ["tess"] })
  const run = { command: [join(team.root, "missing")] }
  team.editSettings(JSON.stringify({ members: { tess: {}, bot: { run } } }))
  await team.human.call("trust", {})
  const guest = team.withToken(await team.tokenFor("tess"))
  await guest.send("bot", "Hello")
  await expect.poll(async () => (await team.member("bot")).hosted.hindrance?.why).toContain(team.root)
  const shown = JSON.stringify([await guest.call("status", {}), await guest.send("bot", "Again")])
  expect(shown).toContain("(a path on the hub's machine)")
  expect(shown).not.toContain(team.root)
})
