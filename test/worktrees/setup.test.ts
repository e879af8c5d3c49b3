import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import { refusal, texts } from "../support/team.js"
import { newProject } from "./project.js"

/** A set-up that says which worktree it is in, and ends with the status that the test then writes. */
const HELD = `name=\${PWD##*/}; echo "fetching for $name"; echo $$ > ../../$name.tmp; mv ../../$name.tmp ../../$name.began
  until [ -s ../../$name.status ]; do sleep 0.02; done; exit $(cat ../../$name.status)`

test("copy and setup do nothing until they are trusted, and are never skipped", async () => {
  const { team, main, create, read, configure, sideEffects } = await newProject()
  main.write(".env", "secret")
  await configure({ copy: ".env", setup: "cat .env > .env.seen", check: "true" }, { isTrusted: false })
  const before = await sideEffects()
  expect((await refusal(create("ada"))).message).toBe(
    "worktrees.copy and worktrees.setup in earshot.yaml are not trusted yet.",
  )
  expect(await sideEffects()).toEqual(before)

  const { trusted } = await team.human.call("trust", {})
  const risky = trusted.filter(({ effect }) => /as you, outside any sandbox.*agents can edit/.test(effect))
  expect(risky.map(({ path }) => path)).toEqual(["worktrees.setup", "worktrees.check"])
  await create("ada")
  expect(read("ada", ".env.seen")).toBe("secret")
})

test("a set-up that fails or runs out of time shows the end of its output, and leaves nothing", async () => {
  const { main, create, configure, sideEffects } = await newProject()
  const before = await sideEffects()
  await configure({ setup: "seq 100000; touch half-made; printf '\\033[31m10%%\\rno such package\\n' >&2; exit 3" })
  const { message } = await refusal(create("ada"))
  expect(message).toMatch(/exited with status 3\. Its output ended with:\n99982\n.*\n100000\nno such package$/s)

  await configure({ setup: "sleep 600 & echo $! > ../../pid; wait", timeout: "200ms" })
  expect(await refusal(create("ada"))).toMatchObject({ hint: expect.stringContaining("Raise worktrees.timeout") })
  const pid = join(main.path, "pid")
  expect(existsSync(pid) && isRunning(Number(readFileSync(pid, "utf8")))).toBe(false)
  expect(await sideEffects()).toEqual(before)
})

test("a slow set-up holds up no other, keeps its name, shows its progress, and can be broken off", async () => {
  const { team, main, create, remove, untilThere, sideEffects } = await newProject({ setup: HELD })
  const before = await sideEffects()
  const hangUp = new AbortController()
  const slow = {
    ada: refusal(team.human.call("createWorktree", { name: "ada" }, { signal: hangUp.signal })),
    bo: refusal(create("bo")),
    cy: refusal(create("cy")),
  }
  for (const name of Object.keys(slow)) await untilThere(`${name}.began`)
  main.write("di.status", "0")
  await create("di")
  await remove("di")
  expect((await refusal(create("Ada"))).message).toContain("is being made")
  await expect
    .poll(async () => (await team.human.call("worktree", { name: "ada" })).setup)
    .toMatch(/: fetching for ada$/)

  hangUp.abort()
  expect((await slow.ada).code).toBe("wait_over")
  expect((await remove("bo")).notes).toEqual(["Its set-up was stopped."])
  expect((await slow.bo).message).toBe("bo was removed during its set-up.")
  await team.restart()
  expect((await slow.cy).code).toBe("hub_stopping")
  expect(await sideEffects()).toEqual(before)
  for (const name of Object.keys(slow))
    expect(isRunning(Number(readFileSync(join(main.path, `${name}.began`), "utf8")))).toBe(false)
})

test("a tool call is answered before a slow set-up ends, and its caller hears only of a failure", async () => {
  const { team, main, sideEffects } = await newProject({ setup: HELD })
  const tool = createCaller(team.hub.dispatcher, { token: null, as: "ralph", via: "mcp", hubUrl: "http://hub.test" })
  const [ada] = await Promise.all(["ada", "bo"].map((name) => tool.call("createWorktree", { name, prompt: "Work" })))
  expect(ada).toMatchObject({
    setup: expect.stringMatching(/^(running|set-up: )/),
    prompt: { waitingOn: "the set-up has not finished" },
  })
  await team.ralph.send("ada", "And this")

  main.write("ada.status", "0")
  await expect.poll(async () => (await tool.call("worktree", { name: "ada" })).setup).toBeUndefined()
  expect(texts(await team.as("ada").read())).toEqual(["Work", "And this"])
  main.write("bo.status", "1")
  expect(texts(await team.ralph.read({ wait: true }))).toEqual([
    expect.stringMatching(/^bo was not started, and its worktree is removed: .*status 1.*\nfetching for bo$/s),
  ])
  expect(await sideEffects()).toMatchObject({ worktrees: ["ada"], members: expect.not.arrayContaining(["bo"]) })
})

test("a creator that was answered early is told when somebody else breaks off the set-up", async () => {
  const { team, remove } = await newProject({ setup: HELD, commands: { idle: "true" } })
  const tool = createCaller(team.hub.dispatcher, { token: null, as: "ralph", via: "mcp", hubUrl: "http://hub.test" })
  const requests = [{ name: "ada" }, { name: "bo" }, { name: "cy", command: "idle" }]
  await Promise.all(requests.map((request) => tool.call("createWorktree", request)))
  await tool.call("removeWorktree", { name: "ada" })
  await remove("bo")
  await team.human.call("down", {})
  expect(texts(await team.ralph.read())).toEqual([
    "bo was not started, and its worktree is removed: bo was removed during its set-up.",
    "cy was not started, and its worktree is removed: earshot down has broken off its set-up.",
  ])
})
