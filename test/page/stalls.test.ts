import { join } from "node:path"
import { expect, test } from "vitest"
import { listening } from "../support/hosted.js"
import { auditPage, DESKTOP, expectText, newContext, openPage, PHONE, pathOf, visit } from "./support/browser.js"
import { newTeam, sendHookEvent, TEAM } from "./support/team.js"

const { SCREENSHOTS } = process.env
/** What shows on each view that its stalls are drawn. */
const SIGNS = {
  "/": "[data-kind=stall]",
  "/team": "[data-state=stalled]",
  "/team/member/ira": ".stall-panel",
  "/team/standup": ".standup-stalls",
}

/** tess and ira were refused over billing, and ralph waits at a dialog. */
async function stalledTeam(settings = "") {
  const team = await newTeam(TEAM + settings)
  await team.human.call("trust", {})
  for (const name of ["tess", "ira", "ralph"]) {
    for (const event of ["start", "prompt"]) await sendHookEvent(team, name, event)
    const { id } = await team.human.call("addTask", { title: `Work for ${name}`, owner: name })
    await team[name].call("claimTask", { id })
  }
  const failure = { error: "billing_error", errorKind: "account", errorText: "Your <b>credit</b> balance is too low" }
  await Promise.all(["tess", "ira"].map((name) => sendHookEvent(team, name, "halt", failure)))
  await sendHookEvent(team, "ralph", "dialog", { dialog: { kind: "permission", tool: "Bash", text: "rm -rf dist" } })
  await team.sam.call("send", { to: "human", kind: "request", text: "Ship it?" })
  return team
}

test("stalls come first, with cause and remedy, and pass axe in both themes and on a phone", async () => {
  const page = await openPage((await stalledTeam()).repo)
  const first = page.locator(".pending-card").first()
  await expectText(first).toMatch(/API errors have stopped tess and ira.*<b>credit<\/b>.*Try both again/)
  await visit(page, "/team?state=stalled")
  const card = page.getByRole("article", { name: "tess" })
  await expectText(card).toMatch(/API error.*sign-in or billing/)
  await expectText(card).not.toMatch(/inspired|100%/)

  for (const path of Object.keys(SIGNS)) {
    await visit(page, path)
    await page.locator(SIGNS[path]).last().waitFor()
    for (const [size, viewport, colorScheme] of [
      ["desktop", DESKTOP, "light"],
      ["desktop", DESKTOP, "dark"],
      ["phone", PHONE, "light"],
    ]) {
      await page.setViewportSize(viewport)
      await page.emulateMedia({ colorScheme })
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
      const name = `stalls${path.replace(/\W+/g, "-")}.${size}.${colorScheme}`
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) })
      expect.soft(await auditPage(page), name).toEqual([])
    }
  }
})

test("a webhook's links open their card, task or message, also after signing in", async () => {
  const { url, requests } = await listening(() => ({}))
  const { repo, human, sam } = await stalledTeam(`webhooks: [{ url: "${url}", events: [needs_you, task_done, say] }]`)
  await sam.call("finishTask", { id: (await sam.call("addTask", { title: "Cart" })).id, result: "It adds up" })
  await sam.call("say", { text: "The cart is out." })
  const dataOf = (wanted) => requests.find(({ body }) => (body.data.kind ?? body.type) === wanted)?.body.data
  await expect.poll(() => ["stall", "request", "task_done", "say"].every(dataOf)).toBe(true)

  const { context } = await newContext({ viewport: PHONE })
  const signedOut = await context.newPage()
  await signedOut.goto(dataOf("request").url)
  await signedOut.getByText("Sign in to earshot").waitFor()
  const page = await openPage(repo, "/", { context })
  await expectText(page.locator(".pending-card:focus")).toContain("Ship it?")

  await page.goto(dataOf("stall").url)
  await expectText(page.locator(".pending-card:focus")).toContain("API errors")
  await page.goto(dataOf("task_done").url)
  await expectText(page.getByRole("dialog")).toContain("It adds up")
  await page.goto(dataOf("say").url)
  await expectText(page.locator(".message")).toContain("The cart is out.")

  await human.call("send", { replyTo: dataOf("request").id, text: "Yes" })
  await page.goto(dataOf("request").url)
  await page.getByRole("link", { name: "Open its thread" }).click()
  expect(pathOf(page)).toBe(`/conversations/thread/${dataOf("request").id}`)
})
