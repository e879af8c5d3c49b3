import { expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, traitsOf } from "./harness/client.js"
import { COMPACTION_SUMMARY } from "./harness/model/model-server.js"
import { inOrder } from "./harness/model/script.js"
import { meanwhile, newTeam, turn } from "./team.js"

const EACH_REQUEST = { inputTokens: 2000, outputTokens: 50, parts: { cacheRead: 1600, cacheWrite: 100, reasoning: 20 } }
const costOf = (requests: number) => ({ input: 400 * requests, cached: 1600 * requests, output: 50 * requests })

test.each(sampled(CLIENT_NAMES, 2))(
  "%s's tokens are counted once, with a subagent, compaction and a fork",
  async (name) => {
    const team = await newTeam()
    const env = { EARSHOT_AS: "ada" }
    const client = await team.open(name, { env })
    const { model } = client
    model.usage = EACH_REQUEST
    await team.earshot("task", "add", "Count the beans")
    const task = (action: string, text?: string) => ({ mcp: "task", args: { action, id: "t1", text } })
    await turn(client, "Take it", task("claim"), task("done", "Seven"))

    let finish = () => {}
    const isFinished = new Promise<void>((resolve) => {
      finish = resolve
    })
    const parent = inOrder(
      { delegate: "Sweep the floor" },
      meanwhile(() => isFinished, { say: "All swept." }),
    )
    model.script = (request) => {
      if (request.text.includes("Hand it over")) return parent(request)
      finish()
      const result = { tool: "complete_task", args: { result: { response: "Swept." } } }
      return request.tools.includes("complete_task") ? result : { say: "Swept." }
    }
    await client.prompt("Hand it over")
    await client.waitForScreen("All swept.")
    await team.settle(client, "ada")
    await client.compact()
    await client.quit()

    // A client that can't fork a conversation resumes it.
    const { forkArgs, omitsCompactionUsage } = traitsOf(name)
    if (forkArgs) await client.open({ args: forkArgs, env }).then(() => turn(client, "Go on"))
    else await client.headless("Go on", { args: client.resumeLatestArgs, env })
    expect(model.requests.at(-1).text).toContain(COMPACTION_SUMMARY)

    const tokens = omitsCompactionUsage
      ? { ...costOf(model.requests.length), isPartial: true }
      : costOf(model.requests.length + model.compactionRequests.length)
    // The news that a subagent has finished may start a turn of its own.
    const ada = { name: "ada", turns: expect.toBeOneOf([3, 4]), ...tokens }
    await expect
      .poll(() => team.earshot("usage"), { timeout: 30_000 })
      .toEqual({ members: [ada], tasks: [{ name: "t1", turns: 1, ...costOf(3) }] })
  },
)
