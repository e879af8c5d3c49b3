import { writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { newFolder } from "../../../../test/support/cli.js"

// The real OpenCode runs this plugin in test/clients. It can't be made to refuse a prompt, so a stand-in does here.

test.for([
  ["fails", () => Promise.reject(new Error("busy"))],
  ["is refused", async () => ({ error: { name: "NotFoundError" } })],
])("mail whose prompt %s goes along with the next one", async ([, promptAsync]) => {
  const { path } = newFolder()
  const hook = `#!/bin/sh\ncase "$(cat)" in *'"halt"'*lastText*) echo '{"text":"The mail"}';; *) echo '{}';; esac\n`
  writeFileSync(join(path, "earshot"), hook, { mode: 0o755 })
  vi.stubEnv("PATH", path + delimiter + process.env.PATH)
  vi.stubEnv("OPENCODE_PID", String(process.pid))
  onTestFinished(() => void vi.unstubAllEnvs())
  const messages = async () => ({ data: [{ info: {}, parts: [] }] })
  const { Earshot } = await import("./opencode-plugin.js")
  const plugin = await Earshot({
    directory: path,
    client: { session: { get: async () => ({}), messages, promptAsync } },
  })
  const type = async (text) => {
    const parts = [{ id: "part", type: "text", text }]
    await plugin["chat.message"]({ sessionID: "ses" }, { message: {}, parts })
    return parts.map((part) => part.text)
  }

  await type("First")
  await plugin.event({ event: { type: "session.idle", properties: { sessionID: "ses" } } })
  expect([await type("Second"), await type("Third")]).toEqual([["Second", "The mail"], ["Third"]])
})

test("in a fork of OpenCode that was started from its shell, the plugin does nothing", async () => {
  vi.stubEnv("OPENCODE_PID", String(process.ppid))
  onTestFinished(() => void vi.unstubAllEnvs())
  const { Earshot } = await import("./opencode-plugin.js")
  expect(await Earshot({ directory: "/shop", client: {} })).toEqual({})
})
