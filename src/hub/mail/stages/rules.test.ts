import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { modes, refusal, startTeam, THREE_AGENTS } from "../../../../test/support/team.js"

onEachDatabase((dialect) => {
  const withRules = (...rules) =>
    startTeam(dialect, `${THREE_AGENTS}rules:\n${rules.map((rule) => `  - ${rule}\n`).join("")}`)

  test.for([
    ["from: ralph", {}, { as: "ira" }],
    ["from: qa", { as: "tess", to: "ira" }, {}],
    ["to: tess", { to: "all" }, { to: "ira" }],
    ["to: qa", { to: "qa" }, {}],
    ["kind: [question, handoff]", { kind: "request" }, {}],
    ["tag: DB", { tags: ["db", "x"] }, { tags: ["x"] }],
    ["contains: drop table", { subject: "DROP TABLE users" }, { subject: "drop", text: "table" }],
    ["contains: drop table", { data: { steps: ["drop\ntable"] } }, { data: ["drop", "table"] }],
    ["contains: api, with: chang*", { text: "Changing the API" }, { text: "The API is up" }],
    ["from: ralph, kind: flag", { kind: "flag" }, { as: "ira", kind: "flag" }],
  ])("the condition { %s } holds for %j and not for %j", async ([when, matching, other]) => {
    const team = await withRules(`{ when: { ${when} }, then: { tag: hit } }`)
    const isHit = async ({ as = "ralph", ...rest }) =>
      (await team.human.show((await team.as(as).send("tess", "Hello", rest)).id)).tags.includes("hit")
    expect([await isHit(matching), await isHit(other)]).toEqual([true, false])
  })

  test("every rule that matches applies in order, and the receipt names each", async () => {
    const { ralph } = await withRules(
      "{ name: audit, then: { tag: seen, retain: true } }",
      "{ when: { from: ira }, then: { priority: urgent } }",
      "{ when: { tag: seen }, then: { priority: high, mode: quiet } }",
    )
    const { id, notes } = await ralph.send("human", "Hello")
    expect(notes).toEqual([
      'Rule "audit" applied: tagged seen; marked for keeping.',
      "Rule 3 applied: priority raised to high; mode set to quiet.",
    ])
    expect(await ralph.show(id)).toMatchObject({
      tags: ["seen"],
      retained: true,
      priority: "high",
      deliveries: [{ mode: "quiet" }],
    })
  })

  test("a rule never lowers a priority", async () => {
    const { ralph } = await withRules("{ then: { priority: high } }")
    const { id } = await ralph.send("tess", "Fire", { priority: "urgent" })
    expect((await ralph.show(id)).priority).toBe("urgent")
  })

  test("a rule that makes a quiet message urgent makes it wake", async () => {
    const { ralph } = await withRules("{ then: { priority: urgent } }")
    expect(modes(await ralph.send("tess", "Note", { kind: "heads_up" }))).toEqual({ tess: "wake" })
  })

  test("a copy is quiet, goes to nobody twice or to the sender, and is not its holder's to answer", async () => {
    const { ralph, ira } = await withRules("{ when: { kind: request }, then: { copy: [ira, tess, ralph] } }")
    const receipt = await ralph.request("tess", "Ready?")
    expect(modes(receipt)).toEqual({ tess: "wake", ira: "quiet" })
    await ira.reply(receipt.id, "I think so")
    expect(await ralph.requestState(receipt.id)).toBe("open")
  })

  test("a rule wakes only those that it names, and adds them as recipients if need be", async () => {
    const { ralph } = await withRules("{ then: { wake: qa } }")
    expect(modes(await ralph.send("ira", "Note", { kind: "heads_up" }))).toEqual({ ira: "quiet", tess: "wake" })
  })

  test("a rule that names nobody on the team says so, and the message still goes", async () => {
    const { ralph } = await withRules("{ then: { copy: architect } }")
    expect((await ralph.send("human", "Hi")).notes).toEqual(['Rule 1 applied: nobody here is called "architect".'])
  })

  test("a denied message is refused with the rule's reason, and reaches nobody", async () => {
    const { ralph, tess, ira } = await withRules(
      "{ then: { copy: ira } }",
      "{ when: { contains: password }, then: { deny: Use the vault } }",
    )
    expect(await refusal(ralph.send("tess", "The password is x"))).toMatchObject({
      code: "denied",
      message: expect.stringMatching(/rule 2 .*Use the vault/),
    })
    expect([await tess.inbox(), await ira.inbox()]).toEqual([[], []])
  })

  test("no rule keeps the hub's own escalation from the human", async () => {
    const { ralph, human, clock } = await withRules("{ when: { to: human }, then: { deny: true } }")
    await ralph.request("tess", "Ready?")
    await clock.advance("30m")
    expect(await human.inbox()).toMatchObject([{ kind: "escalation" }])
  })

  test("a rule still applies to a member that was renamed", async () => {
    const { ralph, human } = await withRules("{ then: { copy: ira } }")
    await human.call("rename", { name: "ira", to: "irene" })
    expect(modes(await ralph.send("tess", "Hi"))).toEqual({ tess: "wake", irene: "quiet" })
  })
})
