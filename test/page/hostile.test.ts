import { expect, test } from "vitest"
import { auditPage, button, expectCount, expectText, newContext, openPage, PHONE, visit } from "./support/browser.js"
import { newTeam, TEAM } from "./support/team.js"

const HTML = `<img src=x onerror=alert(1)><script>alert(2)</script>"'`
/** For single-line fields. */
const SHORT = `${HTML}\u202eevil${"W".repeat(30)}`
const LINKS = [
  "[a](javascript:alert(3))",
  "[b](JaVaScRiPt&colon;alert(4))",
  "[c](data:text/html,x)",
  "[d](/page/sign-out)",
  "[e](//pages.example/)",
  "<file:///etc/hosts>",
  "![pixel](https://pages.example/pixel.png)",
  "![own](/page/files/icon.svg)",
  "[web](https://example.org/)",
  "[mail](mailto:a@example.org)",
]
const LONG = [
  SHORT,
  ...LINKS,
  "&#x202e;evil ![&#x202e;](x)",
  "<style>*{display:none}</style><iframe src=/></iframe><form><input name=x></form>",
  `\u0000\u001b[2J\ud800 Z${"\u0301".repeat(200)} ${"W".repeat(400)}`,
  "# Heading\n\n- [x] done\n\nNote[^1]\n\n[^1]: foot",
  `|${" wide |".repeat(30)}\n|${" - |".repeat(30)}`,
].join("\n\n")
const LONG_NAME = "W".repeat(64)

async function hostileTeam() {
  const entry = JSON.stringify({ role: SHORT, profile: SHORT })
  const team = await newTeam(
    `${TEAM.replace("shop", JSON.stringify(SHORT))}  ${LONG_NAME}: ${entry}\n  constructor: {}\n`,
  )
  const { repo, human, ralph, tess, ira } = team
  const file = `${SHORT.replaceAll("/", "")}.md`
  repo.write(file, LONG.toWellFormed().replace("\0", ""))
  repo.git("add", ".")
  repo.git("commit", "--quiet", "--message", SHORT)
  await human.call("createRoom", { name: "M".repeat(64) })
  await tess.call("report", { activity: SHORT })
  const fields = { subject: SHORT, data: { [HTML]: LONG }, tags: [SHORT] }
  await tess.send("human", LONG, { ...fields, kind: "escalation", options: [SHORT, LINKS[0]], ref: `file:${file}` })
  await tess.send(LONG_NAME, LONG, { ...fields, ref: "commit:HEAD" })
  await tess.send("ralph", LONG, { kind: "ingest", ref: `url:https://example.org/${SHORT}` })
  await tess.reply((await human.send("general", `tess, ${LONG}?`)).id, LONG)
  const post = await human.send("general", `Which tests cover ${SHORT}?`)
  await tess.call("claimRoute", { id: post.id, scope: SHORT })
  await ralph.call("say", { text: SHORT, display: LONG })
  const task = () =>
    human.call("addTask", { title: SHORT, text: LONG, owner: "ralph", intent: "<b>x</b>", complexity: "high" })
  const [blocked, done] = [await task(), await task()]
  await human.call("addTask", { title: SHORT, after: blocked.id, owner: LONG_NAME })
  await ralph.call("progressTask", { id: blocked.id, text: LONG })
  await ralph.call("reserve", { patterns: [`<b>${"W".repeat(200)}`] })
  await ralph.call("blockTask", { id: blocked.id, why: LONG })
  await ralph.call("finishTask", { id: done.id, result: LONG, data: { [HTML]: LONG } })
  await ira.send(LONG_NAME, "Thanks.", { kind: "gratitude" })
  return team
}

/** Lists any element, image or link that hostile text has injected into the page. */
function injectedElements(page) {
  return page.evaluate(() =>
    [
      ...document.body.querySelectorAll("script, style, iframe, b, [onerror], [name=x]"),
      ...document.querySelectorAll('img:not([src="/page/files/icon.svg"]), .markdown img'),
      ...[...document.querySelectorAll(".markdown a")].filter(
        (link) => !/^(https?:\/\/|mailto:)/.test(link.getAttribute("href")),
      ),
      ...(document.documentElement.textContent.includes("\u202e") ? [{ outerHTML: "a mark that reorders text" }] : []),
    ].map(({ outerHTML }) => outerHTML),
  )
}

test("hostile text in every field stays text, in every view, and breaks no layout", async () => {
  const { repo, ralph } = await hostileTeam()
  const page = await openPage(repo, "/", { viewport: PHONE })
  const expectHarmless = async (where, shown = HTML) => {
    await expectText(page.locator("main, dialog, .toast").last()).toContain(shown)
    expect.soft([...(await injectedElements(page)), ...(await auditPage(page))], where).toEqual([])
  }

  const views = {
    "/": HTML,
    "/team": HTML,
    [`/team/member/${LONG_NAME}`]: HTML,
    "/team/standup": HTML,
    "/team/relationships": LONG_NAME,
    "/team/needs": LONG_NAME,
    "/conversations/digest": "alert",
    "/conversations/reports": HTML,
    "/conversations/room/general": HTML,
    [`/conversations/of/${LONG_NAME}`]: HTML,
    [`/conversations/search?q=${encodeURIComponent(HTML)}`]: HTML,
    [`/conversations/with/${encodeURIComponent(HTML)}`]: HTML,
    "/tasks": HTML,
    "/tasks/t1": HTML,
    "/tasks/t2": HTML,
    "/tasks/order": HTML,
    "/tasks/t1/edit": HTML,
    "/tasks/files": "<b>W",
    "/activity": LONG_NAME,
    "/activity/wakes": LONG_NAME,
  }
  for (const [path, shown] of Object.entries(views)) {
    await visit(page, path)
    await expectHarmless(path, shown)
  }

  await visit(page, "/conversations/room/general")
  await button(page, "Explain").last().click()
  await expectHarmless("an explanation")

  await visit(page, "/conversations/all")
  await page.locator(".data-disclosure summary").first().click()
  for (const chip of [0, 1]) {
    await page.locator(".message-body button.chip").nth(chip).click()
    await page.locator("dialog :is(.markdown, .commit-message)").first().waitFor()
    await expectHarmless(`ref ${chip}`)
    await page.keyboard.press("Escape")
  }
  await ralph.call("say", { text: SHORT, display: LONG })
  await page.locator(".toast").waitFor()
  await expectHarmless("a toast")
  const links = await page
    .locator(".toast .markdown a")
    .evaluateAll((fields) => fields.map(({ href, rel }) => `${href} ${rel}`))
  expect(links).toEqual(
    ["https://pages.example/pixel.png", "https://example.org/", "mailto:a@example.org"].map(
      (href) => `${href} noopener noreferrer`,
    ),
  )
})

test("the content security policy blocks markup that is injected into the page", async () => {
  const { context, violations } = await newContext()
  const page = await openPage((await newTeam()).repo, "/", { context })
  await page.evaluate(() => {
    document.body.insertAdjacentHTML(
      "beforeend",
      '<img src="http://127.0.0.1:1/" onerror="window.ran = true"><style>*{display:none}</style>',
    )
  })
  for (const directive of ["img-src", "script-src", "style-src"])
    await expect.poll(() => violations.join()).toContain(directive)
  expect(await page.evaluate(() => [window.ran, getComputedStyle(document.body).display])).toEqual([undefined, "block"])
  violations.length = 0
})

test("text that is slow to parse is shown unparsed, and huge text is truncated until it is expanded", async () => {
  const { repo, tess } = await newTeam()
  for (const text of [">".repeat(5000), "- ".repeat(2900), "*a **a ".repeat(850), "[".repeat(5000)])
    await tess.send("human", `${text}end`)
  await tess.send("human", `${"A line.\n".repeat(20_000)}The last line.`)
  const page = await openPage(repo, "/conversations/with/tess")
  await expectCount(page.locator(".message .markdown > p")).toBe(5)
  await expectText(page.locator(".message").last()).not.toContain("The last line.")
  await button(page, "Show all of it").click()
  await expectText(page.locator(".message").last()).toContain("The last line.")
})

test("text that the user types is sent unchanged, and is never rendered as markup", async () => {
  const { repo, human, tess } = await newTeam()
  const asked = await tess.send("human", "Which?", { kind: "question" })
  const page = await openPage(repo)
  await page.getByLabel("Reply").fill(SHORT)
  await button(page, "Send").click()
  expect((await tess.call("answer", { id: asked.id, wait: "20s" })).text).toBe(SHORT)

  await visit(page, "/tasks/new")
  for (const field of ["Title", "Request"]) await page.getByLabel(field).fill(HTML)
  await button(page, "Add").click()
  await expectText(page.locator(".task-card")).toContain(HTML)
  expect(await human.call("task", { id: "t1" })).toMatchObject({ title: HTML, text: HTML })

  await visit(page, "/conversations/with/tess")
  await page.getByRole("textbox", { name: "Message" }).fill(`Typed ${SHORT}`)
  await button(page, "Send").click()
  await expectText(page.locator(".message").last()).toContain(`Typed ${HTML}`)
  await button(page, "Create a room").click()
  await page.getByLabel("Name").fill(SHORT)
  await button(page, "Create").click()
  await expectText(page.getByRole("alert")).toContain(`"${HTML}`)
  expect(await injectedElements(page)).toEqual([])
})
