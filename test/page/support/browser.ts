import axe from "axe-core"
import { type Browser, chromium, type Locator, type Page } from "playwright-core"
import { expect, onTestFinished } from "vitest"
import type { Folder } from "../../support/cli.js"
import { findProgram } from "../../support/prerequisites.js"

export const PHONE = { width: 360, height: 740 }
export const DESK = { width: 1280, height: 800 }

let browser: Promise<Browser> | undefined

/** A browser profile of its own. The test fails if a page throws, breaks its security policy or calls another host. */
export async function newProfile(options = {}) {
  const executablePath = findProgram("chromium") ?? findProgram("chromium-browser")
  if (!executablePath) throw new Error("These tests need Chromium on PATH: apt install chromium")
  browser ??= chromium.launch({ executablePath })
  const profile = await (await browser).newContext({
    viewport: DESK,
    locale: "en-GB",
    reducedMotion: "reduce",
    ...options,
  })
  profile.setDefaultTimeout(20_000)
  const faults: string[] = []
  profile.on("weberror", (fault) => faults.push(String(fault.error().stack)))
  profile.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()))
  profile.on("request", (request) => new URL(request.url()).hostname !== "127.0.0.1" && faults.push(request.url()))
  profile.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss())
  onTestFinished(async () => {
    await profile.close()
    expect(faults).toEqual([])
  })
  return { profile, faults }
}

/** The page, signed in as `earshot ui` does it, and following the hub. */
export async function openPage(repo: Folder, path = "/", { profile = undefined, ...options } = {}): Promise<Page> {
  const page = await (profile ?? (await newProfile(options)).profile).newPage()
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

/** As in `await textOf(card).toContain("…")`, which waits until it does. */
export const textOf = (locator: Locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"))
export const textsOf = (locator: Locator) => expect.poll(() => locator.allTextContents())
export const countOf = (locator: Locator) => expect.poll(() => locator.count())

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true })
}

/** What axe finds serious or critical, and whatever sticks out sideways. */
export async function flawsOf(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source)
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false })
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical")
    const frames = document.querySelectorAll("html, main, dialog, .scroll-area, .view-header, .sidebar, .card, .toast")
    return [
      ...serious.map(({ id, nodes: [first] }) => `${id}: ${first.html}\n${first.failureSummary}`),
      ...[...frames]
        .filter((frame) => frame.scrollWidth > frame.clientWidth + 1)
        .map((frame) => `too wide: ${frame.localName}.${frame.className}`),
    ]
  })
}
