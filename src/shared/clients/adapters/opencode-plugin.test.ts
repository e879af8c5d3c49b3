import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { newFolder } from "../../../../test/support/cli.js"
import { pluginText } from "./common/plugin-text.js"

// The real clients run this plugin in test/clients. A stand-in does here what they can't be made to do.

/** Loads the plugin as `connect` writes it for this client. `hook` is the code that stands in for earshot. */
async function loadPlugin(client: string, env: Record<string, number>, session = {}, hook = "") {
  const { path } = newFolder()
  const [file, script] = [join(path, "earshot.mjs"), join(path, "hook.cjs")]
  writeFileSync(script, `const input = JSON.parse(require("node:fs").readFileSync(0, "utf8")); ${hook}`)
  writeFileSync(
    file,
    pluginText("opencode-plugin.js", { client, command: [process.execPath, script], afterToolPrefix: [] }),
  )
  for (const [name, pid] of Object.entries(env)) vi.stubEnv(name, String(pid))
  onTestFinished(() => void vi.unstubAllEnvs())
  const { Earshot } = await import(file)
  return Earshot({ directory: path, client: { session } })
}

test.for([
  ["fails", () => Promise.reject(new Error("busy"))],
  ["is refused", async () => ({ error: { name: "NotFoundError" } })],
])("mail whose prompt %s goes along with the next one", async ([, promptAsync]) => {
  const hook = `if ("lastText" in input) console.log('{"text":"The mail"}')`
  const messages = async () => ({ data: [{ info: {}, parts: [] }] })
  const session = { get: async () => ({}), messages, promptAsync }
  const plugin = await loadPlugin("opencode", { OPENCODE_PID: process.pid }, session, hook)
  const type = async (text) => {
    const parts = [{ id: "part", type: "text", text }]
    await plugin["chat.message"]({ sessionID: "ses" }, { message: {}, parts })
    return parts.map((part) => part.text)
  }

  await type("First")
  await plugin.event({ event: { type: "session.idle", properties: { sessionID: "ses" } } })
  expect([await type("Second"), await type("Third")]).toEqual([["Second", "The mail"], ["Third"]])
})

test("in Kilo, started from OpenCode's shell, only the plugin that was written for Kilo does anything", async () => {
  const env = { OPENCODE_PID: process.ppid, KILO_PID: process.pid }
  expect(await loadPlugin("opencode", env)).toEqual({})
  const config = {}
  await (await loadPlugin("kilo", env)).config(config)
  expect(config.mcp.earshot.command.slice(-3)).toEqual(["mcp", "--client", "kilo"])
})

test.for([
  [{ dismissed: true }, "Done"],
  [{ accepted: { label: "Review" } }, "Done\n\nMail for prompt"],
])("a suggestion of Kilo's that ends with %j is given mail only if a request follows", async ([metadata, output]) => {
  const hook = `console.log(JSON.stringify({ text: input.hasNoRoom ? "" : "Mail for " + input.event }))`
  const session = { get: async () => ({}), messages: async () => ({ data: [] }) }
  const plugin = await loadPlugin("kilo", { KILO_PID: process.pid }, session, hook)
  const result = { output: "Done", metadata }
  await plugin["tool.execute.after"]({ sessionID: "ses", callID: "call" }, result)
  expect(result.output).toBe(output)
})
