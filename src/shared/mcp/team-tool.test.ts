import { expect, test } from "vitest"
import { lines, teamInRepository } from "../../../test/support/overlaps.js"
import { runTool } from "./tools.js"

test("the team tool gives overlaps, with file names behind a bar, and usage", async () => {
  const { team, agent } = await teamInRepository()
  const report = async (name) =>
    (await runTool("team", { report: name }, team.human, new AbortController().signal)).text
  for (const name of ["ada", "bob"]) (await agent(name)).write("a.txt", lines({ 1: name }))
  expect(await report("overlaps")).toMatch(/^\| ada .* and bob .*: conflict in a\.txt\.$/)
  expect(await report("usage")).toContain("ada: an unknown number of tokens")
})
