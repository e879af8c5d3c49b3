import { rmSync } from "node:fs"
import { expect, test } from "vitest"
import { KINDS, kindsWhere } from "../../src/contract/kinds.js"
import { type Folder, newRepository } from "../support/cli.js"
import { KEY, listening, scriptedModel } from "../support/hosted.js"
import { button, expectCount, expectText, newContext, PHONE } from "./support/browser.js"
import { connectTeam, sendHookEvent, TEAM } from "./support/team.js"

// A webhook's link for each kind of item on the needs-you list, followed on the phone's address.

async function teamWithPhone(settings: string) {
  const { url, requests } = await listening(() => ({}))
  const repo = newRepository(settings.replace("HOOK", url)).withEnv({ MODEL_KEY: KEY })
  const team = await connectTeam(repo)
  const page = await (await newContext({ viewport: PHONE })).context.newPage()
  await page.goto((await repo.json("ui", "--phone", "--host", "127.0.0.1")).url)
  await button(page, "Sign in this browser").click()
  await repo.json("trust")

  /** Expects a call for each item on the list, whose link leads to a card of its own. Gives the items' kinds. */
  async function followAll(count: number): Promise<string[]> {
    const pending = async () => (await team.human.call("status", {})).pending
    await expect.poll(pending).toHaveLength(count)
    const callFor = ({ id, kind }) => requests.findLast(({ body: { data } }) => data.id === id && data.kind === kind)
    const items = await pending()
    await expect.poll(() => items.filter((item) => !callFor(item))).toEqual([])
    const { origin } = new URL(page.url())
    for (const [index, item] of items.entries()) {
      const link = callFor(item).body.data.url
      expect(new URL(link).origin).toBe(origin)
      await page.goto(link)
      await expectCount(page.locator(".pending-card")).toBe(count)
      await expectText(page.locator(".pending-card:focus")).toContain(item.members?.[0] ?? item.from)
      const place = await page.locator(".pending-card").evaluateAll((all) => all.indexOf(document.activeElement))
      expect.soft(place, link).toBe(index)
    }
    return items.map(({ kind }) => kind)
  }
  return { ...team, followAll }
}

async function holdDialog(repo: Folder, command: string) {
  const before = (await repo.json("status")).pending.length
  const event = { hook_event_name: "PermissionRequest", session_id: "one", cwd: repo.path }
  repo
    .withEnv({ CLAUDE_CODE_SESSION_ID: "one", EARSHOT_AS: "sam" })
    .withInput(JSON.stringify({ ...event, tool_name: "Bash", tool_input: { command } }))
    .start("hook", "claude", "--hold")
  await expect.poll(async () => (await repo.json("status")).pending.length).toBe(before + 1)
}

test("every kind of request, a blocked task, a timeout and a stopped chain", async () => {
  const { human, ralph, tess, ira, sam, followAll } = await teamWithPhone(
    `${TEAM}limits: { chain: 2 }\nwebhooks: [HOOK]`,
  )
  const requests = kindsWhere(({ needsAnswer }) => needsAnswer)
  for (const kind of requests) await sam.send("human", `A ${KINDS[kind].label}`, { kind })
  const { id } = await human.call("addTask", { title: "Deploy", owner: "ralph" })
  await ralph.call("blockTask", { id, why: "No key" })
  await sam.send("ralph", "Is staging up?", { kind: "request", deadline: "50ms" })
  let last = await tess.send("ira", "Round 0")
  for (const agent of [ira, tess]) {
    await agent.call("take", { wait: true })
    last = await agent.reply(last.id, "And again")
  }

  expect(await followAll(requests.length + 3)).toEqual(expect.arrayContaining([...requests, "blocked_task"]))
})

test("a stall, a dialog in a window, and each of two dialogs of one agent", async () => {
  const team = await teamWithPhone(`dialogs: remote\n${TEAM}webhooks: [HOOK]`)
  for (const name of ["tess", "ralph"]) for (const event of ["start", "prompt"]) await sendHookEvent(team, name, event)
  await team.tess.call("claimTask", { id: (await team.tess.call("addTask", { title: "Test" })).id })
  await sendHookEvent(team, "tess", "halt", { error: "billing_error", errorKind: "account" })
  await sendHookEvent(team, "ralph", "dialog")
  await expect.poll(async () => (await team.human.call("status", {})).pending).toHaveLength(2)
  for (const command of ["git push", "dropdb shop"]) await holdDialog(team.repo, command)

  expect(await team.followAll(4)).toEqual(["stall", "permission", "permission", "permission"])
})

test("a task that no agent is there to take", async () => {
  const { human, followAll } = await teamWithPhone(`${TEAM}timing: { nudge: 1s, offline: 1s }\nwebhooks: [HOOK]`)
  await human.call("addTask", { title: "Deploy" })
  expect(await followAll(1)).toEqual(["stall"])
})

test("a spent budget, a broken link, a variable that is missing and an entry that waits for trust", async () => {
  const { run } = await scriptedModel("openai", "Here.")
  const hosted = `  ada: ${JSON.stringify({ run: { ...run, budget: 50 } })}\n`
  const { repo, human, followAll } = await teamWithPhone(`${TEAM}${hosted}webhooks: [HOOK, $UNSET]\n`)
  await human.send("ada", "Are you there?")
  const api = repo.at("../api")
  api.initGit()
  await repo.json("link", api.path)
  rmSync(api.path, { recursive: true })
  await repo.shell('echo "worktrees: { setup: make }" >> earshot.yaml')
  // Nothing tells a running hub that a folder has gone.
  await repo.json("stop")
  await repo.json("info")

  expect((await followAll(4)).sort()).toEqual(["budget", "link", "trust", "trust"])
})
