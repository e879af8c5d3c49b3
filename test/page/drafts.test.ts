import { describe, expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { connectAs } from "../support/sdk.js"
import { auditPage, button, expectCount, expectText, expectTexts, openPage, pathOf, visit } from "./support/browser.js"
import { answerTo, card, composer, inboxOf, message, pastCard } from "./support/cards.js"
import { loseNextAnswer, SIZES, slowNetwork, tap } from "./support/people.js"
import { newTeam } from "./support/team.js"

// A draft is its text, its recipient, its target and its key.

async function pickReply(page, text) {
  await tap(message(page, text).locator(".markdown"))
  await tap(button(message(page, text), "Reply"))
}

describe.each(SIZES)("on a %s", (_, size) => {
  test("a private message and a reply keep their recipient through a reload, and never fall back to a room", async () => {
    const { repo, human, tess, ira } = await newTeam()
    const asked = await ira.send("human", "What is the password?")
    const page = await openPage(repo, "/conversations/all", size)
    await page.getByLabel("To", { exact: true }).selectOption("tess")
    await page.getByLabel("Priority").selectOption("Urgent")
    await composer(page).fill("Between us.")
    await page.reload()
    await tap(button(page, "Send"))
    await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Between us.", to: ["tess"], priority: "urgent" }])

    await page.getByLabel("To", { exact: true }).selectOption("general")
    await pickReply(page, "What is the")
    await page.keyboard.type("Swordfish.")
    await page.reload()
    await tap(button(page, "Send"))
    await expect.poll(() => inboxOf(ira)).toMatchObject([{ text: "Swordfish.", replyTo: asked.id }])

    await page.getByLabel("To", { exact: true }).selectOption("general")
    await pickReply(page, "What is the")
    await page.keyboard.type("Or marlin.")
    await tap(button(page, "Don't reply"))
    await tap(button(page, "Send"))
    await expect.poll(() => inboxOf(ira)).toContainEqual(expect.objectContaining({ text: "Or marlin.", replyTo: null }))
    expect((await human.call("history", { member: "general" })).messages).toEqual([])
  })

  test("a send whose answer is lost makes one message, after a reload too", async () => {
    const { repo, ralph, tess } = await newTeam()
    await ralph.send("human", "Ship today.", { kind: "proposal" })
    const page = await openPage(repo, "/conversations/with/tess", size)
    await loseNextAnswer(page, "send")
    await composer(page).fill("Deploy.")
    await tap(button(page, "Send"))
    await expectText(page.getByRole("alert")).toContain("can't be reached")
    await page.reload()
    await expectText(page.locator(".send-notes")).toContain("may have been sent already")
    await tap(button(page, "Send"))
    await expectText(page.locator(".send-notes")).toBe("That had been sent already.")
    expect(await inboxOf(tess)).toMatchObject([{ text: "Deploy." }])

    await visit(page, "/")
    await loseNextAnswer(page, "send")
    await page.getByLabel("Reply").fill("But tag it first.")
    await tap(button(page, "Approve"))
    await expectText(pastCard(page, "Ship today.")).toContain("It isn't known whether your answer arrived.")
    await page.reload()
    await expectText(pastCard(page, "Ship today.")).toContain("Giving it again makes no double.")
    await tap(button(page, "Approve"))
    await expectText(pastCard(page, "Ship today.")).toContain("Approved.")
    expect(await inboxOf(ralph)).toMatchObject([{ kind: "approval", text: "But tag it first." }])
  })

  test("a note goes with an option, which is sent as itself, and with Dismiss", async () => {
    const { repo, tess, ira } = await newTeam()
    const asked = await ira.send("human", "How many workers?", { kind: "question", options: ["4", "8", "2"] })
    await tess.send("sam", "Is staging up?", { kind: "request", deadline: "50ms" })
    const page = await openPage(repo, "/", size)
    await expectTexts(page.locator(".option")).toEqual(["4", "8", "2"])
    await card(page, "How many").getByLabel("Reply").fill("Until Friday.")
    await card(page, "timed out").getByLabel("Reply").fill("Sam is away.")
    await tap(button(page, "2"))
    await tap(button(page, "Dismiss"))
    expect(await answerTo(ira, asked)).toMatchObject({ choice: "2", text: "2\n\nUntil Friday." })
    await expect.poll(() => inboxOf(tess)).toContainEqual(expect.objectContaining({ text: "Sam is away." }))
    await expectCount(page.locator(".pending-card")).toBe(0)
  })

  test("past its deadline, a question keeps its options and its draft, and the late answer arrives", async () => {
    const { repo, human, tess } = await newTeam()
    // A pause holds the deadline, so that it passes only once the note is written.
    await human.call("pause", { name: "tess" })
    const asked = await tess.send("human", "Which colour?", {
      kind: "question",
      options: ["red", "Red"],
      deadline: "1s",
    })
    const page = await openPage(repo, "/", size)
    await tap(card(page, "Which colour?").getByLabel("Reply"))
    await page.keyboard.type("The bright")
    await human.call("resume", { name: "tess" })
    const late = pastCard(page, "a late answer still reaches tess")
    await late.waitFor()
    await page.keyboard.type(" one.")
    expect(await auditPage(page)).toEqual([])
    await page.reload()
    await tap(button(late, "Red"))
    await expect
      .poll(() => inboxOf(tess))
      .toContainEqual(expect.objectContaining({ replyTo: asked.id, choice: "Red", text: "Red\n\nThe bright one." }))
    await expectCount(page.locator(".pending-card")).toBe(0)
  })
})

test("during a slow send, Enter twice sends once, a next line follows, and unsent words stay", async () => {
  const { repo, tess } = await newTeam()
  const page = await openPage(repo, "/conversations/with/tess")
  const { calls, release } = await slowNetwork(page, "send")
  await composer(page).pressSequentially("One.\n\nTwo.\nThree.")
  await expect.poll(() => calls.length).toBe(1)
  release()
  await expect.poll(() => composer(page).inputValue()).toBe("Three.")
  expect(await inboxOf(tess)).toMatchObject([{ text: "One." }, { text: "Two." }])
})

test("an option in a conversation takes the note from the composer, or from the question's card", async () => {
  const { repo, tess } = await newTeam()
  const ask = (text, options) => tess.send("human", text, { kind: "question", options })
  const [day, colour] = [await ask("Which day?", ["Monday", "Friday"]), await ask("Which colour?", ["Red", "Blue"])]
  const page = await openPage(repo)
  await card(page, "Which colour?").getByLabel("Reply").fill("A dark one.")
  await visit(page, "/conversations/with/tess")
  await pickReply(page, "Which day?")
  await page.keyboard.type("After six.")
  await expectText(message(page, "Which colour?")).toContain("An option goes with your note: A dark one.")
  for (const option of ["Friday", "Blue"]) await button(page, option).click()
  expect((await answerTo(tess, day)).text).toBe("Friday\n\nAfter six.")
  expect((await answerTo(tess, colour)).text).toBe("Blue\n\nA dark one.")
  await expect.poll(() => composer(page).inputValue()).toBe("")
})

test("a second line on a card is kept, and an answer that fails after the user has moved on is reported", async () => {
  const { repo, ralph, tess } = await newTeam()
  await tess.send("human", "Deploy?", { kind: "question" })
  await ralph.send("human", "Ship today.", { kind: "proposal" })
  const page = await openPage(repo)
  await card(page, "Deploy?").getByLabel("Reply").pressSequentially("Yes\nbut only to staging")
  await expectText(pastCard(page, "Deploy?")).toContain("Your reply is sent. What is here now has not been sent.")
  await page.keyboard.press("Enter")
  await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Yes" }, { text: "but only to staging" }])

  await page.route("**/page/call/send", (route) => route.abort())
  const { release } = await slowNetwork(page, "send")
  await expect.poll(() => pastCard(page, "Deploy?").getByLabel("Reply").inputValue()).toBe("")
  await button(page, "Approve").click()
  await button(page, "Undo").waitFor()
  await page.getByRole("link", { name: "Tasks", exact: true }).click()
  release()
  await expectText(page.locator(".banner")).toContain("What you last did may not have gone through")
  expect(await auditPage(page)).toEqual([])
})

test("a draft follows a member that is renamed, and a retired member is not offered or replaced", async () => {
  const repo = newRepository(null)
  for (const name of ["bo", "cy"]) await repo.json("join", name)
  const human = await connectAs(repo, "human")
  const page = await openPage(repo, "/conversations/all")
  const menu = page.getByLabel("To", { exact: true })
  await menu.selectOption("cy")
  await composer(page).fill("For cy alone.")
  await visit(page, "/conversations/with/bo")
  await composer(page).fill("For bo alone.")
  await human.send("cy", "Thanks for all.")
  await repo.json("join", "di")
  await human.call("overrideRoute", { id: (await human.send("general", "Who can help?")).id, to: "di" })
  await repo.json("rename", "bo", "bob")
  await repo.json("retire", "cy")

  await visit(page, "/conversations/with/bo")
  await expect.poll(() => pathOf(page)).toBe("/conversations/with/bob")
  await button(page, "Send").click()
  await expect
    .poll(async () => (await repo.json("inbox", "--as", "bob")).messages)
    .toMatchObject([{ text: "For bo alone." }])

  await visit(page, "/conversations/all")
  await button(page, "Send").click()
  await expectText(page.getByRole("alert")).toMatch(/cy .*retired/)
  expect(await composer(page).inputValue()).toBe("For cy alone.")
  expect(await menu.locator("option:enabled").allTextContents()).not.toContain("To cy")
  await expectTexts(page.getByRole("button", { name: /^Give it to/ })).toEqual(["bob"])
  await visit(page, "/conversations/with/cy")
  await expectText(page.getByRole("main")).toContain("cy has retired, and gets no mail.")
})
