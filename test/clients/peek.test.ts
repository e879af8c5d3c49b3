import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import { inOrder } from "./harness/model/script.js"
import { waitFor } from "./harness/wait.js"
import { newTeam, play, turn } from "./team.js"

const LONG_CALL = "until [ -e go ]; do sleep 0.1; done"

test.each(sampled(CLIENT_NAMES, 0))(
  "peek shows %s in a long call, and after it was killed, at no cost to it",
  async (name) => {
    const team = await newTeam()
    const client = await team.open(name)
    const peek = () => team.earshot("peek", name)
    const callsIn = ({ recent }) => recent?.map(({ text, state }) => [text, state])

    await play(client, [{ shell: "echo one" }, { shell: "exit 3" }, { shell: LONG_CALL }], async () => {
      await client.prompt("Go")
      await waitFor("the long call", async () => (await peek()).recent?.length === 3)
      const seen = await peek()
      expect(seen).toMatchObject({ name, state: "working", stall: null, lastText: null, screen: null })
      expect(callsIn(seen)).toEqual([
        ["echo one", "done"],
        ["exit 3", "failed"],
        [LONG_CALL, "running"],
      ])
      writeFileSync(join(team.sandbox.repo, "go"), "")
    })

    // In the middle of a turn, the last words come from the transcript.
    client.model.script = inOrder(() => new Promise(() => {}))
    await client.prompt("Think")
    await client.kill()
    await team.untilState(name, "offline")
    const left = await peek()
    expect(left.lastText).toMatch(/^That is all/)
    expect(callsIn(left).at(-1)).toEqual([LONG_CALL, "done"])
    expect([client.model.requests.length, await team.wakesOf(name)]).toEqual([5, 0])
  },
)

test("of an agent that earshot started, a person and a lead see the dialog, the screen and the way in", async () => {
  const team = await newTeam()
  const script = inOrder({ shell: "touch secret.txt" })
  const scout = await team.create("claude", { permissions: "ask", script })
  const command = ["earshot", "worktree", "create", "scout", "--agent", "claude", "--prompt", "Go.", "--json"]
  const { program } = JSON.parse((await team.sandbox.run(command, { env: scout.environment() })).stdout)
  await scout.adopt(program.session)
  await scout.waitForDialog()
  await team.untilState("scout", "waiting")

  const { stdout } = await team.sandbox.run(["earshot", "peek", "scout"])
  expect(stdout.split("\n").slice(0, 3)).toEqual([
    expect.stringMatching(/^scout {2}waiting for you/),
    expect.stringContaining("touch secret.txt"),
    expect.stringMatching(/^To answer: tmux .*attach/),
  ])
  expect(stdout).toMatch(/\nScreen\n.*Do you want to proceed\?/s)

  const lead = await team.open("opencode", { env: { EARSHOT_AS: "ralph" } })
  const [, afterTool, afterShell] = await turn(
    lead,
    "Look",
    { mcp: "team", args: { peek: "scout" } },
    { shell: "earshot peek scout" },
  )
  for (const { latest } of [afterTool, afterShell]) expect(latest).toMatch(/\nScreen:\n.*\| +Do you want to proceed\?/s)
})
