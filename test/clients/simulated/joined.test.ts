import { readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { newFolder, newRepository } from "../../support/cli.js"

test("after accept, connect sets up hooks that reach that hub, and leave takes them out again", async () => {
  const [team, away] = [newRepository(), newFolder()]
  await away.json("accept", (await team.json("invite", "lex")).invitation)
  expect((await away.json("connect", "gemini")).clients).toMatchObject([{ members: ["lex"] }])
  await team.json("send", "lex", "Welcome.")
  const input = JSON.stringify({ hook_event_name: "BeforeAgent", session_id: "one", cwd: away.path, prompt: "Hi" })
  expect((await away.withInput(input).run("hook", "gemini")).stdout).toMatch(/You are lex .*\| Welcome\./)
  expect((await team.json("inbox", "--as", "lex")).messages).toEqual([])

  expect(await away.json("leave")).toMatchObject({ disconnected: ["gemini"] })
  expect([readdirSync(away.path), away.hubs()]).toEqual([[], []])
})

test("a folder that has joined as a human connects no client", async () => {
  const [team, away] = [newRepository(), newFolder()]
  await away.json("accept", (await team.json("invite", "ann", "--human")).invitation)
  expect((await away.run("connect", "gemini")).stderr).toContain("ann, who is a human")
  expect(readdirSync(away.path)).toEqual([".earshot"])
})
