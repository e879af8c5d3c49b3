import { describe, expect, test } from "vitest"
import { auditPage, button, expectCount, expectText, expectTexts, openPage, pathOf, visit } from "./support/browser.js"
import { answerTo, card, composer, message } from "./support/cards.js"
import { SIZES, tap } from "./support/people.js"
import { newTeam } from "./support/team.js"

// What is shown is what was written, and all of it has an address.

const CODE = [
  "Edit __init__.py and __main__.py",
  "_private and other_",
  "src/**/*.ts and test/**/*.ts",
  "**/*.ts, **/*.js",
  "rm *test* and *.log, dist/*",
  "2**3**4 and a*b*c",
  "*args, **kwargs and **rest",
  "~/one and ~/two, v1~2~3",
  String.raw`C:\Users\_me\*.txt, \\server\share and /\.\[x\]/`,
  "handlers[0](event) and ![x](y)",
  "Vec<std::string> and List<T>",
  "a &amp; b &lt; c",
  "[key]: value",
  "* * * * *",
  "404. Not found",
  "* * * * * /bin/job",
  ">= 3 items",
  "| Step | Run |\n| - | - |\n| 1 | test -f a || rm -rf b |",
  "> Its error\nand my own words",
  "class Cart:\n    def total(self):\n        __x__ = 1",
  "make \\\nall",
]

test("paths, globs and identifiers show as written, and the Markdown that agents mean still works", async () => {
  const { repo, human, tess } = await newTeam()
  await tess.send("human", CODE.join("\n\n"))
  await tess.send(
    "human",
    "**Done**: see **src/a.ts**, `x` and ~~not~~ [this](https://example.org).\n\n- old\n+ new\n\n3. users\n7. orders",
  )
  const { id } = await human.call("addTask", { title: "Move src/**/*.ts to __init__.py", owner: "tess" })
  await tess.call("finishTask", { id, result: "Moved." })
  const page = await openPage(repo, "/conversations/with/tess")
  await expectTexts(message(page, "Edit __").locator(".markdown > *")).toEqual(CODE)
  const prose = message(page, "Done: see").locator(".markdown")
  await expectTexts(prose.locator("strong, code, del, a")).toEqual(["Done", "src/a.ts", "x", "not", "this"])
  const marks = await prose.locator("ul").evaluateAll((lists) => lists.map((ul) => getComputedStyle(ul).listStyleType))
  expect(await prose.locator("ol li").evaluateAll((items) => items.map(({ value }) => value))).toEqual([3, 7])
  expect(marks).toEqual(['"–  "', '"+  "'])

  await visit(page, "/team/standup")
  await expectText(page.getByRole("main")).toContain("Move src/**/*.ts to __init__.py")
  await expectText(page.getByRole("main")).not.toContain("*inspired")
})

describe.each(SIZES)("on a %s", (_, size) => {
  test("the raw text of a message can be seen and copied whole", async () => {
    const { repo, tess } = await newTeam()
    const text = `# Plan\n\n    keep **this**\n${"A line.\n".repeat(1000)}The end.`
    await tess.send("human", text, { kind: "proposal" })
    const page = await openPage(repo, "/", { ...size, permissions: ["clipboard-read"] })
    await tap(button(page, "Show the raw text"))
    await expectText(page.locator("dialog .code")).toBe(text)
    expect(await auditPage(page)).toEqual([])
    await tap(button(page, "Copy"))
    await button(page, "Copied").waitFor()
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text)
  })

  test("a search hit opens among its neighbours, however old it is", async () => {
    const { repo, tess, ira } = await newTeam()
    const quiet = { kind: "heads_up" }
    const steps = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `Step ${from + index}`)
    const say = async (texts) => {
      for (const [index, text] of texts.entries())
        await (index % 2 ? tess.send("ira", text, quiet) : ira.send("tess", text, quiet))
    }
    await say(steps(1, 40))
    const hit = await tess.send("ira", "The needle is here.", quiet)
    await tess.send("sam", "Another conversation.", quiet)
    await say(steps(41, 70))
    await Promise.all(Array.from({ length: 2100 }, () => tess.send("ira", "Later.", quiet)))

    const page = await openPage(repo, "/conversations/search?q=needle", size)
    await tap(page.getByRole("link", { name: "Show in its conversation" }))
    const texts = page.locator(".message .markdown")
    await expectTexts(texts).toEqual([...steps(17, 40), "The needle is here.", ...steps(41, 65)])
    expect(pathOf(page)).toBe(`/conversations/message/${hit.id}`)
    await expectText(page.locator(".message[aria-current]")).toContain("The needle")
    for (const text of ["Step 40", "The needle", "Step 41"]) {
      const { y, height } = await message(page, text).boundingBox()
      expect([y > 0, y + height < size.viewport.height]).toEqual([true, true])
    }
    expect(await auditPage(page)).toEqual([])

    await tap(button(page, "Show older messages"))
    await expectText(texts.first()).toBe("Step 1")
    await tap(page.getByRole("link", { name: "Show newer messages" }))
    await expectText(texts).toContain("Step 70")
  })

  test("toasts leave the page usable, and one that is withdrawn goes", async () => {
    const { repo, ralph, tess } = await newTeam()
    const asked = await tess.send("human", "Round down?", { kind: "question" })
    const page = await openPage(repo, "/", size)
    const display = "- a line\n".repeat(30)
    const say = (text) => ralph.call("say", { text: `${text} ${"And so on. ".repeat(20)}`, display })
    const [, , last] = [await say("One."), await say("Two."), await say("Three.")]
    await expectCount(page.locator(".toast")).toBe(3)
    expect(await auditPage(page)).toEqual([])
    const [toasts, main] = [await page.locator(".toasts").boundingBox(), await page.getByRole("main").boundingBox()]
    if (size.hasTouch) expect([toasts.y >= main.y + main.height, toasts.height < 100]).toEqual([true, true])
    await card(page, "Round down?").getByLabel("Reply").fill("Yes.")
    await tap(button(page, "Send"))
    expect((await answerTo(tess, asked)).text).toBe("Yes.")

    await ralph.call("withdraw", { id: last.id })
    await expectText(page.locator(".toast")).not.toContain("Three.")
    await expectCount(page.locator(".toast")).toBe(2)
  })
})

test("a card, a post and a message to many each have an address, and any other says that it isn't found", async () => {
  const { repo, human, tess } = await newTeam()
  const asked = await tess.send("human", "Round down?", { kind: "question" })
  const page = await openPage(repo)
  await card(page, "Round down?").getByRole("link", { name: "just now" }).click()
  expect(pathOf(page)).toBe(`/needs/request/${asked.id}`)
  await expectCount(page.locator("[data-linked]")).toBe(1)

  const post = await tess.send("general", "All green.", { kind: "heads_up" })
  const toMany = await human.send("all", "Freeze at four.")
  await visit(page, "/conversations/all")
  await message(page, "All green.").locator("header time").click()
  expect(pathOf(page)).toBe(`/conversations/message/${post.id}`)
  await expectText(page.getByRole("heading", { level: 1 }).last()).toBe("#general")
  await expectTexts(page.locator(".message .markdown")).toEqual(["All green."])
  await visit(page, `/conversations/message/${toMany.id}`)
  await expectTexts(page.locator(".message .markdown")).toEqual(["Round down?", "All green.", "Freeze at four."])

  for (const path of ["/nope", "/conversations/nope", "/conversations/room/nope", "/conversations/message/zzzz"]) {
    await visit(page, path)
    await expectText(page.locator(".empty-state h2")).toBe("Not found")
    await expectCount(composer(page)).toBe(0)
  }
  expect(await auditPage(page)).toEqual([])
})
