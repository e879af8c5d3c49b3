import { expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { newRepository } from "../support/cli.js"

const SHORT_TIMEOUT = { EARSHOT_HUB_TIMEOUT: "600ms" }

test("commands name a frozen hub and the way out, stop ends it, and a send that is repeated is stored once", async () => {
  const repo = newRepository()
  const { pid, url } = await repo.json("info")
  const { token } = await repo.json("token", "create", "ira")
  process.kill(pid, "SIGSTOP")

  const withTimeout = repo.withEnv(SHORT_TIMEOUT)
  const commands = ["send tess Hello", "ask tess Ready?", "status", "wait", "info", "export backup"]
  const [remote, doctor, ...local] = await Promise.all([
    withTimeout.withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token }).run("wait", "--json"),
    withTimeout.run("doctor"),
    ...commands.map((command) => withTimeout.run(...command.split(" "), "--json")),
  ])
  const message = `the hub at ${url} (process ${pid}) has stopped answering.`
  const error = { code: "hub_unreachable", message, hint: expect.stringContaining("earshot stop ends it") }
  expect(local).toMatchObject(commands.map(() => ({ status: 1, json: { error } })))
  expect(remote.json.error.message).toBe(`the hub at ${url} has stopped answering.`)
  expect(doctor.stdout).toContain("has stopped answering")

  expect(await repo.withEnv({ EARSHOT_HUB_TIMEOUT: "2s" }).json("stop")).toEqual({ stopped: true })
  expect(isRunning(pid)).toBe(false)
  const [send, ask] = local.map(({ json }) => /--key (\S+),/.exec(json.error.hint)?.[1])
  await repo.json("send", "tess", "Hello", "--key", send)
  expect((await repo.run("ask", "tess", "Ready?", "--key", ask, "--timeout", "0s")).status).toBe(3)
  expect((await repo.json("history")).messages.map(({ text }) => text).sort()).toEqual(["Hello", "Ready?"])
})

test("a time limit that is no duration is refused", async () => {
  const { status, stderr } = await newRepository().withEnv({ EARSHOT_HUB_TIMEOUT: "soon" }).run("status")
  expect([status, stderr]).toEqual([2, expect.stringContaining('EARSHOT_HUB_TIMEOUT is wrong: "soon" is not')])
})
