import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a member that joins can be written to by name and group, and joining again changes only what is given", async () => {
    const { human, ralph, restart, member } = await startTeam(dialect)
    await human.call("join", { name: "@Sam", role: "writer", groups: "QA,docs" })
    await human.call("join", { name: "sam", profile: "Writes the docs." })
    await restart()
    expect(await member("Sam")).toMatchObject({ role: "writer", profile: "Writes the docs.", groups: ["qa", "docs"] })
    expect(modes(await ralph.send("qa", "Hi"))).toEqual({ tess: "wake", Sam: "wake" })
  })

  test("members, groups, rooms and the hub share one set of names", async () => {
    const { human } = await startTeam(dialect)
    for (const name of ["Earshot", "all", "broadcast", "general", "coordination", "QA"]) {
      expect((await refusal(human.call("join", { name }))).code, name).toBe("conflict")
      expect((await refusal(human.call("rename", { name: "ira", to: name }))).code, name).toBe("conflict")
    }
    expect((await refusal(human.call("rename", { name: "ira", to: "TESS" }))).code).toBe("conflict")
    for (const groups of ["tess", "sam", "all"])
      expect((await refusal(human.call("join", { name: "sam", groups }))).code, groups).toBe("conflict")
  })

  test("a name is letters of any script, digits, _ and -", async () => {
    const { human } = await startTeam(dialect)
    for (const name of ["测试", "परीक्षक", "dev_2-b", "007", "constructor"]) {
      await human.call("join", { name })
      expect((await human.send(name, "Hi")).deliveries).toMatchObject([{ to: name }])
    }
    for (const name of ["", "two words", "a,b", "../x", "🤖", "a\0", "x".repeat(65)])
      expect((await refusal(human.call("join", { name }))).code, name).toBe("invalid_input")
  })

  test("a renamed member keeps its mail, history, requests and token, also across a restart", async () => {
    const { human, ralph, tess, withToken, tokenFor, restart, member } = await startTeam(dialect)
    const holder = withToken(await tokenFor("tess"))
    await tess.send("ralph", "Before")
    const { id } = await ralph.request("tess", "Ready?")
    await human.call("rename", { name: "tess", to: "tina" })
    await restart()
    expect(await holder.read()).toMatchObject([{ id, to: ["tina"] }])
    await holder.reply(id, "Yes")
    expect(await ralph.requestState(id)).toBe("answered")
    expect((await human.call("history", { member: "tina" })).messages).toMatchObject([
      { from: "tina" },
      { id },
      { from: "tina", text: "Before" },
    ])
    expect([await member("tess"), await member("tina")]).toMatchObject([undefined, { role: "tester", groups: ["qa"] }])
    expect((await refusal(ralph.send("tess", "Hi"))).message).toContain("Did you mean tina?")
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("whoever takes a name that was given up gets none of its former holder's mail", async () => {
    const { human, ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "Private")
    await human.call("rename", { name: "tess", to: "tina" })
    await human.call("join", { name: "tess" })
    expect((await tess.call("history", {})).messages).toEqual([])
  })

  test("a retired member can't send or be written to, is left out of groups, and keeps its history", async () => {
    const { human, ralph, tess, restart, member } = await startTeam(dialect)
    await tess.send("ralph", "Goodbye")
    await human.call("retire", { name: "tess" })
    await restart()
    expect((await member("tess")).state).toBe("retired")
    expect((await refusal(tess.send("ralph", "Hi"))).code).toBe("retired")
    expect((await refusal(ralph.send("tess", "Hi"))).code).toBe("retired")
    expect(modes(await ralph.send("all", "Hi"))).toEqual({ human: "wake", ira: "wake" })
    expect(texts((await human.call("history", { member: "tess" })).messages)).toEqual(["Goodbye"])
  })

  test("retiring ends a member's wait, and joining again brings it back with an empty inbox", async () => {
    const { human, ralph, tess, begin } = await startTeam(dialect)
    await ralph.send("tess", "Old", { kind: "heads_up" })
    const wait = await begin(tess.take({ wait: true }))
    await human.call("retire", { name: "tess" })
    expect((await refusal(wait.result)).code).toBe("retired")
    await human.call("join", { name: "tess" })
    expect(texts(await tess.read())).toEqual([])
  })

  test("the member human stays, and no agent can make, rename or retire a human", async () => {
    const { human, ralph } = await startTeam(dialect)
    expect((await refusal(human.call("retire", { name: "human" }))).code).toBe("conflict")
    expect((await refusal(human.call("rename", { name: "human", to: "dana" }))).code).toBe("conflict")
    await human.call("join", { name: "dana", human: true })
    for (const [operation, input] of [
      ["join", { name: "ralph", human: true }],
      ["rename", { name: "dana", to: "d" }],
      ["retire", { name: "dana" }],
    ])
      expect((await refusal(ralph.call(operation, input))).code, operation).toBe("forbidden")
  })
})
