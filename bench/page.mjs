// Opens a room of 100 messages and one of 100,000 in Chromium, turn about. Each is in a real hub of its own.
import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { launchChromium } from "../scripts/chromium.mjs"
import { median } from "./median.mjs"

const COMMAND = fileURLToPath(new URL("../dist/earshot.cjs", import.meta.url))
const SIZES = [100, 100_000]
const [WARM_UP, ROUNDS] = [3, 31]
const AT_ONCE = 100
const MOST_RATIO = 1.2

// Whatever team or agent this shell belongs to, the benchmark has its own.
for (const name of Object.keys(process.env)) if (!["PATH", "TMPDIR"].includes(name)) delete process.env[name]
const { connect } = await import(new URL("../dist/sdk.js", import.meta.url))
const earshot = (cwd, ...args) => JSON.parse(execFileSync(process.execPath, [COMMAND, ...args, "--json"], { cwd }))

async function fill({ cwd, size }) {
  writeFileSync(join(cwd, "earshot.yaml"), "members: [tess, ira]\n")
  const tess = await connect({ cwd, as: "tess" })
  const post = (number) => tess.send("general", `Run ${number} is **green**: \`npm test\`.`, { kind: "inform" })
  for (let sent = 0; sent < size; sent += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => post(sent + index + 1)))
  await tess.close()
}

/** Runs in the page, so that the driver's own delays don't count. */
function noteWhenShown(newest) {
  window.shownAt = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".message:last-child")?.textContent.includes(newest)) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    }).observe(document, { childList: true, subtree: true })
  })
}

async function signIn(browser, { cwd, size }) {
  const page = await browser.newPage()
  await page.addInitScript(noteWhenShown, `Run ${size} is`)
  await page.goto(earshot(cwd, "ui").url)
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

const browser = await launchChromium()
const rooms = SIZES.map((size) => ({ size, cwd: mkdtempSync(join(tmpdir(), "earshot-bench-")), runs: [] }))
try {
  for (const room of rooms) await fill(room)
  for (const room of rooms) Object.assign(room, await signIn(browser, room))
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const room of round % 2 ? rooms : rooms.toReversed()) {
      const times = await open(room)
      if (round >= 0) room.runs.push(times)
    }
  }
} finally {
  await browser.close()
  for (const { cwd } of rooms) {
    earshot(cwd, "stop")
    rmSync(cwd, { recursive: true, force: true })
  }
}

row(`median of ${ROUNDS}, in ms`, ...SIZES.map((size) => size.toLocaleString("en")), "ratio")
const [ratio] = Object.keys(rooms[0].runs[0]).map((name) => {
  const [small, large] = rooms.map(({ runs }) => median(runs.map((times) => times[name])))
  row(name, small.toFixed(0), large.toFixed(0), (large / small).toFixed(2))
  return large / small
})
console.log(`\nTarget: the same time, within a ratio of ${MOST_RATIO}. ${ratio <= MOST_RATIO ? "Met." : "Not met."}`)
process.exitCode = ratio <= MOST_RATIO ? 0 : 1
