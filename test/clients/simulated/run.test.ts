import { existsSync } from "node:fs"
import { expect, test } from "vitest"
import { newMachine } from "./machine.js"

/** Claude Code and Codex are programs that run this script, with the arguments that they were given. */
async function withStandIn(script = 'printf "%s\\n" "name=$EARSHOT_AS" "$@"') {
  const machine = await newMachine({ installed: [] })
  for (const client of ["claude", "codex"]) machine.sandbox.addCommand(client, ["sh", "-c", script, client])
  const printed = async (...args: string[]) => (await machine.attempt(["run", ...args])).stdout.split("\n").slice(0, -1)
  return { machine, printed }
}

test("run connects the client if need be, and starts it under the chosen name, which can be written to", async () => {
  const { machine } = await withStandIn()
  const run = () => machine.attempt(["run", "claude", "--as", "rita"])
  expect(await run()).toMatchObject({
    status: 0,
    stdout: "name=rita\n",
    stderr: expect.stringContaining("is connected"),
  })
  expect(await run()).toMatchObject({ status: 0, stdout: "name=rita\n", stderr: "" })
  expect((await machine.earshot("send", "rita", "Hello.")).deliveries).toMatchObject([{ to: "rita" }])
})

test("the client gets its arguments as they were given", async () => {
  const { printed } = await withStandIn()
  const args = ["--model=m", "first", "-p", "- it's $HOME", "", "--resume", "id"]
  expect(await printed("claude", ...args)).toEqual(["name=", ...args])
  expect(await printed("claude", "--as", "rita", "--", "--json", "--help")).toEqual(["name=rita", "--json", "--help"])
  expect(await printed("claude", "--", "mcp", "--", "x")).toEqual(["name=", "mcp", "--", "x"])
  expect(await printed("claude", "--model", "m", "--as", "rita", "--", "--json")).toEqual([
    "name=rita",
    "--model",
    "m",
    "--json",
  ])
})

test("a named Codex stays on the shared daemon, without which it could not be woken before its first prompt", async () => {
  const { printed } = await withStandIn()
  expect(await printed("codex", "--as", "rita", "resume")).toEqual(["name=rita", "resume"])
  expect(await printed("codex", "--as", "rita", "exec", "Go.")).toEqual(["name=rita", "exec", "Go."])
  expect(await printed("codex")).toEqual(["name="])
})

test.for([
  ["exit 7", 7],
  ["kill -TERM $$", 143],
])("after a client that ends with %s, its status is %i", async ([script, status]) => {
  const { machine } = await withStandIn(script)
  expect((await machine.attempt(["run", "claude"])).status).toBe(status)
})

test("run ignores Ctrl+C, which the terminal sends to the client, and passes SIGTERM on", async () => {
  const { machine } = await withStandIn('trap "exit 9" TERM; echo ready; while :; do read line; echo "$line"; done')
  const running = machine.start(["earshot", "run", "claude"])
  await expect.poll(running.stdout, { timeout: 60_000 }).toBe("ready\n")
  running.child.kill("SIGINT")
  running.child.kill("SIGTERM")
  expect((await running.ended).status).toBe(9)
})

test("a name that is a human's, held by another window or no name at all is refused before the client starts", async () => {
  const { machine } = await withStandIn()
  const env = { CLAUDE_PID: String(machine.newProcess().pid), EARSHOT_AS: "rita" }
  await machine.attempt(["hook", "claude"], { env, input: '{"hook_event_name":"SessionStart","session_id":"one"}' })
  const causes = { "@Human": "is a human", RITA: "open in another claude window", all: "is taken", "a b": "name" }
  for (const [name, cause] of Object.entries(causes)) {
    const outcome = await machine.attempt(["run", "codex", "--as", name])
    expect(outcome, name).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(cause) })
  }
  expect(existsSync(machine.pathOf(".codex"))).toBe(false)
})

test("a client that is not installed, or whose settings are broken, is not started", async () => {
  const { machine } = await withStandIn()
  machine.write("~/.claude.json", "{oops")
  for (const [client, cause] of Object.entries({ gemini: "not on your PATH", claude: ".claude.json" }))
    expect(await machine.attempt(["run", client])).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    })
})
