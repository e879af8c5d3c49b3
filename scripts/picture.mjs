// Remakes docs/images/page.png: the page after the demo, with one more agent at work and two more questions.
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { launchChromium } from "./chromium.mjs"
import { root } from "./project.mjs"

const COMMAND = join(root, "dist", "earshot.cjs")
const path = join(root, "docs", "images", "page.png")
const env = { PATH: process.env.PATH, TZ: process.env.TZ }

const ASKS = [
  {
    from: "ralph",
    kind: "escalation",
    text: "Rolling out 1.2.0 locks `orders` for about four minutes. When should it go?",
    options: ["Tonight at 02:00", "Now"],
    recommend: "Tonight at 02:00",
  },
  {
    from: "quinn",
    kind: "request",
    text: "Should half a cent round up, or to the even cent? No test covers it:\n\n```js\ndiscounted(997, 50) // 499\n```",
    deadline: "45m",
  },
]

const browser = await launchChromium()
const demo = spawn(process.execPath, [COMMAND, "demo", "--json"], { env, stdio: ["ignore", "pipe", "inherit"] })
const hasEnded = once(demo, "exit")
try {
  const { value: story } = await createInterface(demo.stdout)[Symbol.asyncIterator]().next()
  const { dir: cwd } = JSON.parse(story)
  const earshot = (args, input) =>
    JSON.parse(execFileSync(process.execPath, [COMMAND, ...args, "--json"], { cwd, env, input }))
  for (const ask of ASKS) earshot(["send", "--envelope", "-"], JSON.stringify({ to: "human", ...ask }))
  const task = earshot(["task", "add", "Show the tax on each line of the cart", "--as", earshot(["join", "sam"]).name])
  earshot(["task", "claim", task.id, "--as", "sam"])
  earshot(["send", "sam", "Start with the Swiss rates."])
  earshot(["wait", "--as", "sam"])

  const page = await browser.newPage({
    viewport: { width: 1240, height: 740 },
    deviceScaleFactor: 1.5,
    locale: "en-GB",
  })
  await page.goto(earshot(["ui"]).url)
  await page.locator(".pending-card").nth(2).waitFor()
  await page.waitForTimeout(1000)
  await page.screenshot({ path })
} finally {
  demo.kill()
  await Promise.all([hasEnded, browser.close()])
}

const { error } = spawnSync("pngquant", ["--force", "--strip", "--nofs", "--output", path, path])
console.log(`Wrote ${path}${error ? ", which pngquant would make a third of the size" : ""}.`)
