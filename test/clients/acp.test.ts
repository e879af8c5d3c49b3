import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { Client } from "./harness/client.js"
import { mergeIntoJsonFile, writeText } from "./harness/files.js"
import { sandboxForTest } from "./harness/fixtures.js"
import { InstalledEarshot } from "./harness/installed-earshot.js"
import { inOrder } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { waitFor } from "./harness/wait.js"

const COMMANDS = { opencode: "opencode acp", gemini: "gemini --acp" }

/** A real coding agent as the member `coder`. */
async function hosting(name, script, { isTrusted = true } = {}) {
  const sandbox = await sandboxForTest()
  new InstalledEarshot(sandbox)
  const client = await Client.create(name, sandbox, { script, permissions: "ask", isTrusted })
  // Gemini CLI asks before any MCP tool, and OpenCode if it is told to.
  if (name === "opencode")
    mergeIntoJsonFile(join(sandbox.home, ".config", "opencode", "opencode.json"), {
      permission: { "earshot_*": "ask" },
    })
  const env = client.environment()
  const members = { coder: { role: "developer", run: { acp: COMMANDS[name], env: Object.keys(env) } }, tess: {} }
  writeText(join(sandbox.repo, "earshot.yaml"), JSON.stringify({ members }))
  const earshot = async (...args) => {
    const { stdout, stderr } = await sandbox.run(["earshot", ...args, "--json"], { env })
    expect(stdout, stderr).not.toMatch(/^\{"error"/)
    return JSON.parse(stdout)
  }
  await earshot("trust")
  const next = async () => {
    const [message] = (await earshot("wait", "--timeout", "100s", "--limit", "1")).messages
    expect(message.from, message.text).toBe("coder")
    return message
  }
  return { sandbox, earshot, next, model: client.model }
}

describe.for(["opencode", "gemini"])("%s over ACP", (name) => {
  test("it answers, calls earshot's tools unasked, and keeps its session across turns and hubs", async () => {
    const { sandbox, earshot, next, model } = await hosting(
      name,
      inOrder(
        { mcp: "msg_send", args: { to: "tess", text: "The door is blue." } },
        { say: "I told Tess." },
        { say: "Still blue." },
        { say: "Blue, as before." },
      ),
    )
    model.usage = { inputTokens: 1000, outputTokens: 50, parts: { cacheRead: 600, cacheWrite: 100, reasoning: 20 } }
    const { id } = await earshot("send", "coder", "Tell Tess about the door", "--kind", "request")
    expect(await next()).toMatchObject({ replyTo: id, text: "I told Tess." })
    expect((await earshot("read", "--as", "tess")).messages).toMatchObject([
      { from: "coder", text: "The door is blue." },
    ])
    expect(model.requests[0].text).toContain("You are coder (developer)")
    expect((await earshot("ask", "coder", "And now?")).text).toBe("Still blue.")

    const requests = 3
    expect((await earshot("usage")).members[0]).toEqual({
      name: "coder",
      turns: 2,
      input: 400 * requests,
      cached: 600 * requests,
      output: 50 * requests,
    })

    const { members, pending } = await earshot("status")
    const hosted = { by: "acp", tokens: { today: 1050 * requests } }
    expect(members.find((one) => one.name === "coder")).toMatchObject({ state: "idle", hosted })
    expect(pending).toEqual([])
    await earshot("connect", name)
    await earshot("stop")
    expect(processesWithHome(sandbox.home)).toEqual([])

    expect((await earshot("ask", "coder", "And after a restart?")).text).toBe("Blue, as before.")
    const { text, latest } = model.requests.at(-1)
    expect(text).toContain("Still blue.")
    expect(latest, "the hub needn't repeat the past").not.toContain("Still blue.")
    const windows = (await earshot("status")).members.filter((one) => one.client !== null)
    expect(windows, "windows that its hooks have opened").toEqual([])
  })

  test("it runs a command only when the human allows it", async () => {
    const { sandbox, earshot, next, model } = await hosting(
      name,
      inOrder({ shell: "touch allowed" }, { say: "Made it." }, { shell: "touch denied" }),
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

  test("mail that its model refuses is set aside, and the mail behind it is answered", async () => {
    const script = ({ text }) => (text.includes("A poisoned word") ? { fail: "bad_request" } : { say: "Fine." })
    const { earshot, model } = await hosting(name, script)
    const refused = await earshot("send", "coder", "A poisoned word", "--kind", "request", "--as", "tess")
    const harmless = await earshot("send", "coder", "Something harmless", "--kind", "request", "--as", "tess")
    await waitFor("the model to be asked", () => model.requests.length > 0)
    const next = async () => (await earshot("wait", "--as", "tess", "--timeout", "80s", "--limit", "1")).messages[0]
    expect(await next()).toMatchObject({
      ref: { value: refused.id },
      text: expect.stringMatching(/refused it|error for it/),
    })
    expect(await next()).toMatchObject({ replyTo: harmless.id, text: "Fine." })
  })
})

test("the humans are told that Gemini CLI has no tools in a folder that it doesn't trust", async () => {
  const { earshot, model } = await hosting("gemini", inOrder({ say: "Hello." }), { isTrusted: false })
  expect((await earshot("ask", "coder", "Hi")).text).toBe("Hello.")
  expect(model.requests[0].tools.join()).not.toContain("msg_send")
  const [warning] = (await earshot("status")).pending
  expect((await earshot("show", warning.id)).text).toContain("trust the folder")
})
