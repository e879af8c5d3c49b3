import { expect, test } from "vitest"
import { connectAs } from "../support/sdk.js"
import { auditPage, button, expectCount, expectText, openPage, pathOf } from "./support/browser.js"
import { doubleTap, loseNextAnswer, SIZES, slowNetwork, tap } from "./support/people.js"
import { newTeam, sendHookEvent, TEAM } from "./support/team.js"

const LAST_WORDS = "Shall I change __init__.py, or src/**/*.ts?\n\n  1. the first\n  2. <b>both</b>"
const BILLING = { error: "billing_error", errorKind: "account", errorText: "Your credit balance is too low" }

/** Opens a window for the agent, in a turn that mail began, with a task that it has claimed. */
async function setToWork(team, name: string, from = team.human) {
  const windows = [{ process: null, name, isHeadless: false, env: {} }]
  const hook = (event: string, rest = {}) => sendHookEvent(team, name, event, { windows, ...rest })
  await hook("start")
  const { id } = await from.call("addTask", { title: `Work for ${name}`, owner: name })
  await team[name].call("ack", { ids: (await hook("prompt", { isWake: true })).ids })
  await team[name].call("claimTask", { id })
  return {
    hook,
    /** The first stop gets a reminder. */
    async stop(lastText: string) {
      for (const _ of [1, 2]) await hook("stop", { lastText })
    },
  }
}

test.for(SIZES)("on a %s, the headline tells what no card does, and never moves the cards", async ([, options]) => {
  const team = await newTeam()
  const { repo, human, ralph, tess } = team
  await ralph.send("human", "Ship it?", { kind: "request" })
  const sam = await setToWork(team, "sam", ralph)
  await tess.call("claimTask", { id: (await tess.call("addTask", { title: "Test the cart" })).id })
  const page = await openPage(repo, "/", options)
  const status = page.getByRole("region", { name: "Is work moving?" })
  await expectText(status).toBe("Work is moving: 2 agents are working on 2 tasks")
  const question = page.locator(".pending-card")
  const place = await question.boundingBox()

  await human.call("pause", { name: "tess" })
  await expectText(status).toMatch(/^tess is paused, and 1 task waits.*sam is working on 1 task/)
  await sam.stop(LAST_WORDS)
  await expectText(status).toMatch(/^sam has stopped, and 1 task waits.*tess is paused/)
  expect([await question.boundingBox(), await auditPage(page)]).toEqual([place, []])

  await tap(button(status, "Details"))
  await expectText(page.getByRole("dialog")).toMatch(/sam has stopped.*tess is paused.*to resume it/)
  expect(await auditPage(page)).toEqual([])
  await tap(page.getByRole("dialog").getByRole("link", { name: "sam" }))
  await expectText(page.getByRole("dialog", { name: "sam" })).toMatch(/ralph was told.*__init__\.py.*Reassign/s)
})

test("while the hub is away, the headline doesn't claim that work is moving", async () => {
  const { repo, tess } = await newTeam()
  await tess.call("claimTask", { id: (await tess.call("addTask", { title: "Test the cart" })).id })
  const page = await openPage(repo)
  const headline = page.locator(".work-status h2")
  await expectText(headline).toContain("Work is moving")
  await page.route("**/page/call/*", (route) => route.abort())
  await tess.call("say", { text: "Still here" })
  await expectText(headline).toBe("It isn't known whether work is moving")
})

test.for(SIZES)(
  "on a %s, a reply to a stall outlives its recovery, a reload and a lost answer",
  async ([, options]) => {
    const team = await newTeam()
    const sam = await setToWork(team, "sam")
    await sam.stop(LAST_WORDS)
    const page = await openPage(team.repo, "/", options)
    const card = page.locator("[data-kind=stall]")
    await expectText(card.locator("blockquote")).toContain(LAST_WORDS)
    await expectCount(button(card, "Restart")).toBe(0)
    expect(await auditPage(page)).toEqual([])

    await tap(card.getByRole("link", { name: "Reply" }))
    const field = page.getByRole("textbox", { name: "Message to sam" })
    await field.and(page.locator(":focus")).waitFor()
    await page.keyboard.type("Change ")
    await sam.hook("prompt")
    await expectText(page.getByRole("dialog").locator(".state")).toBe("Working")
    await page.keyboard.type("a, x and r")

    await loseNextAnswer(page, "send")
    await tap(button(page, "Send"))
    await page.getByRole("dialog").getByRole("alert").waitFor()
    await page.reload()
    expect(await field.inputValue()).toBe("Change a, x and r")
    const network = await slowNetwork(page, "send")
    await doubleTap(button(page, "Send"))
    await field.press("End")
    await field.pressSequentially(" And more")
    network.release()
    await page.getByRole("link", { name: "Sent" }).waitFor()
    expect(await field.inputValue()).toBe("And more")
    const { messages } = await team.sam.call("inbox", {})
    expect(messages.filter(({ text }) => text.startsWith("Change"))).toMatchObject([{ text: "Change a, x and r" }])
    await tap(button(page, "Close"))
    expect(pathOf(page)).toBe("/")
  },
)

test.for(SIZES)("on a %s, a stalled agent's task is given to another", async ([, options]) => {
  const team = await newTeam()
  await (await setToWork(team, "sam")).stop("I give up.")
  const page = await openPage(team.repo, "/", options)
  await tap(button(page.locator("[data-kind=stall]"), "Reassign"))
  await page.getByRole("dialog").getByRole("combobox").selectOption("tess")
  await doubleTap(button(page.getByRole("dialog"), "Give it to tess"))
  await expect.poll(() => team.human.call("task", { id: "t1" })).toMatchObject({ owner: "tess" })
  await expectText(page.locator(".work-status")).not.toContain("sam")
})

test.for(SIZES)("on a %s, an outage of 40 agents is a short card that can try them all again", async ([, options]) => {
  const names = Array.from({ length: 40 }, (_, index) => `w${index + 1}`)
  const team = await newTeam(TEAM + names.map((name) => `  ${name}: {}\n`).join(""))
  const hookAll = (event: string, rest = {}) => Promise.all(names.map((name) => sendHookEvent(team, name, event, rest)))
  for (const event of ["start", "prompt"]) await hookAll(event)
  for (const name of names) {
    const agent = await connectAs(team.repo, name)
    await agent.call("claimTask", { id: (await agent.call("addTask", { title: `Work for ${name}` })).id })
  }
  await team.human.call("pause", { name: "ira" })
  await hookAll("halt", BILLING)
  const page = await openPage(team.repo, "/", options)
  await expectText(page.locator(".work-status h2")).toBe("40 agents have API errors, and 40 tasks wait")

  const card = page.locator("[data-kind=stall]")
  await expectCount(card.locator("details")).toBe(4)
  await tap(button(card, "Show all 40"))
  await tap(card.locator("summary", { hasText: "w40" }))
  await expectText(card.locator("details[open]")).toMatch(/w40 has a sign-in.*credit balance.*Try again.*Work for w40/)
  expect(await auditPage(page)).toEqual([])

  const network = await slowNetwork(page, "resume")
  await doubleTap(button(card, "Try all 40 again"))
  network.release()
  await expect.poll(() => network.calls.map(({ name }) => name)).toEqual(names)
  expect(await team.ira.call("me", {})).toMatchObject({ paused: true })
})

test("tasks that no agent is running to take are listed, and can be given to somebody", async () => {
  const { repo, human } = await newTeam(`${TEAM}timing: { nudge: 1s, offline: 1s }\n`)
  for (let count = 1; count <= 5; count++) await human.call("addTask", { title: `Chore ${count}` })
  const page = await openPage(repo)
  const card = page.locator("[data-kind=stall]")
  await expectText(card).toMatch(/No agent is running to take t1.*Chore 3.*2 more tasks.*earshot up/)
  await expectText(page.locator(".work-status")).toMatch(/No agent is running.*5 tasks are yet to start/)
  await expectCount(button(card, "Reassign")).toBe(3)
  expect(await auditPage(page)).toEqual([])
})
