import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { Client } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { sandboxForTest } from "./harness/fixtures.js"
import { InstalledEarshot } from "./harness/installed-earshot.js"
import { inOrder } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { waitFor } from "./harness/wait.js"

const COMMANDS = { opencode: "opencode acp", gemini: "gemini --acp" }

/** A real coding agent as the member `coder`, in a repository whose hooks are set up for that client too. */
async function hosting(name, ...steps) {
  const sandbox = await sandboxForTest()
  new InstalledEarshot(sandbox)
  const client = await Client.create(name, sandbox, { script: inOrder(...steps), permissions: "ask" })
  const env = client.environment()
  const members = { coder: { role: "developer", run: { acp: COMMANDS[name], env: Object.keys(env) } }, tess: {} }
  writeText(join(sandbox.repo, "earshot.yaml"), JSON.stringify({ members }))
  const earshot = async (...args) => {
    const { stdout, stderr } = await sandbox.run(["earshot", ...args, "--json"], { env })
    expect(stdout, stderr).not.toMatch(/^\{"error"/)
    return JSON.parse(stdout)
  }
  await earshot("connect", name)
  await earshot("trust")
  const next = async () => {
    const [message] = (await earshot("wait", "--timeout", "100s", "--limit", "1")).messages
    expect(message.from, message.text).toBe("coder")
    return message
  }
  return { sandbox, earshot, next, model: client.model }
}

describe.for(["opencode", "gemini"])("%s over ACP", (name) => {
  test("it answers, calls earshot's tools, and keeps its session across turns and hubs", async () => {
    const { sandbox, earshot, next, model } = await hosting(
      name,
      { mcp: "msg_send", args: { to: "tess", text: "The door is blue." } },
      { say: "I told Tess." },
      { say: "Still blue." },
      { say: "Blue, as before." },
    )
    model.usage = { inputTokens: 1000, outputTokens: 50, parts: { cacheRead: 600, cacheWrite: 100, reasoning: 20 } }
    const { id } = await earshot("send", "coder", "Tell Tess about the door", "--kind", "request")
    expect(await next()).toMatchObject({ replyTo: id, text: "I told Tess." })
    expect((await earshot("read", "--as", "tess")).messages).toMatchObject([
      { from: "coder", text: "The door is blue." },
    ])
    expect(model.requests[0].text).toContain("You are coder (developer)")
    expect((await earshot("ask", "coder", "And now?")).text).toBe("Still blue.")

    // OpenCode reports only the last request of each turn.
    const requests = name === "opencode" ? 2 : 3
    expect((await earshot("usage")).members[0]).toEqual({
      name: "coder",
      turns: 2,
      input: 400 * requests,
      cached: 600 * requests,
      output: 50 * requests,
    })

    const { members } = await earshot("status")
    expect(members.find((one) => one.name === "coder")).toMatchObject({ state: "idle", hosted: { by: "acp" } })
    expect(
      members.filter((one) => one.client !== null),
      "windows that its hooks have opened",
    ).toEqual([])
    await earshot("stop")
    expect(processesWithHome(sandbox.home)).toEqual([])

    expect((await earshot("ask", "coder", "And after a restart?")).text).toBe("Blue, as before.")
    const { text, latest } = model.requests.at(-1)
    expect(text).toContain("Still blue.")
    expect(latest, "the hub needn't repeat the past").not.toContain("Still blue.")
  })

  test("it runs a command only when the human allows it", async () => {
    const { sandbox, earshot, next, model } = await hosting(
      name,
      { shell: "touch allowed" },
      { say: "Made it." },
      { shell: "touch denied" },
    )
    await earshot("send", "coder", "Make a file", "--kind", "request")
    const asked = await next()
    expect(`${asked.subject}\n${asked.text}`).toContain("touch allowed")
    expect((await earshot("status")).pending).toMatchObject([{ id: asked.id, from: "coder" }])
    expect(existsSync(join(sandbox.repo, "allowed"))).toBe(false)
    await earshot("reply", asked.id, "Allow once")
    expect((await next()).text).toBe("Made it.")
    expect(existsSync(join(sandbox.repo, "allowed"))).toBe(true)

    await earshot("send", "coder", "And another", "--kind", "request")
    await earshot("reply", (await next()).id, "Deny")
    expect((await next()).text).toBe("Done.")
    await waitFor("the model to be told", () => model.requests.length >= 4)
    expect(existsSync(join(sandbox.repo, "denied"))).toBe(false)
  })
})
