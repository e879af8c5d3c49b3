import { join } from "node:path"
import { expect, test } from "vitest"
import { newFolder, newRepository } from "../support/cli.js"
import { scriptedModel } from "../support/hosted.js"

test("usage shows what was spent, also after a move by export and import, and refuses a bad duration", async () => {
  const { run } = await scriptedModel("anthropic", "Seven.")
  const repo = newRepository(JSON.stringify({ members: { mo: { run: { ...run, key: "PATH" } } } }))
  await repo.json("trust")
  await repo.json("ask", "mo", "How many?")
  const file = join(newFolder().path, "team.jsonl")
  await repo.json("export", file)
  const moved = newRepository()
  await moved.json("import", file)
  expect((await moved.run("usage", "--since", "1h")).stdout).toMatch(/^mo +1 +90 +0 +10 +100$/m)
  expect(await moved.run("usage", "--since", "monday")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"monday" is not a duration'),
  })
})
