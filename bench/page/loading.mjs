import { median } from "../median.mjs"

const [WARM_UP, ROUNDS] = [3, 31]

/** Runs in the page, so that Playwright's own delays aren't measured. */
function noteWhenShown({ selector, text = "" }) {
  window.shownAt = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(selector)?.textContent.includes(text)) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    }).observe(document, { childList: true, subtree: true })
  })
}

async function signIn(browser, { link, path, shown }) {
  const page = await browser.newPage()
  await page.addInitScript(noteWhenShown, shown)
  await page.goto(link)
  const address = new URL(path, page.url()).href
  await page.goto("about:blank")
  return { page, address, runs: [] }
}

async function open({ page, address }, operation) {
  await page.goto(address)
  const times = await page.evaluate(async (name) => {
    const drawn = await window.shownAt
    return { drawn, call: performance.getEntriesByType("resource").find((one) => one.name.endsWith(name)).duration }
  }, `/${operation}`)
  await page.goto("about:blank")
  return times
}

const row = (name, ...cells) => console.log(name.padEnd(34) + cells.map((cell) => cell.padStart(10)).join(""))

/**
 * Loads two pages in turn, and prints how much longer the second takes until the element `shown` is drawn. Returns
 * whether that is within `maxRatio`.
 */
export async function compareLoads(browser, { title, operation, maxRatio, pages }) {
  const tabs = []
  for (const one of pages) tabs.push(await signIn(browser, one))
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const tab of round % 2 ? tabs : tabs.toReversed()) {
      const times = await open(tab, operation)
      if (round >= 0) tab.runs.push(times)
    }
  }
  for (const { page } of tabs) await page.close()

  console.log(title)
  row(`median of ${ROUNDS}, in ms`, ...pages.map(({ label }) => label), "ratio")
  const names = { drawn: "until it is drawn", call: `  of that, the call ${operation}` }
  const [ratio] = Object.entries(names).map(([key, name]) => {
    const [small, large] = tabs.map(({ runs }) => median(runs.map((times) => times[key])))
    row(name, small.toFixed(0), large.toFixed(0), (large / small).toFixed(2))
    return large / small
  })
  console.log(`Target: a ratio of at most ${maxRatio}. ${ratio <= maxRatio ? "Met." : "Not met."}\n`)
  return ratio <= maxRatio
}
