// Opens a room of 100 messages and one of 100,000 in Chromium, alternately. Each room is in its own hub.
import { launchChromium } from "../scripts/chromium.mjs"
import { median } from "./median.mjs"
import { withTeam } from "./team.mjs"

const SIZES = [100, 100_000]
const [WARM_UP, ROUNDS] = [3, 31]
const AT_ONCE = 100
const MAX_RATIO = 1.2
const TEAM = { settings: "members: [tess, ira]\n" }

// Ignore any team or agent that this shell belongs to.
for (const name of Object.keys(process.env)) if (!["PATH", "TMPDIR"].includes(name)) delete process.env[name]

async function fill({ team, size }) {
  const tess = await team.clientOf("tess")
  const post = (number) => tess.send("general", `Run ${number} is **green**: \`npm test\`.`, { kind: "inform" })
  for (let sent = 0; sent < size; sent += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => post(sent + index + 1)))
}

/** Runs in the page, so that Playwright's own delays aren't measured. */
function noteWhenShown(newest) {
  window.shownAt = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".message:last-child")?.textContent.includes(newest)) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    }).observe(document, { childList: true, subtree: true })
  })
}

async function signIn(browser, { team, size }) {
  const page = await browser.newPage()
  await page.addInitScript(noteWhenShown, `Run ${size} is`)
  await page.goto(team.earshot("ui").url)
  return { page, address: new URL("/conversations/room/general", page.url()).href }
}

async function open({ page, address }) {
  await page.goto(address)
  const times = await page.evaluate(async () => ({
    "until it is drawn": await window.shownAt,
    "  of that, its messages' request": performance
      .getEntriesByType("resource")
      .find(({ name }) => name.endsWith("/conversation")).duration,
  }))
  await page.goto("about:blank")
  return times
}

const row = (name, ...cells) => console.log(name.padEnd(34) + cells.map((cell) => cell.padStart(10)).join(""))

async function measure(teams) {
  const rooms = SIZES.map((size, index) => ({ size, team: teams[index], runs: [] }))
  for (const room of rooms) await fill(room)
  for (const room of rooms) Object.assign(room, await signIn(browser, room))
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const room of round % 2 ? rooms : rooms.toReversed()) {
      const times = await open(room)
      if (round >= 0) room.runs.push(times)
    }
  }
  return rooms
}

const browser = await launchChromium()
const rooms = await withTeam(TEAM, (small) => withTeam(TEAM, (large) => measure([small, large])))
await browser.close()

row(`median of ${ROUNDS}, in ms`, ...SIZES.map((size) => size.toLocaleString("en")), "ratio")
const [ratio] = Object.keys(rooms[0].runs[0]).map((name) => {
  const [small, large] = rooms.map(({ runs }) => median(runs.map((times) => times[name])))
  row(name, small.toFixed(0), large.toFixed(0), (large / small).toFixed(2))
  return large / small
})
console.log(`\nTarget: the same time, within a ratio of ${MAX_RATIO}. ${ratio <= MAX_RATIO ? "Met." : "Not met."}`)
process.exitCode = ratio <= MAX_RATIO ? 0 : 1
