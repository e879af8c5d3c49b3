import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { newRepository } from "../support/cli.js"
import { KEY, scriptedModel } from "../support/hosted.js"

test("with one key, init and trust make the starter team live, though a hub ran before the key was set", async () => {
  const { run, requests } = await scriptedModel("openai", "I plan the work.")
  const repo = newRepository(null)
  await repo.json("init", "--starter")
  expect((await repo.run("init", "--model", "small", "--url", run.url, "--key", "MODEL_KEY")).stdout).toContain(
    "earshot trust",
  )
  expect((await repo.json("status")).pending).toMatchObject([
    { kind: "trust", summary: expect.stringContaining("6 entries") },
  ])
  expect((await repo.run("trust")).stdout).toContain("The hub lacks $MODEL_KEY")
  expect((await repo.run("status")).stdout).toMatch(/^ralph .*offline.*missing its key/m)

  expect((await repo.withEnv({ MODEL_KEY: KEY }).run("trust")).stdout).not.toContain("lacks")
  expect((await repo.run("ask", "ralph", "What can you do?")).stdout).toContain("I plan the work.")
  expect(requests[0].text).toContain("Plans the work, sets priorities")
  const { stdout } = await repo.run("status")
  expect(stdout).toMatch(/^ralph .*idle.*100 tokens today/m)
  expect(stdout).not.toContain("Needs you")
  expect(readFileSync(join((await repo.json("info")).dir, "hub.log"), "utf8")).not.toContain(KEY)
})

test("init writes no key into the file", async () => {
  const repo = newRepository(null)
  const { status, stderr } = await repo.run("init", "--model", "--key", KEY)
  expect([status, stderr.includes(KEY), existsSync(join(repo.path, "earshot.yaml"))]).toEqual([2, false, false])
})

function withScript(source: (earshot: string) => string) {
  const repo = newRepository("members: { bot: { run: { command: sh bot.sh } }, tess: {} }")
  repo.write("bot.sh", source(repo.command.join(" ")))
  return repo
}

test("a script speaks as its member, and one that has replied and then fails is not run again", async () => {
  const repo = withScript((earshot) => `echo run >> runs\n${earshot} reply "$EARSHOT_ID" "By hand"\nexit 1`)
  await repo.json("trust")
  expect(await repo.json("ask", "bot", "Go")).toMatchObject({ from: "bot", text: "By hand" })
  await expect.poll(async () => (await repo.json("status")).members[1]).toMatchObject({ state: "idle", unread: 0 })
  expect(readFileSync(join(repo.path, "runs"), "utf8")).toBe("run\n")
})

test.for(["stop", "kill"])("after a %s of the hub no program is left, and the mail is answered", async (how) => {
  const repo = withScript(
    () => "if [ -f pid ]; then echo again; else sleep 600 & echo $! > draft; mv draft pid; wait; fi",
  )
  await repo.json("trust")
  await repo.json("send", "bot", "Go", "--kind", "request")
  await expect.poll(() => existsSync(join(repo.path, "pid"))).toBe(true)
  await (how === "stop" ? repo.json("stop") : repo.killHub())
  expect((await repo.json("wait", "--timeout", "30s")).messages).toMatchObject([{ text: "again" }])
  expect(isRunning(Number(readFileSync(join(repo.path, "pid"), "utf8")))).toBe(false)
})
