import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import { COMPACTION_SUMMARY } from "./harness/model/model-server.js"
import { newTeam, play, turn } from "./team.js"

describe.each(sampled(CLIENT_NAMES, 0))("%s", (name) => {
  test("keeps its name and mail when it is cleared, resumed or restarted, and is never woken while closed", async () => {
    const team = await newTeam()
    const client = await team.open(name)
    await turn(client, "Remember the heron")

    await team.send(name, "Sent before the clearing.", "--kind", "heads_up")
    await client.clear()
    const [cleared] = await turn(client, "Remember the otter")
    expect(cleared.text).not.toContain("heron")
    expect(cleared.text).toContain(`You are ${name} on an earshot team.`)
    expect(cleared.latest).toContain("| Sent before the clearing.")
    expect((await team.wake(client, "Sent after the clearing.")).text).toContain("otter")

    await client.quit()
    const receipt = await team.send(name, "Sent while it was closed.")
    expect(receipt.deliveries[0].absence).toMatch(/^offline, last seen/)
    await team.untilState(name, "offline")
    expect(await team.wakesOf(name)).toBe(1)
    const resumed = await play(client, [], () => client.resume())
    expect(resumed.requests[0].latest).toContain("| Sent while it was closed.")
    expect(resumed.requests[0].text).toContain("otter")
    await team.settle(client)

    await client.kill()
    expect(await team.member(name)).toMatchObject({ state: "offline", lastSeen: expect.any(String) })
    await team.send(name, "Sent after the crash.")
    await team.untilState(name, "offline")
    expect(await team.wakesOf(name)).toBe(2)
    const restarted = await play(client, [], () => client.open())
    expect(restarted.requests[0].latest).toContain("| Sent after the crash.")
    expect(restarted.requests[0].text).toContain(`You are ${name} on an earshot team.`)
    expect(restarted.requests[0].text).not.toContain("otter")

    expect(client.model.requests).toHaveLength(5)
    expect(await team.names()).toEqual([name, "human", "ralph"].sort())
  })

  test("is reminded once of an answer that it only printed, and again of who it is after compaction", async () => {
    const team = await newTeam()
    await team.earshot("join", name, "--role", "reviewer")
    const client = await team.open(name)

    const { begun: request, requests } = await play(client, [{ say: "It is forty-two." }], () =>
      team.send(name, "What is six times seven?", "--kind", "request"),
    )
    expect(requests[1].latest).toContain(`you have not answered ${request.id} from ralph`)
    const { messages } = await team.earshot("wait", "--timeout", "60s", "--as", "ralph")
    expect(messages).toHaveLength(1)
    expect(messages[0].text).toContain(`${name} ended its turn without answering your request ${request.id}`)
    expect(messages[0].text).toContain("> It is forty-two.")
    expect((await team.earshot("show", request.id)).request.state).toBe("open")
    await team.settle(client)
    expect(client.model.requests).toHaveLength(2)

    client.model.usage.inputTokens = 50_000
    expect(await turn(client, "One more")).toHaveLength(1)
    await client.compact()
    const compacted = await team.wake(client, "After the summary.")
    expect(compacted.text).toContain(COMPACTION_SUMMARY)
    const greeting = compacted.text.slice(compacted.text.lastIndexOf(`You are ${name}`))
    expect(greeting).toContain(`You are ${name} (reviewer) on an earshot team.`)
    expect(greeting).toMatch(/Teammates: .*ralph \(lead\b/)
    expect(greeting).toContain(`You owe an answer to ${request.id} (request from ralph)`)
  })

  test("is woken in the conversation on screen, not in the one that was cleared", async () => {
    const team = await newTeam()
    const client = await team.open(name)
    await turn(client, "Remember the heron")
    await client.clear()

    const woken = await team.wake(client, "Is anyone there?")
    expect(woken.text).not.toContain("heron")
    expect(woken.text).toContain(`You are ${name} on an earshot team.`)
  })
})
