import type { Locator, Page } from "playwright-core"
import { sampled } from "../../support/matrix.js"
import { DESKTOP, PHONE } from "./browser.js"

// What people and their networks do to a page. Playwright's own `click` waits until a button takes clicks, and a person
// doesn't.

/** For `test.each`: a name, and the options of `openPage`. */
/** A sample keeps the phone, since the tests that name no size run on a desktop. */
export const SIZES = sampled(
  [
    ["desktop", { viewport: DESKTOP }],
    ["phone", { viewport: PHONE, hasTouch: true, isMobile: true }],
  ] as const,
  1,
  2,
)

const hasTouch = (page: Page) => page.evaluate(() => navigator.maxTouchPoints > 0)

/** Waits until the control takes clicks, and returns a function that taps or clicks the spot where it is now. */
export async function aimAt(control: Locator) {
  const page = control.page()
  const isTouch = await hasTouch(page)
  await (isTouch ? control.tap({ trial: true }) : control.click({ trial: true }))
  const { x, y, width, height } = await control.boundingBox()
  const spot = [x + width / 2, y + height / 2] as const
  return () => (isTouch ? page.touchscreen.tap(...spot) : page.mouse.click(...spot))
}

export async function tap(control: Locator): Promise<void> {
  await ((await hasTouch(control.page())) ? control.tap() : control.click())
}

/** Two taps on one spot. The page is drawn in between, so the second lands on whatever is there by then. */
export async function doubleTap(control: Locator): Promise<void> {
  const tapThere = await aimAt(control)
  await tapThere()
  await control.page().evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)))
  await tapThere()
}

/** Holds back the page's calls of an operation until `release` is called. `calls` has their inputs. */
export async function slowNetwork(page: Page, operation: string) {
  const calls = []
  let release: () => void
  const released = new Promise<void>((resolve) => {
    release = resolve
  })
  await page.route(`**/page/call/${operation}`, async (route) => {
    calls.push(route.request().postDataJSON())
    await released
    await route.fallback()
  })
  return { calls, release }
}

/** The page's next call of an operation reaches the hub, and its answer never comes back. */
export async function loseNextAnswer(page: Page, operation: string): Promise<void> {
  await page.route(
    `**/page/call/${operation}`,
    async (route) => {
      await route.fetch()
      await route.abort("connectionreset")
    },
    { times: 1 },
  )
}
