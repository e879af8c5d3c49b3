import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, traitsOf } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { CLAIM, finish, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, play, turn } from "./team.js"

const options = ["Red", "Blue"].map((label) => ({ label, description: label }))
const question = { question: "Which colour?", header: "Colour", options }

describe.each(sampled(CLIENT_NAMES, 0))("%s", (name) => {
  test("is reminded of its task and then reported, and is woken again after its turns have died", async () => {
    const team = await newStallTeam()
    const client = await team.open(name)
    const { model } = client

    model.script = inOrder(CLAIM, { say: "Which paint shall I use?" }, { say: "I asked above." })
    const told = await team.toldToRalph(() => team.assign(client))
    expect(told).toMatch(/has stopped with t1 unfinished.*\n> Which paint shall I use\?\n> \n> I asked above\.\n/)
    expect(model.requests.map(({ latest }) => latest.includes(REMINDER))).toEqual([false, false, true])
    await client.waitUntilIdle()

    // No reminder, in a turn that a person began.
    expect(await turn(client, "Use the green one")).toHaveLength(1)
    await team.expectNoStall(client)

    const goOn = "Your last turn was cut short by an API error. Go on with t1."
    const recovered = inOrder(
      meanwhile(() => team.untilStall(client, "api_error"), finish("t1")),
      { say: "Painted." },
    )
    model.script = (request) => (request.text.includes(goOn) ? recovered(request) : { fail: "bad_request" })
    await team.send(name, "Two coats.")
    await client.waitForScreen("Painted.")
    const { latest } = await client.waitForRequest(goOn)
    expect(latest.slice(latest.lastIndexOf("earshot mail."))).toContain("| Two coats.")
    await team.expectNoStall(client)

    // Some clients try again by themselves, and earshot wakes the others.
    model.script = () => ({ fail: "rate_limit", resetsAt: Date.now() + 2000 })
    await team.send(name, "And the door.")
    await team.untilStall(client, "rate_limit")
    expect((await play(client, [], async () => {})).requests[0].text).toContain("| And the door.")
    await team.expectNoStall(client)

    const before = model.requests.length
    model.script = () => ({ fail: "sign_in" })
    await team.send(name, "And the roof.")
    await team.untilListed(client, "has a sign-in or billing problem")
    expect(model.requests).toHaveLength(before + (traitsOf(name).signInTries ?? 1))
    const resumed = await play(client, [], () => team.earshot("resume", name))
    expect(resumed.requests[0].latest).toContain("| And the roof.")
    await team.expectNoStall(client)
  })
})

// Codex's long commands and its quitting work differently, so codex-stalls.test.ts has them.
describe.each(sampled(CLIENT_NAMES, 3).filter((name) => name !== "codex"))("%s", (name) => {
  test("shows what its dialogs ask, names a long tool call, and tells a signal from a quit", async () => {
    const team = await newStallTeam()
    const { sandbox } = team
    const client = await team.open(name, { permissions: "ask" })
    const command = "sh paint.sh"
    writeText(join(sandbox.repo, "paint.sh"), "until [ -e dry ]; do sleep 0.2; done\n")
    writeText(join(sandbox.repo, "earshot.yaml"), "timing: { silent: 2s }\n")
    const ask = traitsOf(name).asking?.(question)

    const steps = [CLAIM, ...(ask ? [ask] : []), { shell: command }, { say: "It is dry." }]
    await play(client, steps, async () => {
      await team.assign(client)
      if (ask) {
        await team.untilListed(client, "Which colour? (Red / Blue)")
        await team.untilStall(client, "dialog", "has a question for the human")
        await client.approve()
        await client.waitForRequest("Red")
      }
      await team.untilListed(client, command)
      await team.untilStall(client, "dialog", "asks for permission to use")
      await client.approve()

      await team.untilStall(client, "silent", "is in a long call of")
      writeText(join(sandbox.repo, "earshot.yaml"), "")
      writeText(join(sandbox.repo, "dry"), "")
    })

    process.kill(-client.terminal.pid, "SIGTERM")
    await team.untilStall(client, "ended", "has ended with t1 unfinished")
    await client.waitFor("to exit", () => client.terminal.hasExited())
    await client.resume()
    // Gemini CLI shows its prompt before the conversation has loaded, and drops what is typed in between.
    await client.waitForScreen("It is dry.")
    await client.waitUntilIdle()
    await turn(client, "Where were we")
    await team.expectNoStall(client)
    await client.quit()
    await team.untilStall(client, "ended", "was quit with t1 unfinished")
  })
})
