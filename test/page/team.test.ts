import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { claudeRecords, jsonLines } from "../support/transcripts.js"
import { auditPage, button, expectCount, expectText, expectTexts, openPage, visit } from "./support/browser.js"
import { aimAt, doubleTap, SIZES, slowNetwork } from "./support/people.js"
import { newTeam, sendHookEvent, TEAM } from "./support/team.js"

const card = (page, name) => page.getByRole("article", { name, exact: true })

test("an agent's card shows its current state, and can pause it or send it to rest", async () => {
  const { repo, ira, tess } = await newTeam()
  const page = await openPage(repo, "/team")
  await ira.call("claimTask", { id: (await ira.call("addTask", { title: "Cut over" })).id })
  await ira.call("report", { activity: "Draining the old region", context: 0.75 })
  await expectText(card(page, "ira")).toMatch(
    /Working.*t1 Cut over.*Seen just now.*Draining the old region.*(inspired|focused)25%/,
  )

  await button(card(page, "ira"), "Send to rest").click()
  await expectText(card(page, "ira").locator(".state")).toBe("Resting")
  await expectText(card(page, "ira")).toMatch(/t1 Cut over.*Back around .* · sam stands in/)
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

test.for(SIZES)("on a %s, a card opens a peek that follows the agent, and costs it no turn", async ([, options]) => {
  const team = await newTeam()
  const { repo, human, sam } = team
  const transcript = join(repo.env.HOME, "sam.jsonl")
  const write = (...records) => appendFileSync(transcript, jsonLines(...records))
  const { says, calls, gets } = claudeRecords()
  write(says("Looking at __init__.py and <b>src/**/*.ts</b>."), calls("npm test"))
  for (const event of ["start", "prompt"]) await sendHookEvent(team, "sam", event, { transcript })
  await sam.call("claimTask", { id: (await sam.call("addTask", { title: "Mend the cart" })).id })
  const page = await openPage(repo, "/team", options)
  await card(page, "sam").click()

  const sheet = page.getByRole("dialog", { name: "sam" })
  await expectText(sheet).toMatch(/Working.*Mend the cart.*Its last words.*npm test running.*Mood and needs/)
  await expectText(sheet.locator(".agent-words blockquote")).toBe("Looking at __init__.py and <b>src/**/*.ts</b>.")
  const field = sheet.getByRole("textbox", { name: "Message to sam" })
  await field.pressSequentially("Try the ")
  const place = await field.boundingBox()
  // Nothing tells the hub of this, so only the refreshing can show it.
  write(gets("npm test", { is_error: true }), says("One test fails."), calls("git diff"))
  await expectText(sheet).toMatch(/One test fails.*git diff running.*npm test failed/s)
  await page.keyboard.type("cache")
  expect([await field.inputValue(), await field.boundingBox()]).toEqual(["Try the cache", place])
  expect(await auditPage(page)).toEqual([])
  const { members } = await human.call("status", {})
  expect(members.find(({ name }) => name === "sam")).toMatchObject({ wakes: 0, unread: 0 })
})

test.for(SIZES)("on a %s, a tap on Pause pauses the agent aimed at, once", async ([, options]) => {
  const { repo, human, ralph, tess, ira } = await newTeam()
  for (const agent of [ralph, tess, ira]) await agent.call("report", { activity: "Reading" })
  const page = await openPage(repo, "/team?state=working", options)
  const tapThere = await aimAt(button(card(page, "tess"), "Pause"))
  await card(page, "tess").getByRole("link", { name: "tess", exact: true }).focus()
  await human.call("pause", { name: "ralph" })
  await ralph.call("report", { activity: "Reading the plan, and all that was said about it. ".repeat(3) })
  await expectText(card(page, "ralph")).toMatch(/Paused.*Reading the plan/)
  await tapThere()
  await button(card(page, "tess"), "Resume").waitFor()

  const network = await slowNetwork(page, "pause")
  await doubleTap(button(card(page, "ira"), "Pause"))
  network.release()
  await button(card(page, "ira"), "Resume").waitFor()
  expect(network.calls).toMatchObject([{ name: "ira" }])
})

test("a renamed member's address leads to it, and what was being written to it stays", async () => {
  const { repo, human } = await newTeam()
  await human.call("join", { name: "bo" })
  const page = await openPage(repo, "/team/member/bo")
  await page.getByRole("textbox", { name: "Message to bo" }).fill("Half a thought")
  await human.call("rename", { name: "bo", to: "bodil" })
  const field = page.getByRole("dialog", { name: "bodil" }).getByRole("textbox", { name: "Message to bodil" })
  expect(await field.inputValue()).toBe("Half a thought")
  await page.reload()
  expect(await field.inputValue()).toBe("Half a thought")
  await visit(page, "/team/member/nobody")
  await expectText(page.getByRole("dialog")).toContain("Nobody is called nobody")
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
