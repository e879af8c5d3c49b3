import { expect, test } from "vitest"
import { MINUTE } from "../../src/core/duration.js"
import { templateFor } from "../../ui/features/activity/event-templates.js"
import { newRepository } from "../support/cli.js"
import { auditPage, DESKTOP, expectText, expectTexts, openPage, PHONE, visit } from "./support/browser.js"
import { connectTeam, newTeam, seedHistory, TEAM } from "./support/team.js"

const linesOf = (page) => page.locator(".event p")

test.for([DESKTOP, PHONE])("at $width px, a reservation's lines say who, which paths and why", async (viewport) => {
  const repo = newRepository(TEAM)
  const long = `src/${"deeply_nested_".repeat(6)}.ts`
  await seedHistory(repo, 10 * MINUTE, (call) => call("tess", "reserve", { patterns: [long], for: "5m" }))
  const { human, sam } = await connectTeam(repo)
  const page = await openPage(repo, "/activity?type=files.", { viewport })
  await expectText(linesOf(page)).toContain("its time was up")

  await sam.call("claimTask", { id: (await sam.call("addTask", { title: "Tidy" })).id })
  await sam.call("reserve", { patterns: ["pkg/__init__.py", "lib/**/*.ts", "a.ts"], for: "30m" })
  await human.call("releaseFiles", { patterns: ["pkg/__init__.py"] })
  await sam.call("releaseFiles", { patterns: ["a.ts"] })
  await sam.call("finishTask", { id: "t1", result: "Tidied" })
  await expectTexts(linesOf(page)).toEqual([
    "sam no longer reserves lib/**/*.ts, since t1 has ended or changed hands",
    "sam released a.ts",
    "human released sam's reservation of pkg/__init__.py",
    "sam reserved pkg/__init__.py, lib/**/*.ts, a.ts for 30 min, to work on t1",
    `earshot ended tess's reservation of ${long}, since its time was up`,
    `tess reserved ${long} for 5 min`,
  ])
  expect(await auditPage(page)).toEqual([])
})

test("the filter offers a renamed and a retired member, and shows what happened to each before", async () => {
  const { repo, human, ralph } = await newTeam()
  const { id: toTess } = await ralph.send("tess", "Before the new name")
  const { id: toSam } = await ralph.send("sam", "Before retiring")
  await human.call("rename", { name: "tess", to: "tina" })
  await human.call("retire", { name: "sam" })
  const page = await openPage(repo, "/activity?type=message.sent")
  const filter = page.getByLabel("Member", { exact: true })

  await filter.selectOption({ label: "sam (retired)" })
  await expectTexts(linesOf(page)).toEqual([`ralph sent ${toSam} (message) to sam`])
  await filter.selectOption({ label: "tina" })
  await expectTexts(linesOf(page)).toEqual([`ralph sent ${toTess} (message) to tess`])

  await visit(page, "/activity?type=message.sent&member=tess")
  await expectTexts(linesOf(page)).toEqual([`ralph sent ${toTess} (message) to tess`])
  expect(await filter.inputValue()).toBe("tina")
})

test("the standup shows paths and globs as they were written", async () => {
  const { repo, sam } = await newTeam()
  const title = "Move __init__.py and src/**/*.ts to `lib\\_old` <b> & [x](y)"
  await sam.call("finishTask", { id: (await sam.call("addTask", { title })).id, result: "Moved" })
  const page = await openPage(repo, "/team/standup")
  await expectText(page.getByRole("main")).toContain(`t1 "${title}"`)
})

test("every type of event that is logged has a line of its own", () => {
  const modules = Object.values(import.meta.glob("../../src/contract/events/*.ts", { eager: true }))
  const types = modules.flatMap(Object.values).filter(({ logged }) => logged)
  // A line that depends on a field is asked for with each of these values.
  const words = ["failed", "ended", "closed", "asked", "allow", "claim", "expired"]
  const isUnworded = (type: string) =>
    words.every((word) => {
      const data = { why: word, outcome: word, cause: word, decision: word, action: word }
      return templateFor({ type, data, actor: null, message: null }).startsWith(`${type.replace(/[._]/g, " ")},`)
    })
  expect(types.length).toBeGreaterThan(70)
  expect(types.map(({ name }) => name).filter(isUnworded)).toEqual([])
})
