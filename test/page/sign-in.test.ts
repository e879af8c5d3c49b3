import { once } from "node:events"
import { chmodSync, readFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { auditPage, button, expectText, newContext, openPage, pathOf } from "./support/browser.js"

const heading = (page) => page.getByRole("heading", { level: 1 })

test("a link signs one browser in, with a cookie that scripts can't read, and leaves no code in the address", async () => {
  const repo = newRepository()
  const { url } = await repo.json("ui")
  const [first, second] = [(await newContext()).context, (await newContext()).context]
  const [page, secondPage] = [await first.newPage(), await second.newPage()]
  await fetch(url, { method: "HEAD" })

  await page.goto(url)
  await expectText(heading(page)).toBe("Needs you")
  expect(pathOf(page)).toBe("/")
  expect(await first.cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict", path: "/page" }])

  await secondPage.goto(url)
  await expectText(heading(secondPage)).toContain("has been used")
  await expectText(secondPage.getByRole("main")).toContain("earshot ui")
  expect(await auditPage(secondPage)).toEqual([])
  await page.goto(url)
  await expectText(heading(page)).toBe("Needs you")
  await expect.poll(() => pathOf(page)).toBe("/")
})

test("two teams stay signed in side by side, and signing out or revoking ends only one", async () => {
  const [shop, blog] = [newRepository("name: shop"), newRepository("name: blog")]
  const { context } = await newContext()
  const [one, other] = [await openPage(shop, "/", { context }), await openPage(blog, "/", { context })]
  await one.reload()
  await expect.poll(() => one.title()).toBe("Needs you · shop · earshot")

  const cookies = await context.cookies()
  await button(one, "Settings").click()
  await button(one, "Sign out").click()
  await expectText(heading(one)).toBe("Sign in to earshot")
  await context.addCookies(cookies)
  await Promise.all([one.reload(), other.reload()])
  await expectText(heading(one)).toBe("Sign in to earshot")
  await expectText(heading(other)).toBe("Needs you")

  await blog.json("token", "revoke", "human")
  await expectText(heading(other)).toBe("Sign in to earshot")
})

test("earshot ui opens the browser with the link, prints it where there is none, and is not for agents", async () => {
  const repo = newRepository()
  const BROWSER = repo.write("browser", '#!/bin/sh\necho "$1" > opened\n')
  chmodSync(BROWSER, 0o755)
  const opened = () => readFileSync(join(repo.path, "opened"), "utf8").trim()

  await repo.withEnv({ BROWSER }).json("ui")
  await repo.withEnv({ BROWSER }).run("ui", "--no-open")
  expect(opened).toThrow("ENOENT")
  const { stdout } = await repo.withEnv({ BROWSER }).run("ui")
  expect(stdout).toContain(`Opening the page. If it doesn't appear, use this link:\n  ${opened()}\n`)
  for (const env of [{}, { BROWSER: "no-such-browser" }])
    expect((await repo.withEnv(env).run("ui")).stdout).toMatch(/^Open this link:\n {2}http:\/\/127\.0\.0\.1:/)
  expect((await repo.run("ui", "--as", "tess", "--json")).json.error.code).toBe("forbidden")
})

test("the cookie is refused from another origin or host name, and doesn't work as a token", async () => {
  const repo = newRepository()
  const page = await openPage(repo)
  const { origin, port } = new URL(page.url())
  const [{ name, value }] = await page.context().cookies()
  // `fetch` does not allow setting Host. The request itself always goes to the test's own hub.
  const statusOf = async (method, path, headers) => {
    const options = { method, agent: false, headers: { cookie: `${name}=${value}`, ...headers } }
    return (await once(request(origin + path, options).end(), "response"))[0].resume().statusCode
  }

  expect(await statusOf("POST", "/page/call/overview", { origin })).toBe(200)
  const elsewhere = `pages.example:${port}`
  for (const headers of [
    {},
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { host: elsewhere, origin: `http://${elsewhere}` },
  ])
    expect.soft(await statusOf("POST", "/page/call/overview", headers), JSON.stringify(headers)).toBe(403)
  for (const path of ["/", "/page/files/page.js", "/page/sign-in?code=x"])
    expect.soft(await statusOf("GET", path, { host: elsewhere }), path).toBe(403)
  for (const operation of ["createToken", "signInLink", "trust", "createWorktree", "hook"])
    expect.soft(await statusOf("POST", `/page/call/${operation}`, { origin }), operation).toBe(403)
  expect(await statusOf("POST", "/page/call/overview", { origin, cookie: "" })).toBe(401)
  expect(await statusOf("GET", "/v1/status", {})).toBe(401)
  expect(await statusOf("GET", "/v1/status", { authorization: `Bearer ${value}` })).toBe(401)
})

test("a page on another port of the same machine is not sent the cookie, and can neither act nor frame it", async () => {
  const repo = newRepository()
  const { context, violations } = await newContext()
  const page = await openPage(repo, "/", { context })
  const hub = new URL(page.url()).origin
  const cookies = []
  const neighbour = createServer(({ headers }, response) => {
    cookies.push(headers.cookie)
    response.setHeader("content-type", "text/html").end(`<iframe src="${hub}/"></iframe>`)
  }).listen(0, "127.0.0.1")
  onTestFinished(() => void neighbour.close().closeAllConnections())
  await once(neighbour, "listening")

  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`)
  await page.evaluate(async (url) => {
    const body = JSON.stringify({ to: "tess", text: "Deploy." })
    await fetch(url, { method: "POST", mode: "no-cors", credentials: "include", body }).catch(() => {})
  }, `${hub}/page/call/send`)
  expect((await repo.json("history")).messages).toEqual([])
  expect(cookies.join("")).toBe("")
  await expect.poll(() => violations.join()).toContain("frame-ancestors")
  violations.length = 0
})
