import { join } from "node:path"
import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { auditPage, button, DESKTOP, openPage, PHONE, visit } from "./support/browser.js"
import { busyTeam } from "./support/busy-team.js"

// If SCREENSHOTS names a folder, these tests also save a screenshot there of each view in each variant.
const { SCREENSHOTS } = process.env

/** Each path, and a selector that matches only once the view has loaded its data. */
const VIEWS = {
  "/": ".pending-card",
  "/team": ".agent-card",
  "/team/needs": "canvas",
  "/team/relationships": ".graph path",
  "/team/standup": ".standup-section",
  "/team/member/ira": "dialog canvas",
  "/conversations": ".conversation-nav .avatar",
  "/conversations/with/tess": ".message",
  "/conversations/room/general": ".routing-summary",
  "/conversations/digest": ".topics",
  "/conversations/reports": ".message",
  "/conversations/search?q=checkout": ".message",
  "/tasks": ".task-card",
  "/tasks/t2": "dialog .details-list",
  "/tasks/t2/edit": "dialog .after-field",
  "/tasks/order": ".order-row",
  "/tasks/new": "dialog details",
  "/tasks/files": ".reservation",
  "/activity": ".event",
  "/activity/wakes": ".wakes",
}

const VARIANTS = {
  light: { viewport: DESKTOP, colorScheme: "light" },
  dark: { viewport: DESKTOP, colorScheme: "dark" },
  phone: { viewport: PHONE, colorScheme: "light" },
}

async function checkView(page, team, path, ready, variants) {
  await visit(page, path)
  await page.locator(ready).first().waitFor({ state: "attached" })
  await checkVariants(page, `${team}${path.replace(/\W+/g, "-")}`, variants)
}

async function checkVariants(page, view, variants) {
  for (const [variant, { viewport, colorScheme }] of Object.entries(VARIANTS)) {
    if (!variants.includes(variant) && !SCREENSHOTS) continue
    await page.setViewportSize(viewport)
    await page.emulateMedia({ colorScheme })
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
    const name = `${view}.${variant}`
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) })
    if (variants.includes(variant)) expect.soft(await auditPage(page), name).toEqual([])
  }
}

test("with a small team, every view has an address, passes axe and fits, in both themes and on a phone", async () => {
  const page = await openPage((await busyTeam(4)).repo)
  for (const [path, ready] of Object.entries(VIEWS)) await checkView(page, "small", path, ready, Object.keys(VARIANTS))
})

test("every dialog, toast and banner passes axe and fits, in both themes and on a phone", async () => {
  const { repo, human, ralph } = await busyTeam(4)
  const page = await openPage(repo, "/conversations/all")
  const overlays = {
    explanation: [() => button(page, "Explain").last().click(), ".score"],
    report: [() => button(page, /^checkout-is-slow/).click(), "dialog table"],
    commit: [() => button(page, /^[0-9a-f]{8}$/).click(), "dialog .diff-lines"],
    room: [() => button(page, "Create a room").click(), ".checklist"],
    settings: [() => button(page, "Settings").click(), ".setting"],
    shortcuts: [() => button(page, "Keyboard shortcuts").click(), ".shortcuts"],
    toasts: [
      async () => {
        await human.call("rest", { name: "ira", end: true })
        await ralph.call("say", { text: "It is out.", display: "See the [notes](https://example.org/notes)." })
      },
      ".toast .message-display",
    ],
    offline: [() => page.context().setOffline(true), ".banner"],
  }
  for (const [name, [open, ready]] of Object.entries(overlays)) {
    await page.setViewportSize(DESKTOP)
    await open()
    await page.locator(ready).first().waitFor()
    await checkVariants(page, `over-${name}`, Object.keys(VARIANTS))
    await page.keyboard.press("Escape")
  }
})

test("the audit reports a missing name, low contrast and overflow", async () => {
  const page = await openPage(newRepository())
  await page.evaluate(() => {
    const faint = Object.assign(document.createElement("p"), { textContent: "Faint and wide" })
    Object.assign(faint.style, { color: "#eee", width: "3000px" })
    document.querySelector("main").prepend(faint, document.createElement("button"))
  })
  expect((await auditPage(page)).map((problem) => problem.split(":")[0])).toEqual([
    "button-name",
    "color-contrast",
    "too wide",
  ])
})

test("with 50 agents, every view passes axe and fits on a phone", async () => {
  const page = await openPage((await busyTeam(50)).repo)
  for (const [path, ready] of Object.entries(VIEWS)) await checkView(page, "large", path, ready, ["phone"])
})

test("an empty view says what to do next", async () => {
  const repo = newRepository(null)
  const page = await openPage(repo)
  const expectAdvice = async (path, advice) => {
    await checkView(page, "empty", path, `.empty-state:has-text("${advice}")`, ["light"])
  }
  await expectAdvice("/", "earshot connect")
  await expectAdvice("/team", "earshot join NAME")
  await repo.json("join", "tess")
  await expectAdvice("/?alone", "add a task")
  await expectAdvice("/team/relationships", "Give one a task")
  await expectAdvice("/conversations/all", "Write below")
  await expectAdvice("/conversations/reports", "--kind ingest")
  await expectAdvice("/conversations/search?q=zebra", "Try fewer")
  await expectAdvice("/conversations/room/general", "the router picks")
  await expectAdvice("/conversations/digest", "Ask in #general")
  await expectAdvice("/tasks", "Add the first")
  await expectAdvice("/tasks/order", "what it comes after")
  await expectAdvice("/tasks/files", "earshot reserve")
  await expectAdvice("/activity?type=chain.", "Clear the filters")
  await expectAdvice("/activity/wakes", "Write to an agent")
})
