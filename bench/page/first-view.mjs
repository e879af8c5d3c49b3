// Opens the first view of the demo, and that of a team with 200 members and 5,000 tasks.
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { dist } from "../harness.mjs"
import { withTeam } from "../team.mjs"
import { fillLargeTeam, LARGE_TEAM } from "./large-team.mjs"
import { compareLoads } from "./loading.mjs"

const COMMAND = join(dist, "earshot.cjs")
const FIRST_VIEW = { path: "/", shown: { selector: "main:has(.pending-card) .agent-row" } }

/** Calls `use` with a sign-in link, once the demo has told its story. */
async function withDemo(env, use) {
  const demo = spawn(process.execPath, [COMMAND, "demo", "--json"], { env, stdio: ["ignore", "pipe", "inherit"] })
  const hasEnded = once(demo, "exit")
  const end = () => demo.kill()
  process.once("exit", end)
  try {
    const { value: story } = await createInterface(demo.stdout)[Symbol.asyncIterator]().next()
    const cwd = JSON.parse(story).dir
    return await use(JSON.parse(execFileSync(process.execPath, [COMMAND, "ui", "--json"], { cwd, env })).url)
  } finally {
    end()
    await hasEnded
  }
}

export function benchFirstView(browser) {
  return withTeam({ settings: LARGE_TEAM }, async (team) => {
    await fillLargeTeam(team)
    return withDemo(team.env, (link) => {
      const pages = [
        { label: "the demo", link, ...FIRST_VIEW },
        { label: "200", link: team.earshot("ui").url, ...FIRST_VIEW },
      ]
      const title = "The first view, with 200 members and 5,000 tasks"
      return compareLoads(browser, { title, operation: "overview", maxRatio: 1.25, pages })
    })
  })
}
