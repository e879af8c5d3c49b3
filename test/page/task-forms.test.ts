import { expect, test } from "vitest"
import { auditPage, button, expectCount, expectText, expectTexts, openPage, visit } from "./support/browser.js"
import { aimAt, doubleTap, loseNextAnswer, SIZES, slowNetwork, tap } from "./support/people.js"
import { newTeam } from "./support/team.js"
import { audit } from "./task-scenes.js"

const field = (page, name: string) => page.getByRole("textbox", { name, exact: true })
const choice = (page, name: string) => page.getByRole("combobox", { name })
const notices = (page) => page.locator(".task-notice")

/** sam has claimed t1, and has read its mail. */
async function withClaimedTask(options, path = "/tasks/t1") {
  const team = await newTeam()
  const { repo, ralph, sam, human } = team
  await ralph.call("addTask", { title: "Fix it", text: "Round down.", owner: "sam", intent: "deploy" })
  await sam.call("claimTask", { id: "t1" })
  await sam.call("take", {})
  return { ...team, page: await openPage(repo, path, options), task: (id = "t1") => human.call("task", { id }) }
}

test.for(SIZES)("%s: every field is edited, through a reload, and the owner is told", async ([, options]) => {
  const { page, ralph, sam, task } = await withClaimedTask(options)
  await ralph.call("finishTask", { id: (await ralph.call("addTask", { title: "Old" })).id, result: "Done." })
  await ralph.call("addTask", { title: "Ship it", after: "t1" })
  await ralph.call("addTask", { title: "Write the spec" })
  await tap(button(page, "Edit"))
  await field(page, "Title").fill("Fix __init__.py")
  await field(page, "Request").fill("Round half up.")
  await field(page, "Intent").fill("")
  await choice(page, "Priority").selectOption("High")
  await choice(page, "Complexity").selectOption("Low")
  await expectText(notices(page)).toBe("sam will be told of the change.")
  await page.reload()
  await tap(button(page, "Save"))
  await expectText(notices(page)).toContain("Saved.sam has been sent the change.")
  await expectText(page.locator("dialog h2")).toBe("t1 · Fix __init__.py")
  expect(await task()).toMatchObject({
    text: "Round half up.",
    intent: null,
    priority: "high",
    complexity: "low",
    state: "active",
  })
  expect(JSON.stringify(await sam.call("take", {}))).toContain("now reads: Fix __init__.py. Round half up.")

  await tap(button(page, "Edit"))
  await tap(page.getByText("Comes after no other task"))
  expect(await page.getByRole("checkbox", { name: "Ship it comes after t1" }).isDisabled()).toBe(true)
  await tap(page.getByRole("checkbox", { name: "Write the spec" }))
  await ralph.call("editTask", { id: "t4", after: "t3" })
  await tap(button(page, "Save"))
  await expectText(page.getByRole("alert")).toContain("none could start: t1 after t4 after t3 after t1. Leave out t4")
  await ralph.call("editTask", { id: "t4", after: [] })
  await choice(page, "Owner").selectOption("tess")
  await expectText(notices(page)).toContain("sam has claimed it, and loses the claim")
  await tap(button(page, "Save"))
  await expectText(notices(page)).toContain("Saved. tess has t1.")
  expect(await task()).toMatchObject({ owner: "tess", after: ["t4"] })
})

test.for(SIZES)(
  "%s: an edit overwrites nothing that was changed while it was typed or sent",
  async ([size, options]) => {
    const { page, ralph, task } = await withClaimedTask(options, "/tasks/t1/edit")
    await field(page, "Request").fill("Round")
    await ralph.call("editTask", { id: "t1", title: "Fix the cart", text: "Never round." })
    await expectText(notices(page).first()).toContain("The request was changed meanwhile, to:Never round.")
    await page.keyboard.type(" up.")
    expect(await field(page, "Title").inputValue()).toBe("Fix the cart")
    expect(await button(page, "Save").isDisabled()).toBe(true)
    await audit(page, `${size}-edit-conflict`)
    await tap(button(page, "Keep mine"))

    const network = await slowNetwork(page, "editTask")
    await doubleTap(button(page, "Save"))
    await expect.poll(() => network.calls.length).toBe(1)
    await ralph.call("editTask", { id: "t1", text: "Round to even." })
    network.release()
    await expectText(notices(page).first()).toContain("Round to even.")
    expect((await task()).text).toBe("Round to even.")
    await tap(button(page, "Keep mine"))
    await tap(button(page, "Save"))
    await expect.poll(task).toMatchObject({ title: "Fix the cart", text: "Round up." })
    expect(network.calls).toHaveLength(2)
  },
)

test.for(SIZES)("%s: a new task whose answer is lost is kept whole, and added once", async ([, options]) => {
  const { page, human, task } = await withClaimedTask(options, "/tasks/new")
  await field(page, "Title").fill("Test it")
  await field(page, "Request").fill("Try 999 cents.")
  await field(page, "Intent").fill("verify")
  await choice(page, "Owner").selectOption("tess")
  await choice(page, "Priority").selectOption("Low")
  await tap(page.getByText("Comes after no other task"))
  await tap(page.getByRole("checkbox", { name: "Fix it" }))
  await loseNextAnswer(page, "addTask")
  await tap(button(page, "Add"))
  await expectText(page.getByRole("alert")).toContain("can't be reached")
  await page.reload()
  await doubleTap(button(page, "Add"))
  await expectText(notices(page)).toContain("Added. tess has t2.")
  expect((await human.call("tasks", {})).tasks).toHaveLength(2)
  expect(await task("t2")).toMatchObject({ text: "Try 999 cents.", intent: "verify", priority: "low", after: ["t1"] })
  await visit(page, "/tasks/new")
  expect(await field(page, "Title").inputValue()).toBe("")
})

test.for(SIZES)("%s: an edit and a result stay when their task ends meanwhile", async ([size, options]) => {
  const { page, ralph, sam } = await withClaimedTask(options, "/tasks/t1/edit")
  await field(page, "Request").fill("Round")
  await sam.call("finishTask", { id: "t1", result: "It rounds down." })
  await expectText(notices(page)).toContain("t1 has ended (done), so it can't be edited.")
  await page.keyboard.type(" up, and call it c.")
  await visit(page, "/tasks/t1")
  await tap(page.getByRole("link", { name: "Show them" }))
  expect(await field(page, "Request").inputValue()).toBe("Round up, and call it c.")

  await ralph.call("addTask", { title: "Sign the terms", owner: "human" })
  await visit(page, "/tasks/t2")
  await field(page, "Result").fill("Signed")
  await ralph.call("cancelTask", { id: "t2" })
  await expectText(notices(page)).toContain("t2 has ended (cancelled), so this can't be sent.")
  await page.keyboard.type(" and sent back.")
  await page.reload()
  expect(await field(page, "Result").inputValue()).toBe("Signed and sent back.")
  await audit(page, `${size}-kept-result`)
  await tap(button(page, "Discard"))
  await tap(button(page, "Discard it"))
  await expectCount(field(page, "Result")).toBe(0)
})

test.for(SIZES)("%s: the page says who gets a resting agent's task, and a claim stays", async ([size, options]) => {
  const { page, human, ralph, task } = await withClaimedTask(options)
  await human.call("rest", { name: "ira" })
  await human.call("retire", { name: "tess" })
  await tap(button(page, "Reassign"))
  await expectText(choice(page, "Owner")).toContain("ira (resting)")
  await expectText(choice(page, "Owner")).not.toContain("tess")
  await choice(page, "Owner").selectOption("ira")
  await expectText(notices(page)).toMatch(/^sam will have it.ira is resting.* t1 stays with its buffer, sam/)
  expect(await button(page, "Assign").isDisabled()).toBe(true)

  await visit(page, "/tasks/t1/edit")
  await choice(page, "Owner").selectOption("ira")
  await expectText(notices(page)).toContain("sam will have it.")
  await tap(button(page, "Save"))
  await expectText(notices(page)).toMatch(/^Saved. sam has t1.ira is resting/)
  expect(await task()).toMatchObject({ owner: "sam", state: "active" })

  await ralph.call("addTask", { title: "Deploy" })
  await visit(page, "/tasks/t2")
  await tap(button(page, "Reassign"))
  await choice(page, "Owner").selectOption("ralph")
  await ralph.call("editTask", { id: "t2", owner: "human" })
  await expectText(notices(page)).toContain("It has changed hands meanwhile. human has t2.")
  await choice(page, "Owner").selectOption("ira")
  await expectText(notices(page)).toContain("so the task goes to its buffer, sam.")
  await audit(page, `${size}-resting`)
  await doubleTap(button(page, "Give it to sam"))
  await expectText(notices(page)).toMatch(/^sam has t2.ira is resting/)
  await audit(page, `${size}-reassigned`)
  expect((await task("t2")).owner).toBe("sam")
})

test.for(SIZES)("%s: Cancel and Release ask first, and a double tap acts once", async ([size, options]) => {
  const { page, human, ralph, sam, task } = await withClaimedTask(options, "/tasks/files")
  const patterns = ["src/**/*.ts", "src/__init__.py", "test/"]
  await sam.call("reserve", { patterns })
  const held = async () => (await human.call("reservations", {})).reservations.map(({ pattern }) => pattern)
  await expectTexts(page.locator(".reservation code")).toEqual(patterns)
  await doubleTap(button(page, "Release").first())
  await page.getByRole("dialog", { name: "Release sam's files?" }).waitFor()
  expect(await held()).toEqual(patterns)
  await audit(page, `${size}-release`)
  await doubleTap(button(page, "Release them"))
  await expectCount(page.getByRole("dialog")).toBe(0)
  await expect.poll(held).toEqual(patterns.slice(1))

  const tapLast = await aimAt(button(page, "Release").last())
  await page.locator(".reservation").last().dispatchEvent("pointerdown", { pointerType: "touch" })
  await sam.call("releaseFiles", { patterns: [patterns[1]] })
  await page.locator(".reservation[data-gone]", { hasText: patterns[1] }).waitFor()
  expect(await auditPage(page)).toEqual([])
  await tapLast()
  await expectText(page.getByRole("dialog")).toContain("test/")

  await ralph.call("addTask", { title: "Keep it" })
  await visit(page, "/tasks/t1")
  await doubleTap(button(page, "Cancel the task"))
  await page.getByRole("dialog", { name: "Cancel t1?" }).waitFor()
  expect((await task()).state).toBe("active")
  const network = await slowNetwork(page, "cancelTask")
  await doubleTap(button(page, "Cancel it for good"))
  network.release()
  await expect.poll(task).toMatchObject({ state: "cancelled" })
  expect([network.calls.length, (await task("t2")).state]).toEqual([1, "open"])
})

test("a card that changes columns keeps its place under the pointer", async () => {
  const { page, ralph, tess } = await withClaimedTask({}, "/tasks")
  for (const title of ["First", "Second"]) await ralph.call("addTask", { title })
  const clickThere = await aimAt(page.getByRole("link", { name: /Second/ }))
  await tess.call("claimTask", { id: "t2" })
  await expectText(page.locator(".task-card[data-gone]")).toMatch(/Now activeFirst/)
  await audit(page, "desktop-moved")
  await clickThere()
  await expectText(page.locator("dialog h2")).toBe("t3 · Second")
})
