import { expect, test } from "vitest"
import { button, expectCount, expectText, openPage, PHONE } from "./support/browser.js"
import { answerTo, card, expectOrder, inboxOf } from "./support/cards.js"
import { newTeam, sendHookEvent, TEAM } from "./support/team.js"

test("pending items are sorted by urgency, answered in place, and counted in the title", async () => {
  const { repo, ralph, tess, ira, sam } = await newTeam()
  const page = await openPage(repo)
  const question = await tess.send("human", "Round down?", { kind: "question" })
  const [plan, rewrite] = [
    await ralph.send("human", "Ship today.", { kind: "proposal" }),
    await sam.send("human", "Rewrite the cart.", { kind: "proposal", priority: "urgent" }),
  ]
  const choice = await ira.send("human", "When?", { kind: "escalation", options: ["Tonight", "2"], recommend: 1 })
  await expectOrder(page).toEqual([
    "Escalation from ira",
    "Proposal from sam",
    "Question from tess",
    "Proposal from ralph",
  ])
  await expect.poll(() => page.title()).toBe("(4) Needs you · shop · earshot")

  await button(page, "Tonight Recommended").click()
  expect(await answerTo(ira, choice)).toMatchObject({ from: "human", choice: "Tonight", via: "page" })
  await button(card(page, "Ship today"), "Approve").click()
  const approval = await answerTo(ralph, plan)
  expect(approval).toMatchObject({ kind: "approval", via: "page" })
  await card(page, "Rewrite").getByLabel("Reply").fill("Not before the release.")
  await button(card(page, "Rewrite"), "Reject").click()
  expect(await answerTo(sam, rewrite)).toMatchObject({ kind: "rejection", text: "Not before the release." })
  await card(page, "Round down").getByLabel("Reply").fill("Yes, down.")
  await card(page, "Round down").getByLabel("Reply").press("Enter")
  expect(await answerTo(tess, question)).toMatchObject({ kind: "response", text: "Yes, down." })
  await expectText(page.getByRole("main")).toContain("Nothing needs you")
  await expect.poll(() => page.title()).toBe("Needs you · shop · earshot")

  // An agent that is forwarded the decision can verify that it came from the human.
  await ralph.send("ira", "Go ahead.", { ref: `message:${approval.id}` })
  expect(await ira.call("show", { id: approval.id })).toMatchObject({ from: "human", via: "page" })
})

test("an item that is answered anywhere leaves the list in every browser", async () => {
  const { repo, tess } = await newTeam()
  const [desktop, phone] = [await openPage(repo), await openPage(repo, "/", { viewport: PHONE, hasTouch: true })]
  const ask = (text) => tess.send("human", text, { kind: "proposal" })
  const [, second, third] = [await ask("First."), await ask("Second."), await ask("Third.")]
  await expectCount(desktop.locator(".pending-card")).toBe(3)

  await button(card(phone, "First."), "Approve").tap()
  await expectCount(desktop.locator(".pending-card")).toBe(2)
  await repo.json("reply", second.id, "Yes.")
  await tess.call("withdraw", { id: third.id })
  for (const page of [desktop, phone]) await expectText(page.getByRole("main")).toContain("Nothing needs you")
})

test("a blocked task is unblocked with a note to its owner, and a timed-out request is dismissed", async () => {
  const { repo, human, ralph, tess } = await newTeam()
  const page = await openPage(repo)
  const task = await human.call("addTask", { title: "Switch keys", owner: "ralph" })
  await ralph.call("claimTask", { id: task.id })
  await ralph.call("blockTask", { id: task.id, why: "The vault is shut." })
  const blocker = card(page, "The vault is shut.")
  await expectText(blocker).toContain(`A reply alone leaves ${task.id} blocked.`)
  await blocker.getByLabel("Reply").pressSequentially("I am on it.\n")
  await expectText(blocker).toContain("Your reply is sent.")
  await page.reload()
  await blocker.getByLabel("Reply").fill("It is open now.")
  await button(page, "Unblock").click()
  await expect.poll(() => human.call("task", { id: task.id })).toMatchObject({ state: "active" })
  expect(await inboxOf(ralph)).toContainEqual(expect.objectContaining({ text: "It is open now." }))

  await tess.send("ira", "Is staging up?", { kind: "request", deadline: "50ms" })
  await expectText(card(page, "timed out")).toContain("Is staging up?")
  await button(page, "Dismiss").click()
  await expect.poll(async () => (await human.call("status", {})).pending).toEqual([])
})

async function teamWithStoppedChain() {
  const { repo, human, tess, ira } = await newTeam(`${TEAM}limits: { chain: 2 }\n`)
  const page = await openPage(repo)
  let last = await tess.send("ira", "Round 0")
  for (const [round, agent] of [ira, tess].entries()) {
    await agent.call("take", { wait: true })
    last = await agent.reply(last.id, `Round ${round + 1}`)
  }
  const mode = async () => (await human.call("show", { id: last.id })).deliveries[0].mode
  expect(await mode()).toBe("quiet")
  return { page, human, tess, mode }
}

test("the reply Stop keeps a stopped chain stopped", async () => {
  const { page, tess, mode } = await teamWithStoppedChain()
  await page.getByLabel("Reply").pressSequentially("Stop\n")
  await expectText(page.locator(".past-card")).toContain("It stays stopped.")
  expect(await inboxOf(tess)).toContainEqual(expect.objectContaining({ kind: "rejection", text: "Stop" }))
  expect(await mode()).toBe("quiet")
})

test("a proposal that went to another human is settled here too", async () => {
  const { repo, ralph } = await newTeam()
  await repo.json("join", "dana", "--human")
  const plan = await ralph.send("dana", "Ship today.", { kind: "proposal" })
  const page = await openPage(repo)
  await button(page, "Approve").click()
  expect(await answerTo(ralph, plan)).toMatchObject({ from: "human", kind: "approval" })
  await expectCount(page.locator(".pending-card")).toBe(0)
})

test("one click resumes a stopped chain, and leaves paused agents paused", async () => {
  const { page, human, tess, mode } = await teamWithStoppedChain()
  await human.call("pause", { name: "tess" })

  await expectOrder(page).toEqual(["Stopped chain from earshot"])
  await button(page, "Let it go on").click()
  await expect.poll(mode).toBe("wake")
  await expectCount(page.locator(".pending-card")).toBe(0)
  expect((await tess.call("me", {})).paused).toBe(true)
})

test("an agent at a permission dialog is listed until the dialog closes", async () => {
  const team = await newTeam()
  const page = await openPage(team.repo)
  for (const event of ["start", "dialog"]) await sendHookEvent(team, "sam", event)
  await expectOrder(page).toEqual(["Permission dialog from sam"])
  await expectText(page.getByRole("region", { name: "The team" })).toContain("Waiting for you")
  await sendHookEvent(team, "sam", "dialogClosed")
  await expectOrder(page).toEqual([])
})

test("the keyboard alone answers the list, and reaches every view", async () => {
  const { repo, ralph, tess, ira } = await newTeam()
  const asked = [
    await ira.send("human", "When?", { kind: "escalation", options: ["Tonight", "Now"] }),
    await ralph.send("human", "Ship today.", { kind: "proposal" }),
    await tess.send("human", "Round down?", { kind: "question" }),
  ]
  const page = await openPage(repo)
  const focus = () => expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel))
  const moveTo = async (keys, label) => {
    // Slower than a word is typed.
    await page.keyboard.type(keys, { delay: 300 })
    await focus().toBe(label)
  }
  await moveTo("jjk", "Escalation from ira")
  await page.keyboard.press("2")
  expect((await answerTo(ira, asked[0])).choice).toBe("Now")
  await moveTo("j", "Proposal from ralph")
  await page.keyboard.type("aux")
  expect((await answerTo(ralph, asked[1])).kind).toBe("rejection")
  await moveTo("j", "Question from tess")
  await page.keyboard.type("rgo ahead\n")
  await page.keyboard.press("Escape")
  expect((await answerTo(tess, asked[2])).text).toBe("go ahead")
  await expectCount(page.locator(".pending-card")).toBe(0)

  for (const [key, title] of Object.entries({
    t: "Team",
    c: "Everything",
    b: "Tasks",
    a: "Activity",
    n: "Needs you",
  })) {
    await page.keyboard.type(`g${key}`)
    await expectText(page.getByRole("heading", { level: 1 })).toBe(title)
  }
  await page.goBack()
  await expectText(page.getByRole("heading", { level: 1 })).toBe("Activity")
  await page.keyboard.press("?")
  await expectText(page.getByRole("dialog")).toContain("Keyboard shortcuts")
  await page.keyboard.press("Escape")
  await expectCount(page.locator("dialog")).toBe(0)
  await page.keyboard.press("/")
  await focus().toBe("Search")
})
