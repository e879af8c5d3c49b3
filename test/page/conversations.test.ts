import { expect, test } from "vitest"
import {
  auditPage,
  button,
  expectCount,
  expectText,
  expectTexts,
  openPage,
  PHONE,
  pathOf,
  visit,
} from "./support/browser.js"
import { composer, inboxOf, message } from "./support/cards.js"
import { newTeam } from "./support/team.js"

const texts = (page) => page.locator(".message .markdown")

test("the composer sends with a mention, a kind and a priority, and the message shows its delivery state", async () => {
  const { repo, human, tess } = await newTeam()
  const page = await openPage(repo, "/conversations/with/tess")
  await composer(page).pressSequentially("Check it with @R")
  await expectText(page.getByRole("option", { selected: true }).and(page.locator(".mention-popover *"))).toContain(
    "ralph",
  )
  expect(await auditPage(page)).toEqual([])
  await page.keyboard.type("\nplease")
  await page.reload()
  await expect.poll(() => composer(page).inputValue()).toBe("Check it with @ralph please")
  await page.getByLabel("Kind").selectOption("Question")
  await page.getByLabel("Priority").selectOption("Urgent")
  await composer(page).press("Enter")

  const sent = message(page, "Check it")
  await expectText(sent).toContain("tess queued")
  const [taken] = (await tess.call("take", {})).messages
  expect(taken).toMatchObject({ text: "Check it with @ralph please", kind: "request", priority: "urgent", via: "page" })
  await expectText(sent).toContain("tess delivered")
  await tess.call("ack", { ids: [taken.id] })
  await expectText(sent).toContain("tess read")
  await tess.reply(taken, "It is **fine**:\n\n```js\nok()\n```")
  await expectText(sent).toContain("tess answered")
  await expectTexts(message(page, "It is").locator(".markdown strong, pre")).toEqual(["fine", "ok()\n"])
  await expect.poll(() => inboxOf(human)).toEqual([])

  await composer(page).fill("Never mind.")
  await button(page, "Send").click()
  await message(page, "Never mind.").hover()
  await button(message(page, "Never mind."), "Withdraw").click()
  await button(page, "Withdraw it").click()
  await expectText(message(page, "Never mind.")).toContain("tess withdrawn")
})

test("a refused message shows the reason and keeps the text, and a message to a group shows each recipient", async () => {
  const { repo, tess } = await newTeam(
    `members: [ralph, tess, ira, sam]\nrules: [{ when: { contains: password }, then: { deny: no secrets } }]`,
  )
  const page = await openPage(repo, "/conversations")
  await page.getByLabel("To", { exact: true }).selectOption("all")
  await composer(page).fill("The password is swordfish.")
  await composer(page).press("Enter")
  await expectText(page.getByRole("alert")).toContain("no secrets")
  expect(await composer(page).inputValue()).toBe("The password is swordfish.")

  await composer(page).fill("Freeze at four.")
  await composer(page).press("Enter")
  await tess.call("take", { wait: true })
  await page.getByText("3 queued, 1 delivered").click()
  await expectTexts(page.getByRole("list", { name: "Delivery" }).getByRole("listitem")).toEqual([
    "ralph queued",
    "tess delivered",
    "ira queued",
    "sam queued",
  ])
})

test("search leads to a thread, where a reply continues it; a phone shows either the list or the conversation", async () => {
  const { repo, tess, ira } = await newTeam()
  const first = await tess.send("ira", "The café import is slow.")
  await ira.reply(first.id, "It lacks an index.")
  await tess.send("ira", "Something else.")
  const page = await openPage(repo, "/conversations", { viewport: PHONE })
  await page.getByRole("link", { name: "Search" }).click()
  await page.getByRole("searchbox").fill("CAFE imp")
  await expectTexts(texts(page)).toEqual(["The café import is slow."])
  expect(pathOf(page)).toBe("/conversations/search?q=CAFE+imp")
  const marked = () =>
    [...CSS.highlights.get("found")].map((at) => at.startContainer.data.slice(at.startOffset, at.endOffset))
  await expect.poll(() => page.evaluate(marked)).toEqual(["café", "import"])

  await message(page, "café").hover()
  await page.getByRole("link", { name: "Open the thread" }).click()
  await expectTexts(texts(page)).toEqual(["The café import is slow.", "It lacks an index."])
  await composer(page).fill("Add one.")
  await button(page, "Send").click()
  await expect.poll(() => inboxOf(ira)).toContainEqual(expect.objectContaining({ text: "Add one.", thread: first.id }))
  await page.getByRole("link", { name: "All conversations" }).click()
  await page.getByRole("link", { name: "tess", exact: true }).click()
  await page.getByRole("link", { name: "All its mail" }).click()
  await expectCount(texts(page)).toBe(3)
})

test("every kind of ref opens, and looking at a report doesn't take it from its agent", async () => {
  const { repo, ralph, sam } = await newTeam()
  repo.write("cart.js", "export const total = 1\n")
  repo.git("add", "cart.js")
  repo.git("commit", "--quiet", "--message", "Add the total")
  const task = await ralph.call("addTask", { title: "Speed up checkout" })
  const report = await sam.send("ralph", "Found the cause.", { report: "# Cause\n\nIt is priced **twice**." })
  for (const ref of [
    "file:cart.js",
    "commit:HEAD",
    `task:${task.id}`,
    `message:${report.id}`,
    "url:https://example.org/a",
  ])
    await sam.send("ralph", `See the ${ref.split(":")[0]}.`, { ref })
  repo.write("cart.js", "changed since")

  const page = await openPage(repo, "/conversations/reports")
  const dialog = page.getByRole("dialog")
  const open = (text) => message(page, text).locator(".chip").click()
  await expectTexts(texts(page)).toEqual(["Found the cause."])
  await open("Found the cause.")
  await expectTexts(dialog.locator("strong")).toEqual(["twice"])
  await expectText(message(page, "Found the cause.")).toContain("ralph not pulled yet")

  await visit(page, "/conversations/all")
  await open("See the file.")
  await expectText(dialog).toContain("export const total = 1")
  await page.keyboard.press("Escape")
  await open("See the commit.")
  await expectText(dialog).toMatch(/Add the total.*\+export const total = 1/s)
  expect(await auditPage(page)).toEqual([])
  await page.keyboard.press("Escape")
  expect(await message(page, "See the url.").locator(".chip").getAttribute("href")).toBe("https://example.org/a")
  await open("See the task.")
  await expectText(dialog).toContain("Speed up checkout")
  await page.goBack()
  await open("See the message.")
  await expectTexts(texts(page)).toEqual(["Found the cause."])
  expect((await ralph.call("take", { passive: true })).messages).toMatchObject([{ id: report.id, attempt: 1 }])
})

test("a post shows who was chosen and why, one click overrides it, and the digest shows what was learned", async () => {
  const { repo, human, tess, ira, sam } = await newTeam()
  const page = await openPage(repo, "/conversations/room/general")
  await composer(page).fill("Is the database healthy?")
  await composer(page).press("Enter")
  const post = message(page, "database healthy")
  await expectText(post.locator(".routing-summary")).toMatch(/Routed to ira: .*database/)

  await button(post, "Give it to sam").click()
  await expectText(post.locator(".routing-summary")).toContain("Routed to sam")
  expect([await inboxOf(ira), await inboxOf(sam)]).toMatchObject([[], [{ text: "Is the database healthy?" }]])

  await button(post, "Explain").click()
  await expectText(page.locator(".score", { hasText: "ira" })).toContain("profile")
  expect(await auditPage(page)).toEqual([])
  for (const name of ["tess", "sam"]) await page.getByRole("checkbox", { name }).check()
  await button(page, "Override").click()
  await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Is the database healthy?" }])

  for (const text of [
    "Is kafka up?",
    "Who owns the kafka topics?",
    "Does kafka drop events?",
    "Why is kafka slow?",
    "Restart kafka?",
  ]) {
    const { id, routing } = await human.send("general", text)
    if (routing.responders.join() !== "sam") await human.call("overrideRoute", { id, to: "sam" })
    await sam.reply(id, "I have looked.")
  }
  await page.getByRole("link", { name: "Digest" }).click()
  await expectText(page.locator(".topics", { hasText: "sam" })).toMatch(/kafka \d+%/)
  await button(page.locator(".suggestion", { hasText: "kafka" }), "Accept").click()
  await expectCount(page.locator(".suggestion", { hasText: "kafka" })).toBe(0)
})

test("a room is created, its members are changed, and a post in it is marked as new", async () => {
  const { repo, human, tess } = await newTeam()
  const page = await openPage(repo, "/conversations")
  await button(page, "Create a room").click()
  await page.getByLabel("Name").fill("Prüfung")
  await page.getByRole("checkbox", { name: "tess" }).check()
  await button(page, "Create").click()
  await button(page, "2 members").click()
  await page.getByRole("checkbox", { name: "ira" }).click()
  await expect
    .poll(async () => (await human.call("rooms", {})).rooms.at(-1))
    .toMatchObject({ name: "Prüfung", members: ["human", "tess", "ira"] })

  await visit(page, "/conversations/reports")
  await tess.send("Prüfung", "All green.", { kind: "inform" })
  await page.getByRole("link", { name: "Prüfung has new posts" }).click()
  await expectTexts(texts(page)).toEqual(["All green."])
})

test("a long room opens with one page, and older pages load with no gap, duplicate or scroll jump", async () => {
  const { repo, tess } = await newTeam()
  const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `Post ${from + index}`)
  const post = (from, to) =>
    Promise.all(numbered(from, to).map((text) => tess.send("general", text, { kind: "inform" })))
  await post(1, 130)
  const page = await openPage(repo, "/conversations/room/general")
  await expectTexts(texts(page)).toEqual(numbered(81, 130))

  await button(page, "Show older messages").scrollIntoViewIfNeeded()
  await button(page, "Latest").waitFor()
  const top = async () => Math.round((await message(page, "Post 82").boundingBox()).y)
  const before = await top()
  await button(page, "Show older messages").click()
  await expectTexts(texts(page)).toEqual(numbered(31, 130))
  await post(131, 190)
  await expectTexts(texts(page)).toEqual(numbered(31, 190))
  expect(Math.abs((await top()) - before)).toBeLessThan(3)

  await button(page, "Latest").click()
  await expectCount(button(page, "Latest")).toBe(0)
  await post(191, 191)
  await expectTexts(texts(page)).toEqual(numbered(142, 191))
})

test("only messages that have been on screen are marked as read, until the user marks them all", async () => {
  const { repo, human, tess } = await newTeam()
  await Promise.all(Array.from({ length: 40 }, (_, index) => tess.send("human", `Note ${index + 1}`)))
  const page = await openPage(repo, "/conversations/with/tess")
  const unread = async () => (await inboxOf(human)).map(({ text }) => text)
  await expect.poll(unread).not.toContain("Note 40")
  expect(await unread()).toContain("Note 20")
  await button(page, "Mark all as read").click()
  await expect.poll(unread).toEqual([])
})
