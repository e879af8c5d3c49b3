import axe from "axe-core"
import { type Browser, chromium, type Locator, type Page } from "playwright-core"
import { expect, onTestFinished } from "vitest"
import type { Folder } from "../../support/cli.js"
import { findProgram } from "../../support/prerequisites.js"

export const PHONE = { width: 360, height: 740 }
export const DESKTOP = { width: 1280, height: 800 }

let browser: Promise<Browser> | undefined

/**
 * A new browser context. The test fails if a page throws, opens a dialog, breaks its content security policy or calls
 * another host. A test that expects one of these must empty `violations`.
 */
export async function newContext(options = {}) {
  const executablePath = findProgram("chromium") ?? findProgram("chromium-browser")
  if (!executablePath) throw new Error("These tests need Chromium on PATH: apt install chromium")
  browser ??= chromium.launch({ executablePath })
  const context = await (await browser).newContext({
    viewport: DESKTOP,
    locale: "en-GB",
    reducedMotion: "reduce",
    ...options,
  })
  context.setDefaultTimeout(20_000)
  const violations: string[] = []
  context.on("weberror", (event) => violations.push(String(event.error().stack)))
  context.on("console", (line) => /Content Security Policy/i.test(line.text()) && violations.push(line.text()))
  context.on("request", (request) => new URL(request.url()).hostname !== "127.0.0.1" && violations.push(request.url()))
  context.on("dialog", (dialog) => violations.push(`a dialog: ${dialog.message()}`) && dialog.dismiss())
  onTestFinished(async () => {
    await context.close()
    expect(violations).toEqual([])
  })
  return { context, violations }
}

/** Opens the page at `path`, signed in by a link from `earshot ui`. */
export async function openPage(repo: Folder, path = "/", { context = undefined, ...options } = {}): Promise<Page> {
  const page = await (context ?? (await newContext(options)).context).newPage()
  await page.goto((await repo.json("ui")).url)
  if (path !== "/") await visit(page, path)
  await page.getByRole("navigation", { name: "Views" }).waitFor()
  return page
}

export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(new URL(path, page.url()).href)
}

export function pathOf(page: Page): string {
  const { pathname, search } = new URL(page.url())
  return pathname + search
}

/** Assertions that poll until they hold, as in `await expectText(card).toContain("Done")`. */
export const expectText = (locator: Locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"))
export const expectTexts = (locator: Locator) => expect.poll(() => locator.allTextContents())
export const expectCount = (locator: Locator) => expect.poll(() => locator.count())

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true })
}

/** Lists axe's serious and critical findings, and every container that overflows horizontally. */
export async function auditPage(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source)
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false })
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical")
    const containers = document.querySelectorAll(
      "html, main, dialog, .scroll-area, .view-header, .sidebar, .card, .toast",
    )
    return [
      ...serious.map(({ id, nodes: [first] }) => `${id}: ${first.html}\n${first.failureSummary}`),
      ...[...containers]
        .filter((container) => container.scrollWidth > container.clientWidth + 1)
        .map((container) => `too wide: ${container.localName}.${container.className}`),
    ]
  })
}
