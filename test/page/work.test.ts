import { expect, test } from "vitest"
import { button, expectCount, expectText, expectTexts, openPage, pathOf } from "./support/browser.js"
import { newTeam } from "./support/team.js"

const column = (page, name) => page.getByRole("region", { name, exact: true })

test("a task is added and assigned on the board, which follows it to its result", async () => {
  const { repo, human, sam, tess } = await newTeam()
  const first = await sam.call("addTask", { title: "Fix the rounding", owner: "sam" })
  const page = await openPage(repo, "/tasks")
  const dialog = page.getByRole("dialog")
  await page.getByRole("link", { name: "Add a task" }).click()
  await page.getByLabel("Title").fill("Test the fix")
  await page.getByLabel("Request").fill("Try **999** cents.")
  await page.getByLabel("Priority").selectOption("High")
  await page.getByText("Comes after no other task").click()
  await page.getByRole("checkbox", { name: "Fix the rounding" }).check()
  await button(page, "Add").click()
  await expectText(column(page, "Open")).toMatch(/High priorityTest the fixNo ownerWaits for t1/)

  await page.getByRole("link", { name: /Test the fix/ }).click()
  await button(dialog, "Reassign").click()
  await dialog.getByLabel("Owner").selectOption("tess")
  expect((await human.call("task", { id: "t2" })).owner).toBeNull()
  await button(dialog, "Give it to tess").click()
  await button(dialog, "Done").click()
  await expect
    .poll(() => human.call("task", { id: "t2" }))
    .toMatchObject({ owner: "tess", after: ["t1"], text: "Try **999** cents." })
  await page.keyboard.press("Escape")
  await expect.poll(() => pathOf(page)).toBe("/tasks")

  await sam.call("claimTask", { id: first.id })
  await sam.call("reserve", { patterns: ["src/cart", "docs"] })
  await expectText(column(page, "Active")).toMatch(/Fix the rounding.*sam2 paths/)
  await page.getByRole("link", { name: "Reserved files" }).click()
  await button(page.locator(".reservation", { hasText: "docs" }), "Release").click()
  await button(dialog, "Release them").click()
  await expectTexts(page.locator(".reservation:not([data-gone]) code")).toEqual(["src/cart/"])
  await page.getByRole("link", { name: "Board" }).click()
  await sam.call("blockTask", { id: first.id, why: "No spec." })
  await expectText(column(page, "Blocked")).toContain("No spec.")
  await column(page, "Blocked").getByRole("link").click()
  await button(dialog, "Unblock").click()
  await expectText(column(page, "Active")).toContain("Fix the rounding")
  await sam.call("finishTask", { id: first.id, result: "It rounds down." })
  await expectText(dialog).toContain("It rounds down.")
  expect((await tess.call("inbox", {})).messages).toContainEqual(
    expect.objectContaining({ ref: { type: "task", value: "t2" } }),
  )

  await dialog.getByRole("link", { name: /Test the fix/ }).click()
  await button(dialog, "Cancel the task").click()
  await button(dialog, "Cancel it for good").click()
  await expectText(column(page, "Finished")).toMatch(/CancelledTest the fix.*It rounds down\./)
})

test("the user can approve a review that they own", async () => {
  const { repo, human, sam } = await newTeam()
  const work = await sam.call("addTask", { title: "Write the terms", owner: "sam" })
  const { id } = await sam.call("addTask", { title: "Read the terms", owner: "human", reviews: work.id })
  await sam.call("finishTask", { id: work.id, result: "Written." })
  const page = await openPage(repo, `/tasks/${id}`)
  await page.getByRole("textbox", { name: "Result" }).fill("They are clear.")
  await button(page, "Approve").click()
  await button(page, "Yes, approve").click()
  await expect
    .poll(() => human.call("task", { id }))
    .toMatchObject({ state: "done", verdict: "approved", result: "They are clear." })
})

test("the log is filtered by type, member and tag, and the wakes are counted", async () => {
  const { repo, ralph, tess } = await newTeam()
  const page = await openPage(repo, "/activity")
  const lines = page.locator(".event p")
  const loud = await ralph.send("tess", "Run it.", { tags: ["release"] })
  const quiet = [
    await ralph.send("tess", "By the way.", { kind: "heads_up" }),
    await ralph.send("ira", "By the way.", { kind: "heads_up" }),
  ]
  await tess.call("take", { wait: true })
  await tess.call("addTask", { title: "Run it" })
  await expectText(lines.first()).toBe("tess added t1")

  await page.getByLabel("Type").selectOption("Messages sent")
  await expectCount(lines).toBe(3)
  await page.getByLabel("Member").selectOption("ira")
  await expectTexts(lines).toEqual([`ralph sent ${quiet[1].id} (heads up) to ira (quiet)`])
  await page.getByLabel("Member").selectOption("Anyone")
  await page.getByLabel("Id or tag").pressSequentially("release")
  await page.reload()
  await expectTexts(lines).toEqual([`ralph sent ${loud.id} (message) to tess`])

  await page.getByRole("link", { name: "Wakes" }).click()
  await expectTexts(page.getByRole("row", { name: /tess/ }).getByRole("cell")).toEqual(["", "1", "1"])
  await expectTexts(page.locator(".totals strong")).toEqual(["1 wake given", "2 spared"])
})
