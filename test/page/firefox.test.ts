import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, describe, expect, test } from "vitest"
import { claudeRecords, jsonLines } from "../support/transcripts.js"
import { button, expectCount, expectText, expectTexts, pathOf } from "./support/browser.js"
import { answerTo, card, composer, inboxOf, message, pastCard, settled, stateOf } from "./support/cards.js"
import { DEVICES, expectClean, launchFirefox } from "./support/firefox.js"
import { doubleTap } from "./support/people.js"
import { newTeam, sendHookEvent } from "./support/team.js"

// The main flows once more, in Firefox. The other files have their details, in Chromium. Here `fill` sets a field's
// value in a way that React doesn't see, so all text is typed.

describe.each(Object.entries(DEVICES))("in Firefox, on a %s", (_, device) => {
  let firefox: Awaited<ReturnType<typeof launchFirefox>>
  beforeAll(async () => {
    firefox = await launchFirefox(device)
    return firefox.close
  })

  test("a phone's link signs in, a double click approves one proposal, and an option takes its note", async () => {
    const { repo, ralph, ira } = await newTeam()
    const propose = (text) => ralph.send("human", text, { kind: "proposal" })
    const [first, second] = [await propose("Ship today."), await propose("Drop the database.")]
    const asked = await ira.send("human", "How many workers?", { kind: "question", options: ["4", "8", "2"] })
    const page = await firefox.newPage()
    await page.goto((await repo.json("ui", "--phone", "--host", "127.0.0.1")).url)
    await expectClean(page, "sign-in")
    await button(page, "Sign in this browser").click()
    await expectCount(page.locator(".pending-card")).toBe(3)
    await expectClean(page, "needs-you")

    await doubleTap(button(card(page, "Ship today."), "Approve"))
    await card(page, "How many").getByLabel("Reply").pressSequentially("Until Friday.")
    await button(page, "2").click()
    await expectClean(page, "undo")
    expect((await answerTo(ralph, first)).kind).toBe("approval")
    expect(await answerTo(ira, asked)).toMatchObject({ choice: "2", text: "2\n\nUntil Friday." })
    await expectCount(button(page, "Undo")).toBe(0)
    expect(await stateOf(ralph, second)).toBe("open")
  })

  test("typing goes on when its card is withdrawn, and answers no other", async () => {
    const { repo, ralph, tess } = await newTeam()
    const asked = await tess.send("human", "Round down?", { kind: "question" })
    const plan = await ralph.send("human", "Drop the database.", { kind: "proposal" })
    const page = await firefox.openPage(repo)
    await card(page, "Round down?").getByLabel("Reply").click()
    await page.keyboard.type("Yes, ")
    await tess.call("withdraw", { id: asked.id })
    await expectText(pastCard(page, "Round down?")).toMatch(/withdr/i)
    await settled(page)
    await page.keyboard.type("jag always")
    expect(await pastCard(page, "Round down?").getByRole("textbox").inputValue()).toBe("Yes, jag always")
    expect([await button(page, "Undo").count(), await stateOf(ralph, plan)]).toEqual([0, "open"])
    await expectClean(page, "withdrawn")
  })

  test("a private draft stays private through a reload, and its answer comes live", async () => {
    const { repo, human, tess } = await newTeam()
    const page = await firefox.openPage(repo, "/conversations/all")
    await page.getByLabel("To", { exact: true }).selectOption("tess")
    const heightOfField = async () => (await composer(page).boundingBox()).height
    const empty = await heightOfField()
    await composer(page).pressSequentially("Between us:")
    // On a touch screen Enter makes a new line by itself.
    for (const _ of [1, 2, 3]) await page.keyboard.press(device === DEVICES.phone ? "Enter" : "Shift+Enter")
    await page.keyboard.type("is it done?")
    expect(await heightOfField()).toBeGreaterThan(empty)
    await page.reload()
    await button(page, "Send").click()
    await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Between us:\n\n\nis it done?", to: ["tess"] }])
    expect((await human.call("history", { member: "general" })).messages).toEqual([])

    await tess.reply((await inboxOf(tess))[0].id, "Yes, in __init__.py and src/**/*.ts.")
    await expectText(message(page, "Yes, in")).toContain("Yes, in __init__.py and src/**/*.ts.")
    await expectClean(page, "conversation")
  })

  test("a task is added and edited, and a click beside its sheet closes that", async () => {
    const { repo, human, sam } = await newTeam()
    await sam.call("addTask", { title: "Fix the rounding", owner: "sam" })
    const page = await firefox.openPage(repo, "/tasks")
    await page.getByRole("link", { name: "Add a task" }).click()
    await page.getByLabel("Title").pressSequentially("Test the fax")
    await page.getByText("Comes after no other task").click()
    await page.getByRole("checkbox", { name: "Fix the rounding" }).check()
    await expectClean(page, "new-task")
    await button(page, "Add").click()
    await expectCount(page.getByRole("dialog")).toBe(0)
    await page.getByRole("link", { name: /Test the fax/ }).waitFor()
    await expectClean(page, "board")

    await page.getByRole("link", { name: /Test the fax/ }).click()
    await button(page, "Edit").click()
    await page.getByLabel("Title").selectText()
    await page.keyboard.type("Test the fix")
    await page.getByLabel("Request").pressSequentially("Try 999 cents.")
    await button(page, "Save").click()
    await expectText(page.getByRole("dialog").locator(".markdown")).toContain("Try 999 cents.")
    expect(await human.call("task", { id: "t2" })).toMatchObject({ title: "Test the fix", after: ["t1"] })
    await expectClean(page, "task")
    await page.locator("dialog[closedby=any]").waitFor()
    // On a phone the sheet leaves nothing beside it.
    await (device === DEVICES.phone ? button(page, "Close").click() : page.mouse.click(5, 400))
    await expect.poll(() => pathOf(page)).toBe("/tasks")
  })

  test("an agent's card opens a peek that follows it", async () => {
    const team = await newTeam()
    const { repo, sam } = team
    const transcript = join(repo.env.HOME, "sam.jsonl")
    const { says, calls, gets } = claudeRecords()
    appendFileSync(transcript, jsonLines(says("Looking at the cart."), calls("npm test")))
    for (const event of ["start", "prompt"]) await sendHookEvent(team, "sam", event, { transcript })
    await sam.call("claimTask", { id: (await sam.call("addTask", { title: "Mend the cart" })).id })
    const page = await firefox.openPage(repo, "/team")
    const agent = page.getByRole("article", { name: "sam", exact: true })
    await expectText(agent).toContain("Mend the cart")
    await expectClean(page, "team")

    await agent.click()
    const sheet = page.getByRole("dialog", { name: "sam" })
    await expectText(sheet).toMatch(/Looking at the cart.*npm test running/s)
    appendFileSync(transcript, jsonLines(gets("npm test", { is_error: true }), says("One test fails.")))
    await expectText(sheet).toMatch(/One test fails.*npm test failed/s)
    await expectClean(page, "peek")
  })

  test("a search hit is marked, and opens in view among its neighbours", async () => {
    const { repo, tess } = await newTeam()
    const texts = Array.from({ length: 41 }, (_, index) => (index === 20 ? "The needle is here." : `Step ${index}`))
    for (const text of texts) await tess.send("ira", text, { kind: "heads_up" })
    const page = await firefox.openPage(repo, "/conversations/search?q=needle")
    const marked = () =>
      [...CSS.highlights.values()]
        .flatMap((ranges) => [...ranges])
        .map(({ startContainer, startOffset, endOffset }) => startContainer.data.slice(startOffset, endOffset))
    await expect.poll(() => page.evaluate(marked)).toEqual(["needle"])
    await expectClean(page, "search")

    await page.getByRole("link", { name: "Show in its conversation" }).click()
    await expectTexts(page.locator(".message .markdown")).toEqual(texts)
    await expectText(page.locator(".message[aria-current]")).toContain("The needle")
    for (const text of texts.slice(19, 22)) {
      const { y, height } = await message(page, text).boundingBox()
      expect([y > 0, y + height < device.viewport.height], text).toEqual([true, true])
    }
    await expectClean(page, "neighbours")
  })
})
