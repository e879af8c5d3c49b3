import { readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, traitsOf } from "./harness/client.js"
import { answer, meanwhile, newTeam, play, turn, WAKE_TEXT } from "./team.js"

describe.each(CLIENT_NAMES)("%s", (name) => {
  test("is woken before and after its first prompt and replies through MCP, but not by quiet or passive mail", async () => {
    const team = await newTeam()
    const client = await team.open(name)
    const ask = (text: string) => team.earshot("ask", name, text, "--timeout", "60s", "--as", "ralph")

    const first = await play(client, [answer("Forty-two.")], () => ask("What is six times seven?"))
    expect(first.begun).toMatchObject({ from: name, text: "Forty-two.", via: "mcp" })
    expect(first.requests[0].text).toContain(`You are ${name} on an earshot team.`)
    expect(first.requests[0].latest).toMatch(WAKE_TEXT)
    // The mail appears once, in its frame, so the wake text holds none of it.
    expect(first.requests[0].text.match(/.*\n.*six times seven.*/g)).toEqual([
      expect.stringMatching(/request from ralph.*\n\| What is six times seven\?/),
    ])

    await turn(client, "Carry on")
    await team.send(name, "The nightly report.", "--kind", "ingest")
    await team.send(name, "The build is green.", "--kind", "status_update")
    await team.settle(client)
    const second = await play(client, [answer("Fifty-six.")], () => ask("And seven times eight?"))
    expect(second.begun).toMatchObject({ from: name, text: "Fifty-six." })
    expect(second.requests[0].latest).toContain("| And seven times eight?")
    expect(second.requests[0].latest).toContain("| The build is green.")
    expect(second.requests[1].text).not.toContain("The nightly report.")

    await team.settle(client)
    expect(client.model.requests).toHaveLength(5)
    expect(await team.wakesOf(name)).toBe(2)
  })
})

describe.each(sampled(CLIENT_NAMES, 2))("%s", (name) => {
  test("gets mail after the next tool call or as its turn ends, and not a byte when nothing is new", async () => {
    const team = await newTeam()
    const client = await team.open(name)

    const busy = await turn(
      client,
      "Get to work",
      meanwhile(() => team.send(name, "The schema has changed."), { shell: "echo one" }),
      meanwhile(() => team.send(name, "The port has changed.", "--kind", "heads_up"), { shell: "ls /nowhere" }),
      meanwhile(() => team.send(name, "The host has changed."), { mcp: "team" }),
      meanwhile(() => team.send(name, "One last thing."), { say: "Finished." }),
    )
    expect(busy[1].latest).toMatch(/message from ralph to \w+, (just now|\d+ ?s ago)\n\| The schema has changed\./)
    expect(busy[2].latest).toContain("| The port has changed.")
    expect(busy[3].latest).toContain("| The host has changed.")
    expect(busy[4].latest).toContain("| One last thing.")

    const thanks = () => team.send(name, "Thank you for Tuesday.", "--kind", "gratitude")
    const thanked = await turn(client, "Go on", meanwhile(thanks, { shell: "echo more" }))
    expect(thanked).toHaveLength(2)
    expect(thanked[1].text).not.toContain("Thank you for Tuesday.")
    expect((await turn(client, "What else"))[0].latest).toContain("| Thank you for Tuesday.")

    client.model.usage.inputTokens = 60_000
    const marks = join(team.sandbox.repo, ".git", "earshot", "all-clear")
    const endedEarly = async () => expect(readdirSync(marks)).toContainEqual(expect.stringMatching(/\.seen$/))
    const quiet = await turn(client, "Nothing is new", { shell: "echo two" }, meanwhile(endedEarly, { shell: "ls" }))
    expect(quiet).toHaveLength(3)
    for (const { latest } of quiet) expect(latest).not.toMatch(/earshot|hook|ralph/i)
    expect(await team.wakesOf(name)).toBe(0)

    await team.settle(client)
    expect(await team.member(name)).toMatchObject({ client: name, context: traitsOf(name).contextShare, unread: 0 })
  })

  test("spends no request on a wake whose mail was withdrawn meanwhile", async () => {
    const team = await newTeam()
    const client = await team.open(name)
    await turn(client, "Say hello")

    const whileHeld = team.installed.holdHook("before", /you have mail/)
    const { id } = await team.send(name, "Never mind.")
    await whileHeld(() => team.earshot("withdraw", id, "--as", "ralph"))
    await team.settle(client)

    expect((await team.wake(client, "This one counts.")).text).not.toContain("Never mind.")
    expect(client.model.requests).toHaveLength(2)
    expect(await team.wakesOf(name)).toBe(2)
  })
})
