import { createServer } from "node:http"
import { join } from "node:path"
import { type Browser, firefox, type Page } from "playwright-core"
import { expect, onTestFinished } from "vitest"
import type { Folder } from "../../support/cli.js"
import { findProgram } from "../../support/prerequisites.js"
import { auditPage, DESKTOP, PHONE, visit } from "./browser.js"

const { SCREENSHOTS } = process.env
/** Firefox's flags for what a pointer can do. */
const [COARSE, FINE, HOVER] = [1, 2, 4]

/** Firefox's own services, which Playwright leaves on. */
const NO_SERVICES = {
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "network.captive-portal-service.enabled": false,
  "dom.push.connection.enabled": false,
  "browser.region.network.url": "",
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "telemetry.fog.test.localhost_port": -1,
}

/** Playwright can't tap in Firefox, nor emulate its media. So a phone is a narrow window with a coarse pointer. */
export const DEVICES = {
  desktop: { viewport: DESKTOP, pointer: FINE | HOVER, isDark: false },
  phone: { viewport: PHONE, pointer: COARSE, isDark: true },
}

/**
 * Starts the system's Firefox, which Playwright drives over WebDriver BiDi. From 1.65 on, Playwright needs a command
 * that Firefox 153 lacks, which is why package.json keeps it at 1.64.
 *
 * Everything but loopback goes to a proxy that only takes note of it, and `close` fails if anything has.
 */
export async function launchFirefox({ viewport, pointer, isDark }: typeof DEVICES.desktop) {
  const executablePath = findProgram("firefox-esr") ?? findProgram("firefox")
  if (!executablePath) throw new Error("These tests need Firefox on PATH: apt install firefox-esr")
  const outside: string[] = []
  const proxy = createServer(({ url }, response) => outside.push(url) && response.destroy())
  proxy.on("connect", ({ url }, socket) => outside.push(url) && socket.destroy())
  await new Promise<void>((listening) => proxy.listen(0, "127.0.0.1", listening))
  const { port } = proxy.address()

  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath,
    // Without this, a release of Firefox ignores `services.settings.server`.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    firefoxUserPrefs: {
      ...NO_SERVICES,
      "ui.prefersReducedMotion": 1,
      "ui.systemUsesDarkTheme": Number(isDark),
      "ui.primaryPointerCapabilities": pointer,
      "ui.allPointerCapabilities": pointer,
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": port,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": port,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "network.dns.disabled": true,
    },
  })
  return {
    newPage: () => newPage(browser, viewport),
    /** Opens the page at `path`, signed in by a link from `earshot ui`. */
    async openPage(repo: Folder, path = "/") {
      const page = await newPage(browser, viewport)
      await page.goto((await repo.json("ui")).url)
      if (path !== "/") await visit(page, path)
      await page.getByRole("navigation", { name: "Views" }).waitFor()
      return page
    },
    async close() {
      await browser.close()
      proxy.close()
      expect(outside).toEqual([])
    },
  }
}

/** As in Chromium, the test fails if the page throws or breaks its content security policy. */
async function newPage(browser: Browser, viewport: typeof DESKTOP): Promise<Page> {
  const context = await browser.newContext({ locale: "en-GB", viewport })
  context.setDefaultTimeout(20_000)
  const violations: string[] = []
  context.on("weberror", (event) => violations.push(String(event.error().stack)))
  onTestFinished(async () => {
    await context.close()
    // To take a screenshot, Playwright tries to add a style.
    expect(violations.filter((text) => !(SCREENSHOTS && text.includes("an inline style")))).toEqual([])
  })
  return context.newPage()
}

/** Runs axe on what is shown. With `SCREENSHOTS=DIR`, it also saves a picture. */
export async function expectClean(page: Page, name: string): Promise<void> {
  if (SCREENSHOTS)
    await page.screenshot({ path: join(SCREENSHOTS, `firefox.${name}.${page.viewportSize().width}.png`) })
  expect.soft(await auditPage(page), name).toEqual([])
}
