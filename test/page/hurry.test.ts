import { describe, expect, test } from "vitest"
import { auditPage, button, expectCount, expectText, openPage, pathOf } from "./support/browser.js"
import { answerTo, card, composer, expectOrder, inboxOf, message, pastCard, settled, stateOf } from "./support/cards.js"
import { aimAt, doubleTap, SIZES, slowNetwork, tap } from "./support/people.js"
import { newTeam } from "./support/team.js"

// An action belongs to the thing that the person saw.

const propose = (agent, text, options = {}) => agent.send("human", text, { kind: "proposal", ...options })

/** The page's own calls that would change something. */
function watchSends(page) {
  const sends = []
  page.on("request", (request) => request.url().endsWith("/call/send") && sends.push(request.postDataJSON()))
  return sends
}

/** Stops the page's clock, so that what happens "at once" does so however busy this machine is. */
async function stopClock(page) {
  await settled(page)
  await page.clock.install()
  // The clock runs until then, and can't be set back.
  await page.clock.pauseAt(Date.now() + 60_000)
}

/** Moves a stopped clock in small steps, until there is just one such element. */
async function stepUntilOne(locator) {
  const count = () =>
    locator
      .page()
      .clock.runFor(10)
      .then(() => locator.count())
  await expect.poll(count).toBe(1)
}

describe.each(SIZES)("on a %s", (_, size) => {
  test("a double tap on Approve, and more taps while the network is slow, approve one proposal", async () => {
    const { repo, ralph } = await newTeam()
    const [first, second] = [await propose(ralph, "Ship today."), await propose(ralph, "Drop the database.")]
    const page = await openPage(repo, "/", size)
    const { calls, release } = await slowNetwork(page, "send")
    const tapThere = await aimAt(button(card(page, "Ship today."), "Approve"))
    const place = await card(page, "Drop the").boundingBox()
    await doubleTap(button(card(page, "Ship today."), "Approve"))
    await expectText(card(page, "Ship today.")).toContain("Approving…")
    expect(await auditPage(page)).toEqual([])

    await expect.poll(() => calls.length).toBe(1)
    await tapThere()
    release()
    await expectText(pastCard(page, "Ship today.")).toContain("Approved.")
    await settled(page)
    await tapThere()
    expect(await card(page, "Drop the").boundingBox()).toEqual(place)
    expect(await auditPage(page)).toEqual([])
    await expectCount(button(page, "Undo")).toBe(0)
    expect([await stateOf(ralph, first), await stateOf(ralph, second), calls.length]).toEqual(["answered", "open", 1])
  })

  test("an urgent card that arrives moves nothing, and goes to the top when asked", async () => {
    const { repo, ralph, ira } = await newTeam()
    const plan = await propose(ralph, "Ship today.")
    const page = await openPage(repo, "/", size)
    const tapThere = await aimAt(button(page, "Approve"))
    const urgent = await propose(ira, "Drop the database.", { priority: "urgent" })
    await expectOrder(page).toEqual(["Proposal from ralph", "Proposal from ira"])
    await tapThere()
    expect((await answerTo(ralph, plan)).kind).toBe("approval")
    expect(await stateOf(ira, urgent)).toBe("open")

    await aimAt(button(card(page, "Drop the"), "Approve"))
    await propose(ralph, "Rename the cart.")
    await card(page, "Rename the cart.").waitFor()
    await ira.send("human", "The site is down.", { kind: "escalation" })
    await expectOrder(page).toEqual(["Proposal from ira", "Proposal from ralph", "Escalation from ira"])
    // A mouse that leaves the list frees it by itself.
    await (size.hasTouch ? tap(button(page, "Show 1 more urgent")) : page.getByRole("heading", { level: 1 }).hover())
    await expectOrder(page).toEqual(["Escalation from ira", "Proposal from ira", "Proposal from ralph"])
    await expectCount(page.locator(".past-card")).toBe(0)
  })

  test("a button that has just moved or appeared takes no tap", async () => {
    const { repo, ralph } = await newTeam()
    const [first] = [await propose(ralph, "Ship today."), await propose(ralph, "Drop the database.")]
    const page = await openPage(repo, "/", size)
    await stopClock(page)
    const { x, y } = await button(card(page, "Ship today."), "Approve").boundingBox()
    await ralph.call("withdraw", { id: first.id })
    await stepUntilOne(page.locator(".pending-card, .past-card"))
    expect(await button(page, "Approve").boundingBox()).toMatchObject({ x, y })
    const tapThere = () => (size.hasTouch ? page.touchscreen.tap(x + 9, y + 9) : page.mouse.click(x + 9, y + 9))
    await tapThere()
    await page.clock.runFor(100)
    await tapThere()
    expect(await button(page, "Undo").count()).toBe(0)

    await page.clock.runFor(1000)
    await tapThere()
    await expectCount(button(page, "Undo")).toBe(1)
  })

  test("an answer can be undone, is dropped if the question is withdrawn, and is sent if the user leaves", async () => {
    const { repo, ralph } = await newTeam()
    const [plan, other] = [await propose(ralph, "Ship today."), await propose(ralph, "Rename the cart.")]
    const page = await openPage(repo, "/", size)
    const sends = watchSends(page)
    await stopClock(page)
    const press = async (control) => {
      await page.clock.runFor(1000)
      await tap(control)
    }
    await press(button(card(page, "Ship today."), "Reject"))
    await tap(button(page, "Undo"))
    await page.clock.runFor(10_000)

    await press(button(card(page, "Rename the cart."), "Approve"))
    await ralph.call("withdraw", { id: other.id })
    await stepUntilOne(pastCard(page, "ralph has withdrawn this."))
    await page.clock.runFor(10_000)
    expect(sends).toEqual([])

    await press(button(card(page, "Ship today."), "Approve"))
    await page.goto("about:blank")
    expect((await answerTo(ralph, plan)).kind).toBe("approval")
  })

  test("stray taps on a message withdraw nothing, and a double tap confirms nothing", async () => {
    const { repo, human } = await newTeam()
    const { id } = await human.send("tess", "Keep the old prices.")
    const page = await openPage(repo, "/conversations/with/tess", size)
    await tap(message(page, "Keep the").locator(".markdown"))
    await doubleTap(button(page, "Withdraw"))
    await expectText(page.getByRole("dialog")).toContain("Keep the old prices.")
    expect(await auditPage(page)).toEqual([])
    await tap(button(page, "Go back"))
    expect((await human.call("show", { id })).withdrawn).toBeUndefined()

    await tap(message(page, "Keep the").locator(".markdown"))
    await tap(button(page, "Withdraw"))
    await doubleTap(button(page, "Withdraw it"))
    await expectText(message(page, "Keep the")).toContain("tess withdrawn")
  })

  test("a confirmation that opens under the finger takes no slow second tap", async () => {
    const { repo, human } = await newTeam()
    const { id } = await human.send("tess", "Keep the old prices.")
    const page = await openPage(repo, "/conversations/with/tess", size)
    await tap(message(page, "Keep the").locator(".markdown"))
    await tap(button(page, "Withdraw"))
    const { x, y } = await button(page, "Withdraw it").boundingBox()
    await tap(button(page, "Go back"))
    // Where a message stands is chance, so its button is put where the confirmation will be.
    await button(page, "Withdraw").evaluate((icon, place) => Object.assign(icon.style, place), {
      position: "fixed",
      left: `${x + 20}px`,
      top: `${y + 2}px`,
    })
    await tap(message(page, "Keep the").locator(".markdown"))
    await stopClock(page)
    const tapThere = await aimAt(button(page, "Withdraw"))
    const withdrawals = await slowNetwork(page, "withdraw")
    for (const gap of [0, 900]) {
      await page.clock.runFor(gap)
      await tapThere()
    }
    expect(await button(page, "Withdraw it").getAttribute("aria-disabled")).toBe("false")
    withdrawals.release()
    await page.clock.runFor(1000)
    await tapThere()
    await expect.poll(async () => (await human.call("show", { id })).withdrawn).toBe(true)
  })

  test("typing on while the card is withdrawn keeps the text, and answers no other card", async () => {
    const { repo, ralph, tess } = await newTeam()
    const asked = await tess.send("human", "Round down?", { kind: "question" })
    await propose(ralph, "Drop the database.")
    const page = await openPage(repo, "/", size)
    await tap(card(page, "Round down?").getByLabel("Reply"))
    await page.keyboard.type("Yes, ")
    await tess.call("withdraw", { id: asked.id })
    await expectText(pastCard(page, "Round down?")).toContain("tess has withdrawn this. What you wrote has not been")
    await page.keyboard.type("just ask jack")
    expect(await auditPage(page)).toEqual([])

    await page.reload()
    await expect.poll(() => pastCard(page, "Round down?").getByLabel("Reply").inputValue()).toBe("Yes, just ask jack")
    await tap(button(pastCard(page, "Round down?"), "Send"))
    await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Yes, just ask jack", replyTo: asked.id }])
    expect(await inboxOf(ralph)).toEqual([])
  })

  test("a reply in a thread answers the message that it began on", async () => {
    const { repo, tess, ira } = await newTeam()
    const first = await tess.send(["human", "ira"], "Which region?")
    const page = await openPage(repo, `/conversations/thread/${first.id}`, size)
    await tap(composer(page))
    await page.keyboard.type("Frank")
    await ira.reply(first.id, "And which size?", { to: "human" })
    await message(page, "which size").waitFor()
    await page.keyboard.type("furt")
    await page.reload()
    await expectText(page.locator(".reply-preview")).toContain("Replying to tess: Which region?")
    await tap(button(page, "Send"))
    await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Frankfurt", replyTo: first.id }])
  })
})

test("in a thread, a next line goes where the last one went, and answers no question that came meanwhile", async () => {
  const { repo, tess, sam } = await newTeam()
  const first = await tess.send(["human", "sam"], "Shall I run the tests?")
  const page = await openPage(repo, `/conversations/thread/${first.id}`)
  await composer(page).pressSequentially("Yes")
  const other = await sam.reply(first.id, "And drop the database?", { to: "human", kind: "question" })
  await message(page, "And drop").waitFor()
  await page.keyboard.press("Enter")
  await expect.poll(() => composer(page).inputValue()).toBe("")
  await page.keyboard.type("Go ahead\n")
  await expect.poll(() => inboxOf(tess)).toMatchObject([{ text: "Yes" }, { text: "Go ahead", replyTo: first.id }])
  expect(await stateOf(sam, other)).toBe("open")
})

test("words that are typed with no field in focus trigger no shortcut", async () => {
  const { repo, ralph } = await newTeam()
  await propose(ralph, "Drop the database.")
  const page = await openPage(repo)
  const sends = watchSends(page)
  await stopClock(page)
  for (const words of ["ja", "jack, go ahead", "a good idea", "x-ray it", "are you sure", "we agree, go to a branch"]) {
    await page.keyboard.type(words)
    await page.clock.runFor(10_000)
    expect([words, sends, pathOf(page)]).toEqual([words, [], "/"])
  }
  await page.keyboard.press("a")
  await page.clock.runFor(10_000)
  await expect.poll(() => sends).toMatchObject([{ kind: "approval" }])
})

test("when a field vanishes under the typist, no letter is a shortcut until they leave by Escape or a click", async () => {
  const { repo } = await newTeam()
  const page = await openPage(repo, "/conversations/with/tess")
  await composer(page).click()
  await composer(page).evaluate((field) => field.closest("form").toggleAttribute("inert"))
  await expect.poll(() => page.evaluate(() => document.activeElement.localName)).toBe("body")
  await page.keyboard.type("gt")
  expect(pathOf(page)).toBe("/conversations/with/tess")
  await page.keyboard.press("Escape")
  await page.keyboard.type("gt")
  expect(pathOf(page)).toBe("/team")
})

test("a conversation doesn't move on while the mouse is on one of its buttons", async () => {
  const { repo, tess } = await newTeam()
  await Promise.all(Array.from({ length: 20 }, (_, index) => tess.send("human", `Note ${index}`)))
  const asked = await tess.send("human", "Which?", { kind: "question", options: ["Red", "Blue"] })
  const page = await openPage(repo, "/conversations/with/tess")
  const tapThere = await aimAt(button(page, "Blue"))
  await tess.send("human", "And this?", { kind: "question", options: ["Red", "Blue"] })
  await message(page, "And this?").waitFor({ state: "attached" })
  await settled(page)
  await tapThere()
  expect((await answerTo(tess, asked)).choice).toBe("Blue")
})
