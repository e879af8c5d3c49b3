import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import { waitFor } from "./harness/wait.js"
import { answer, meanwhile, newTeam, play, turn, WAKE_TEXT } from "./team.js"

// The client's folder has only an invitation, so all that it tells the hub goes over HTTP with a token.

describe.each(sampled(CLIENT_NAMES, 1))("%s, in a folder that has accepted an invitation", (name) => {
  test("is woken by its own MCP server, gets mail during a turn, answers as its member, and is offline once closed", async () => {
    const team = await newTeam({ isRemote: true })
    const client = await team.open(name)

    const ask = () => team.earshot("ask", name, "What is six times seven?", "--timeout", "60s", "--as", "ralph")
    const { begun, requests } = await play(client, [answer("Forty-two.")], ask)
    expect(begun).toMatchObject({ from: name, text: "Forty-two.", via: "api" })
    expect(requests[0].text).toContain(`You are ${name} on an earshot team.`)
    expect(requests[0].latest).toMatch(WAKE_TEXT)

    const news = meanwhile(() => team.send(name, "The schema has changed."), { shell: "echo one" })
    expect((await turn(client, "Get to work", news))[1].latest).toContain("| The schema has changed.")
    await team.settle(client)
    await team.wake(client, "One more thing.")
    expect(await team.wakesOf(name)).toBe(2)
    expect(await team.member(name)).toMatchObject({ client: name, whyNoWake: null })
    expect((await team.sandbox.run(["earshot", "doctor", name])).stdout).toContain(`where this folder is ${name}`)

    await client.quit()
    await team.untilState(name, "offline")
  })
})

test("Gemini CLI's wake waits for a draft to go, which only its own machine can see", async () => {
  const team = await newTeam({ isRemote: true })
  const client = await team.open("gemini")
  await team.untilState("gemini", "idle")
  await client.type("x")
  const { id } = await team.send("gemini", "When you have a moment.")
  await client.type(" half a thought")
  expect([await team.wakesOf("gemini"), await client.draft()]).toEqual([0, "x half a thought"])

  await client.eraseDraft()
  await waitFor("the mail to be read", async () => (await team.stateOf(id)) === "read")
})

test("Gemini CLI is told again who it is after compaction, which only its own transcript shows", async () => {
  const team = await newTeam({ isRemote: true })
  const client = await team.open("gemini")
  client.model.usage.inputTokens = 50_000
  await turn(client, "One")
  expect((await turn(client, "Two"))[0].latest).not.toContain("You are gemini")
  await client.compact()
  expect((await team.wake(client, "After the summary.")).latest).toContain("You are gemini on an earshot team.")
})

test("once its MCP server runs, Claude Code is woken through its inbox socket, not the fallback", async () => {
  const team = await newTeam({ isRemote: true })
  const client = await team.open("claude")
  await turn(client, "Who is here", { mcp: "team" })
  await team.settle(client)
  expect((await team.wake(client, "Hello.")).latest).toContain("Another Claude session sent a message")
})

test("outside tmux, the hub is told that Gemini CLI can't be woken", async () => {
  const team = await newTeam({ isRemote: true })
  await team.open("gemini", { command: ["env", "-u", "TMUX", "-u", "TMUX_PANE", "gemini"] })
  await team.untilState("gemini", "idle")
  const { deliveries } = await team.send("gemini", "When you have a moment.")
  expect(deliveries[0].absence).toBe("idle, and will see it at its next turn: Gemini CLI can be woken only in tmux")
})
