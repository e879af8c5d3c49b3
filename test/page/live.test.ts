import { expect, test } from "vitest"
import { auditPage, button, expectCount, expectText, expectTexts, newContext, openPage } from "./support/browser.js"
import { newTeam } from "./support/team.js"

const toasts = (page) => page.locator(".toast .message-body > .markdown")
const texts = (page) => page.locator(".message .markdown")
const banner = (page) => page.locator(".banner")

/** Headless Chromium has no speech or notifications, so this replaces both with fakes that record their calls. */
async function contextRecordingAlerts() {
  const { context } = await newContext()
  const alerts: string[] = []
  await context.exposeFunction("record", (alert) => alerts.push(alert))
  await context.addInitScript(() => {
    speechSynthesis.speak = ({ text }) => window.record(`spoken: ${text}`)
    document.hasFocus = () => false
    window.Notification = class {
      static requestPermission = async () => "granted"
      constructor(title, { body }) {
        window.record(`shown: ${title}: ${body}`)
      }
    }
  })
  return { context, alerts }
}

test("say and status lines become toasts, and once speech and notifications are on, only one of two tabs alerts", async () => {
  const { repo, human, ralph, tess } = await newTeam()
  const { context, alerts } = await contextRecordingAlerts()
  await ralph.call("say", { text: "Said before." })
  const page = await openPage(repo, "/", { context })
  await expectText(page.getByRole("region", { name: "Lately" })).toContain("Said before.")

  const receipt = await ralph.call("say", {
    text: "It is out.",
    display: "See **the** [notes](https://example.org/notes).",
  })
  expect(receipt.listening).toEqual(["human"])
  await human.call("rest", { name: "ira" })
  await expectTexts(toasts(page)).toEqual(["It is out.", expect.stringContaining("sam")])
  expect(await page.locator(".toast").getByRole("link", { name: "notes" }).getAttribute("href")).toBe(
    "https://example.org/notes",
  )
  expect(await auditPage(page)).toEqual([])
  await page.keyboard.press("Escape")
  await expectText(toasts(page)).not.toContain("It is out.")
  expect(alerts).toEqual([])

  const second = await openPage(repo, "/team", { context })
  await button(page, "Settings").click()
  for (const name of [/^Speech/, /^Notifications/]) await page.getByRole("checkbox", { name }).click()
  await page.getByLabel("Theme").selectOption("Dark")
  await expect.poll(() => second.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark")
  expect(await auditPage(page)).toEqual([])
  await ralph.call("say", { text: "The **fix** is in." })
  await tess.send("human", "Round down?", { kind: "question" })
  await expect.poll(() => second.title()).toContain("(1)")
  await expectText(toasts(second)).toContain("The fix is in.")
  await expect
    .poll(() => alerts)
    .toEqual([
      "spoken: Speech is on.",
      "spoken: ralph: The fix is in.",
      "shown: ralph: The **fix** is in.",
      "shown: tess needs you: Round down?",
    ])

  await page.close()
  await ralph.call("say", { text: "Still here." })
  await expect.poll(() => alerts.slice(4)).toEqual(["spoken: ralph: Still here.", "shown: ralph: Still here."])
})

test("when the leader tab closes before it has alerted for a message, the next leader alerts for it", async () => {
  const { repo, ralph } = await newTeam()
  const { context, alerts } = await contextRecordingAlerts()
  const leader = await openPage(repo, "/", { context })
  await button(leader, "Settings").click()
  await leader.getByRole("checkbox", { name: /^Speech/ }).click()
  const follower = await openPage(repo, "/team", { context })
  await ralph.call("say", { text: "One." })
  await expectTexts(toasts(follower)).toEqual(["One."])

  await leader.route("**/page/call/news", (route) => route.abort())
  await leader.evaluate(() => dispatchEvent(new Event("online")))
  await expectText(banner(leader)).toContain("Offline")
  await ralph.call("say", { text: "Two." })
  await expectTexts(toasts(follower)).toEqual(["One.", "Two."])
  await leader.close()
  await expect.poll(() => alerts).toEqual(["spoken: Speech is on.", "spoken: ralph: One.", "spoken: ralph: Two."])
})

test("after the hub is killed or the network drops, the page shows that it is offline and then catches up exactly", async () => {
  const { repo, tess } = await newTeam()
  const page = await openPage(repo, "/conversations/with/tess")
  await tess.call("say", { text: "One." })
  await expectTexts(toasts(page)).toEqual(["One."])

  await repo.killHub()
  await expectText(banner(page)).toContain("Offline")
  expect(await page.title()).toContain("Offline")
  expect(await auditPage(page)).toEqual([])
  await repo.json("say", "Two.", "--as", "tess")
  await expectTexts(texts(page)).toEqual(["One.", "Two."])
  await expectCount(banner(page)).toBe(0)

  await page.context().setOffline(true)
  await expectText(banner(page)).toContain("Offline")
  await tess.call("say", { text: "Three." })
  const question = await tess.send("human", "Four?", { kind: "question" })
  await Promise.all(Array.from({ length: 1200 }, () => tess.send("ira", "Meanwhile.", { kind: "heads_up" })))
  await page.context().setOffline(false)
  await expectTexts(texts(page)).toEqual(["One.", "Two.", "Three.", "Four?"])
  await expectTexts(toasts(page)).toEqual(["One.", "Two.", "Three."])
  await expect.poll(() => page.title()).toMatch(/^\(1\) Conversations/)
  await repo.json("reply", question.id, "Five.")
  await expectText(texts(page).last()).toBe("Five.")
})

test("a message whose receipt is lost stays in the composer, and sending it again creates no duplicate", async () => {
  const { repo, tess } = await newTeam()
  const page = await openPage(repo, "/conversations/with/tess")
  await page.route("**/page/call/send", (route) => route.fetch().then(() => route.abort()), { times: 1 })
  const composer = page.getByRole("textbox", { name: "Message" })
  await composer.fill("Deploy.")
  await composer.press("Enter")
  await expectText(page.getByRole("alert")).toContain("can't be reached")
  expect((await tess.call("inbox", {})).messages).toHaveLength(1)
  await composer.press("Enter")
  await expect.poll(() => composer.inputValue()).toBe("")
  expect((await tess.call("inbox", {})).messages).toMatchObject([{ text: "Deploy." }])
})

test("eight tabs all stay live, though a browser has six connections, and only one of them long-polls", async () => {
  const { repo, tess } = await newTeam()
  const first = await openPage(repo, "/tasks")
  const tabs = [first]
  const waiting = new Set()
  first.context().on("request", (request) => request.postData()?.includes('"wait"') && waiting.add(request.frame()))
  while (tabs.length < 8) {
    tabs.push(await first.context().newPage())
    await tabs.at(-1).goto(first.url())
  }
  await tess.call("addTask", { title: "Seen everywhere" })
  for (const tab of tabs) await expectText(tab.getByRole("main")).toContain("Seen everywhere")
  await expect.poll(() => waiting.size).toBe(1)
})
