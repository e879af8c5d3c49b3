import { expect, test } from "vitest"
import { button, expectCount, expectText, expectTexts, openPage, visit } from "./support/browser.js"
import { newTeam, TEAM } from "./support/team.js"

const card = (page, name) => page.getByRole("article", { name, exact: true })

test("an agent's card shows its current state, and can pause it or send it to rest", async () => {
  const { repo, ira, tess } = await newTeam()
  const page = await openPage(repo, "/team")
  await ira.call("report", { activity: "Draining the old region", context: 0.75 })
  await expectText(card(page, "ira")).toMatch(/Working.*(inspired|focused)25%Draining the old region/)

  await button(card(page, "ira"), "Send to rest").click()
  await expectText(card(page, "ira").locator(".state")).toBe("Resting")
  await expectText(card(page, "ira").locator(".last-line")).toMatch(/State: .*sam/)
  await expectText(card(page, "ira")).toMatch(/Back around .* · sam stands in/)
  await button(card(page, "sam"), "Pause").click()
  await expectText(card(page, "ira")).toContain("no cover, since sam is paused")
  await button(card(page, "ira"), "End rest").click()
  await expect.poll(() => ira.call("me", {})).toMatchObject({ rest: null })
  await button(card(page, "tess"), "Send to rest").click()
  await expectText(card(page, "tess").getByRole("alert")).toContain("tess has no buffer")

  await button(card(page, "tess"), "Pause").click()
  await expect.poll(() => tess.call("me", {})).toMatchObject({ paused: true })
  await button(card(page, "tess"), "Resume").click()
  await expect.poll(() => tess.call("me", {})).toMatchObject({ paused: false })
  await button(page, "Pause all").click()
  await expectCount(page.locator(".agent-card .state", { hasText: "Paused" })).toBe(4)
})

test("needs are plotted, relationships drawn, and the standup is there to copy", async () => {
  const { repo, human, ira, tess } = await newTeam()
  const page = await openPage(repo, "/team/needs", { permissions: ["clipboard-read", "clipboard-write"] })
  const { id } = await ira.call("addTask", { title: "Cut over", owner: "ira", complexity: "critical" })
  await ira.call("finishTask", { id, result: "No downtime." })
  await page
    .getByRole("img", { name: /ira's energy in the last hour: now 8[56]%, at its lowest 85%/ })
    .locator("canvas")
    .waitFor()
  await button(page, "Focus").click()
  await page.getByRole("img", { name: /ira's focus/ }).waitFor()

  await page.getByRole("link", { name: "Relationships" }).click()
  for (let count = 0; count < 15; count++) {
    await tess.send("sam", "No.", { kind: "disagreement" })
    await tess.send("ira", "Thanks.", { kind: "gratitude" })
  }
  await expectTexts(page.locator(".pair .badge")).toEqual([
    expect.stringMatching(/^Fair/),
    expect.stringMatching(/^Good/),
  ])
  await expectCount(page.locator('.graph path[data-level="good"]')).toBe(1)
  await page.getByText("tess and sam").click()
  await expectText(page.getByRole("row", { name: /Friction/ })).toContain("0.30")
  await page.locator(".graph g", { hasText: "ira" }).locator(".initial").click()
  await expectTexts(page.locator(".pair summary .truncate")).toEqual(["tess and ira"])

  await visit(page, "/team/standup")
  await expectText(page.locator(".standup-section", { hasText: "ira (operations)" })).toContain("Cut over")
  await button(page, "Copy as Markdown").click()
  await button(page, "Copied").waitFor()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(
    (await human.call("standup", {})).agents[0].markdown,
  )
})

test("with character off, the cards are plain and the page says why there are no needs", async () => {
  const page = await openPage((await newTeam(`${TEAM}character: false\n`)).repo, "/team")
  await expectTexts(card(page, "ira").getByRole("button")).toEqual(["Pause"])
  await page.getByRole("link", { name: "Needs", exact: true }).click()
  await expectText(page.getByRole("main")).toContain("character: false")
})
