import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a say reaches every human once, needs no answer, and its display is searched and limited like text", async () => {
    const team = await startTeam(dialect, `${THREE_AGENTS}  alice: { human: true }\nlimits: { size: 100 }`)
    const said = { text: "OK", display: "**Twelve** passed", key: "k" }
    const { id } = await team.tess.call("say", said)
    expect(await team.tess.call("say", said)).toMatchObject({ id, duplicate: true })
    await team.restart()
    for (const person of [team.human, team.as("alice")])
      expect(await person.read()).toMatchObject([{ kind: "say", text: "OK", display: said.display, request: null }])
    expect((await team.human.call("search", { words: "twelve" })).messages).toHaveLength(1)
    expect((await refusal(team.tess.call("say", { text: "Hi", display: "x".repeat(100) }))).code).toBe("too_large")
    expect((await refusal(team.tess.call("say", { text: " ", display: "x" }))).message).toContain("empty")
  })

  test("a human counts as listening while a call of theirs waits, and for a moment after it was served", async () => {
    const { human, tess, ira, clock, begin } = await startTeam(dialect)
    const listening = async () => (await tess.call("say", { text: "Hello" })).listening
    const follow = async (who, rest) =>
      begin(who.call("audit", { after: (await human.call("audit", {})).cursor, wait: true, ...rest }))

    const others = [await follow(human, {}), await follow(ira, { listening: true })]
    others[1].result.catch(() => {})
    expect(await listening()).toEqual([])

    const watching = await follow(human, { listening: true })
    await expect.poll(listening).toEqual(["human"])
    await watching.result
    expect(await listening()).toEqual(["human"])
    await clock.sleep("3s")
    expect(await listening()).toEqual([])
  })
})
