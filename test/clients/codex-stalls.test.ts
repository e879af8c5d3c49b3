import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { codex } from "../../src/shared/clients/adapters/codex.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { CLAIM, newStallTeam } from "./stall-team.js"
import { newTeam, WAKE_TEXT } from "./team.js"

// What stalls.test.ts can't show of Codex. `status` inspects every window, so it isn't asked while a dead turn is unseen.

const options = ["Red", "Blue"].map((label) => ({ label, description: label }))
const questions = [{ id: "colour", header: "Colour", question: "Which colour?", options }]

test("started with a first prompt, Codex is woken after a 429, and its dialogs, a long call and its quitting show", async () => {
  const team = await newStallTeam()
  const { sandbox } = team
  const command = "touch begun && sh paint.sh"
  writeText(join(sandbox.repo, "paint.sh"), "until [ -e dry ]; do sleep 0.2; done\n")
  await team.earshot("connect", "codex")
  const script = inOrder(
    CLAIM,
    { fail: "rate_limit" },
    { tool: "request_user_input", args: { questions } },
    { tool: "exec_command", args: { cmd: command, yield_time_ms: 250 } },
    ({ latest }) => {
      const id = Number(latest.match(/session ID (\d+)/)?.[1])
      return { tool: "write_stdin", args: { session_id: id, chars: "", yield_time_ms: 300_000 } }
    },
    { say: "It is dry." },
  )
  const client = await team.create("codex", { script, permissions: "ask" })
  await team.assign(client)
  await client.launch({ args: ["--enable", "default_mode_request_user_input", ...codex.standaloneArgs([]), "Paint"] })
  await client.trustHooks()
  expect((await client.waitForRequest(WAKE_TEXT)).latest).toContain("Go on with t1.")

  await team.untilStall(client, "dialog", "Which colour? (Red / Blue)")
  await client.waitForScreen("enter to submit answer")
  await client.terminal.press("Enter")
  await team.untilStall(client, "dialog", command)
  await client.approve()

  writeText(join(sandbox.repo, "earshot.yaml"), "timing: { silent: 2s }\n")
  await team.untilStall(client, "silent", "is in a long call of")
  writeText(join(sandbox.repo, "earshot.yaml"), "")
  writeText(join(sandbox.repo, "dry"), "")
  await client.waitForScreen("It is dry.")
  await client.waitUntilIdle()

  await client.quit()
  await team.untilStall(client, "ended", "was quit with t1 unfinished")
})

test("a hub that is killed comes back by itself, and finds that Codex's turn has died and then that its terminal has", async () => {
  const team = await newStallTeam()
  const client = await team.open("codex")
  const killHub = () => {
    process.kill(JSON.parse(readFileSync(join(team.sandbox.repo, ".git/earshot/hub.json"), "utf8")).pid, "SIGKILL")
    return { fail: "server" } as const
  }
  client.model.script = inOrder(CLAIM, killHub, () => new Promise(() => {}))
  await team.assign(client)
  await client.waitForRequest("Your last turn was cut short by an API error.")

  expect(await team.toldToRalph(() => client.kill())).toContain("codex has ended with t1 unfinished")
})

test("on another machine, Codex gets its mail again after its turn has died, and is reported when it is killed", async () => {
  const team = await newTeam({ isRemote: true })
  const client = await team.open("codex")
  client.model.script = inOrder({ fail: "bad_request" }, CLAIM, () => new Promise(() => {}))
  await team.earshot("task", "add", "Paint the shed", "--owner", "codex", "--as", "ralph")
  const again = await client.waitForRequest("Your last turn was cut short by an API error.")
  expect(again.latest).toContain("Paint the shed")
  await client.waitFor("to claim its task", () => client.model.requests.length === 3)

  await client.kill()
  await client.waitFor("to be reported", async () => (await team.member("codex")).stall?.cause === "ended")
  expect((await team.member("codex")).stall.detail).toContain("has ended with t1 unfinished")
})
