import { join } from "node:path"
import { expect } from "vitest"
import { DAY } from "../../src/core/duration.js"
import { controlledCheck } from "../support/checks.js"
import { newRepository } from "../support/cli.js"
import { gitFolder } from "../support/git-folder.js"
import { jsonLines } from "../support/transcripts.js"
import { auditPage } from "./support/browser.js"
import { connectTeam, seedHistory, sendHookEvent, TEAM } from "./support/team.js"

// Fixtures for the tests of tasks on the page.

const { SCREENSHOTS } = process.env

/** In both themes. If SCREENSHOTS names a folder, it also saves the pictures there. */
export async function audit(page, name: string) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme })
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `tasks-${name}.${colorScheme}.png`) })
    expect.soft(await auditPage(page), `${name}, ${colorScheme}`).toEqual([])
  }
}

const CART = `export function total(lines) {
  const sum = lines.reduce((cents, line) => cents + line.price * line.count, 0)
  return sum
}

export const isEmpty = (lines) => lines.length === 0
`

/**
 * t1 has failed its check once, and its review t2 asked for the revision t3, which the human reviews in t4. t5 and t6
 * are under way and conflict, and t7 to t10 wait.
 */
export async function codingTeam() {
  const check = controlledCheck()
  const repo = newRepository(`${TEAM}worktrees: { check: ${check.command} }`)
  gitFolder(repo.path).commit("src/cart/total.js", CART)
  const team = await connectTeam(repo)
  const { human, ralph } = team
  await human.call("trust", {})
  const [sam, tess] = ["sam", "tess"].map((name) => {
    repo.git("worktree", "add", "-b", `feat/${name}`, `../${name}`)
    const folder = repo.at(`../${name}`).as(name)
    return { ...gitFolder(folder.path), json: folder.json }
  })
  const commit = (folder, subject: string) => folder.git("add", ".") + folder.git("commit", "--message", subject)
  const submit = async (id: string, result: string) => {
    await sam.json("task", "done", id, "--result", result)
    await expect.poll(async () => (await human.call("task", { id })).state).not.toBe("checking")
  }
  const add = (title: string, more = {}) => ralph.call("addTask", { title, ...more })

  await add("Round discounted prices", {
    owner: "sam",
    text: "Totals are off by a cent in `src/**/*.js`.",
    priority: "high",
  })
  await add("Review the rounding", { owner: "human", reviews: "t1" })
  const transcript = repo.write("../sam.jsonl", "")
  await sendHookEvent(team, "sam", "start", { cwd: sam.path })
  await sendHookEvent(team, "sam", "prompt", { cwd: sam.path, transcript })
  await sam.json("task", "claim", "t1")
  const usage = { input_tokens: 12_000, cache_read_input_tokens: 340_000, output_tokens: 4100 }
  const message = { id: "msg_1", model: "scripted", usage }
  repo.write("../sam.jsonl", jsonLines({ type: "assistant", timestamp: new Date().toISOString(), message }))
  sam.write(
    "src/cart/total.js",
    CART.replace("return sum", "return Math.round(sum * (1 - discountOf(lines, customer.loyaltyLevel)))"),
  )
  sam.write("src/cart/__init__.py", "ROUNDING = 'half up'\n")
  sam.write("log", "FAIL cart > rounds half a cent\n  expected 999, got 998\n")
  sam.write("bug")
  commit(sam, "Round the total once, at the end")
  await submit("t1", "It rounds now.")
  sam.git("rm", "bug")
  sam.write("log", "12 passed\n")
  commit(sam, "Round half a cent up")
  await submit("t1", "It rounds half a cent up.")
  await human.call("finishTask", { id: "t2", result: "Refunds must round too.", verdict: "needs_iteration" })
  await sam.json("task", "claim", "t3")
  sam.commit("src/refunds.js", "export const refund = (cents) => Math.round(cents)\n")
  await submit("t3", "Refunds round too.")

  await add("Show the tax lines", { owner: "sam" })
  await add("Charge for shipping", { owner: "tess" })
  await sam.json("task", "claim", "t5")
  await tess.json("task", "claim", "t6")
  tess.write("src/cart/total.js", CART.replace("return sum", "return sum + SHIPPING"))
  await add("Test the checkout", { owner: "tess", after: ["t5", "t6"] })
  await add("Write the release notes", { after: ["t4", "t5"] })
  await add("Switch to the live payment keys", { owner: "ira" })
  await team.ira.call("blockTask", { id: "t9", why: "Only you can open the vault." })
  await add("Release 1.2.0", { owner: "ira", after: ["t7", "t8", "t9"], intent: "deploy" })
  return { ...team, worktrees: { sam, tess } }
}

/** `finished` tasks that are over, and then `unfinished` ones in projects of 20, whose tasks wait for each other. */
export async function crowdedBoard(finished: number, unfinished: number) {
  const repo = newRepository(`${TEAM}limits: { chain: 0 }\ndiscipline: off\n`)
  await seedHistory(repo, DAY, async (call) => {
    const add = (title: string, more = {}) => call("human", "addTask", { title, ...more })
    await add("Sweep the attic")
    for (let index = 0; index < finished; index++)
      await call("human", "finishTask", { id: (await add(`Chore ${index}`)).id, result: "Done." })
    const ids: string[] = []
    for (let index = 0; index < unfinished; index++) {
      const place = index % 20
      const after = [1 + (place % 3), 2 + (place % 7)].filter((back) => back <= place).map((back) => ids[index - back])
      const owner = ["sam", "tess", "ira"][index % 3]
      const { id } = await add(`Step ${place + 1} of project ${Math.floor(index / 20) + 1}`, { after, owner })
      if (after.length === 0 && index % 40 === 0) await call(owner, "claimTask", { id })
      ids.push(id)
    }
  })
  return connectTeam(repo)
}
