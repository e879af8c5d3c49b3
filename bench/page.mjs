// Times the page in Chromium with little data and with much, in turn.
import { launchChromium } from "../scripts/chromium.mjs"
import { machine, parseOptions } from "./harness.mjs"
import { benchBoard } from "./page/board.mjs"
import { benchFirstView } from "./page/first-view.mjs"
import { benchRoom } from "./page/room.mjs"

const BENCHMARKS = { board: benchBoard, "first-view": benchFirstView, room: benchRoom }
const { only } = parseOptions({ only: ["", `one of ${Object.keys(BENCHMARKS).join(", ")}`] })
if (only && !Object.hasOwn(BENCHMARKS, only)) {
  console.error(`--only takes ${Object.keys(BENCHMARKS).join(" or ")}, not "${only}".`)
  process.exit(2)
}

// Ignore any team or agent that this shell belongs to.
for (const name of Object.keys(process.env)) if (!["PATH", "TMPDIR"].includes(name)) delete process.env[name]

const browser = await launchChromium()
console.log(`${machine}, Chromium ${browser.version()}\n`)
try {
  for (const bench of only ? [BENCHMARKS[only]] : Object.values(BENCHMARKS))
    if (!(await bench(browser))) process.exitCode = 1
} finally {
  await browser.close()
}
