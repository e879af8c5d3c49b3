import { expect, test } from "vitest"
import { button, expectCount, expectText, expectTexts, openPage, pathOf, visit } from "./support/browser.js"
import { SIZES, tap } from "./support/people.js"
import { audit, codingTeam, crowdedBoard } from "./task-scenes.js"

const column = (page, name) => page.getByRole("region", { name, exact: true })
const section = (page, name) =>
  page.locator("dialog section", { has: page.getByRole("heading", { name, exact: true }) })

test.for(SIZES)("%s: a task shows its commits, diff, checks, rounds of review and tokens", async ([size, options]) => {
  const { repo } = await codingTeam()
  const page = await openPage(repo, "/tasks/t1", options)
  const code = section(page, "Code")
  await expectText(code).toMatch(/2 commits on feat\/sam.*Round the total once, at the end.*Round half a cent up/)
  await expectTexts(code.locator(".file-name")).toEqual(["log", "src/cart/__init__.py", "src/cart/total.js"])
  await expectTexts(code.locator('[data-kind="removed"]')).toEqual(["−  return sum"])
  await expectText(section(page, "Tokens")).toContain("356k tokens (12k input, 340k cached, 4.1k output) in 1 turn")
  await expectTexts(page.locator(".round-step .row")).toEqual([
    "t1Work by samDone",
    "t2Review by humanNeeds iteration",
    "t3Revision by samDone",
    "t4Review by humanOpen",
  ])
  await tap(section(page, "Check").getByText("Failed"))
  await expectText(section(page, "Check").locator("[open] pre")).toContain("expected 999, got 998")
  await audit(page, `${size}-task`)
  await code.locator(".changed-file").last().scrollIntoViewIfNeeded()
  await audit(page, `${size}-diff`)
  await section(page, "Tokens").scrollIntoViewIfNeeded()
  await audit(page, `${size}-rounds`)

  await tap(button(code, /Round half a cent up/))
  const commit = page.getByRole("dialog", { name: /^Commit/ })
  await expectTexts(commit.locator("summary")).toEqual(["bugDeleted −1", "log+1 −2"])
  await audit(page, `${size}-commit`)
  await tap(button(commit, "Close"))

  await tap(page.locator(".round-step", { hasText: "t4" }))
  const reviewed = section(page, "Code of t3")
  await expectTexts(reviewed.locator(".file-name")).toEqual(["src/refunds.js"])
  await audit(page, `${size}-review`)
  await tap(button(reviewed, "The whole work"))
  await expectCount(reviewed.locator(".file-name")).toBe(4)
})

test.for(SIZES)("%s: the board marks conflicts, and draws what waits for what", async ([size, options]) => {
  const { repo, worktrees } = await codingTeam()
  const page = await openPage(repo, "/tasks", options)
  await expectTexts(column(page, "Active").locator(".overlap-badges")).toEqual([
    "Conflicts with t6",
    "Conflicts with t5",
  ])
  await audit(page, `${size}-board`)
  await tap(page.getByRole("link", { name: /Charge for shipping/ }))
  await expectText(section(page, "Overlaps of its worktree")).toMatch(
    /sam \(feat\/sam\)git can't mergesrc\/cart\/total.js/,
  )
  await audit(page, `${size}-conflict`)
  await tap(button(page, "Reassign"))
  await page.getByLabel("Owner").selectOption("ira")
  await button(page, "Give it to ira").waitFor()
  await audit(page, `${size}-reassign`)

  worktrees.tess.git("checkout", ".")
  worktrees.tess.write("src/cart/total.js", `${worktrees.tess.git("show", "HEAD:src/cart/total.js")}\n// Shipping\n`)
  await visit(page, "/tasks/order")
  await expectText(page.locator(".order-row", { hasText: "Show the tax lines" })).toContain("Overlaps with t6")
  await expectText(page.locator(".order-row").last()).toContain("Release 1.2.0Waits for t7, t8 and t9")
  await audit(page, `${size}-order`)
  await tap(page.getByRole("link", { name: /Test the checkout/ }))
  await tap(page.getByRole("link", { name: "See the order around t7" }))
  await expectTexts(page.locator(".order-row .row > .meta")).toEqual(["t5", "t6", "t7", "t10"])
  await tap(page.getByRole("link", { name: /Release 1.2.0/ }))
  await tap(button(page, "Edit"))
  await tap(page.getByText("Comes after t7, t8 and t9"))
  await page.getByRole("checkbox").first().waitFor()
  await audit(page, `${size}-edit`)
  await tap(button(page, "Close"))
  await expect.poll(() => pathOf(page)).toBe("/tasks/order?around=t7")
  await tap(page.getByRole("link", { name: "Add a task" }))
  await page.getByLabel("Title").waitFor()
  await audit(page, `${size}-new`)
})

test.for(SIZES)("%s: a crowded board shows the first of each column, and finds the rest", async ([size, options]) => {
  const { repo, human } = await crowdedBoard(220, 300)
  const page = await openPage(repo, "/tasks", options)
  const titles = (name) => column(page, name).locator(".task-title")
  await expectText(column(page, "Finished").getByRole("heading")).toBe("Finished 220")
  expect(await page.locator(".task-card").count()).toBeLessThan(40)
  await audit(page, `${size}-crowded`)

  await human.call("finishTask", { id: "t1", result: "Swept." })
  await expectText(titles("Finished").first()).toBe("Sweep the attic")
  const shown = await titles("Open").count()
  await tap(button(column(page, "Open"), "Show 50 more"))
  await expectCount(titles("Open")).toBe(shown + 50)
  await page.getByLabel("Find a task").fill("chore 19 t21")
  await expectTexts(page.locator(".task-title")).toEqual(["Chore 19"])

  await tap(page.getByRole("link", { name: "Order" }))
  await expectCount(page.locator(".order-row")).toBe(150)
  await audit(page, `${size}-crowded-order`)
  await tap(button(page, /^Show \d+ more/))
  await expect.poll(() => page.locator(".order-row").count()).toBeGreaterThan(250)
})
