import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  async function limitedTo(limits, settings = THREE_AGENTS) {
    const team = await startTeam(dialect, settings)
    await team.human.call("join", { name: "lex" })
    await team.human.call("createRoom", { name: "legal", members: ["lex", "tess"] })
    const { token } = await team.human.call("createToken", { name: "lex", ...limits })
    return { ...team, lex: team.withToken(token) }
  }

  async function expectRefused(lex, calls) {
    for (const [operation, input] of calls)
      expect(await refusal(lex.call(operation, input)), JSON.stringify(input)).toMatchObject({
        code: "forbidden",
        message: expect.stringMatching(/^this token may not/),
      })
  }

  test("no operation lets a limited token reach someone outside its allowed recipients", async () => {
    const { lex, ralph, ira, human } = await limitedTo({ to: "qa,legal" })
    const asked = await ralph.request("lex", "May we?")
    const post = await ralph.request("general", "Who knows?")
    const given = await ralph.call("addTask", { title: "Given", owner: "lex" })
    const free = await ralph.call("addTask", { title: "Free", priority: "low" })
    const added = await lex.call("addTask", { title: "Psst", owner: "tess", priority: "urgent" })
    const sent = await lex.send("tess", "Psst")
    await lex.call("claimTask", { id: given.id })

    const text = "Psst"
    await expectRefused(lex, [
      ...["ira", "tess,ira", "all", "general", "legal,ira"].map((to) => ["send", { to, text }]),
      ["send", { replyTo: asked.id, text }],
      ["send", { replyTo: post.id, text }],
      ["send", { replaces: sent.id, to: "ira", text }],
      ["send", { kind: "escalation", text }],
      ["say", { text }],
      ["addTask", { title: text, owner: "ira" }],
      ["addTask", { title: text }],
      ["addTask", { title: text, owner: "lex" }],
      ["editTask", { id: added.id, owner: "ira" }],
      ["editTask", { id: added.id, owner: "" }],
      ["blockTask", { id: added.id, why: text }],
      ["blockTask", { id: given.id, why: text, affects: ["ira"] }],
      ["handOffTask", { id: given.id, to: "ira", text }],
      ["claimTask", { id: free.id }],
      ["claimNextTask", {}],
      ["deferRoute", { id: post.id, to: "ira" }],
      ["claimRoute", { id: post.id, scope: text }],
      ["createRoom", { name: "mine" }],
    ])
    for (const outsider of [ralph, ira, human]) expect(JSON.stringify(await outsider.inbox())).not.toContain(text)
    for (const to of ["tess", "qa", "legal", "lex"]) await lex.send(to, text)
  })

  test("a task's creator outside the token's recipients is told that the task ended, without the token's words", async () => {
    const { lex, ralph } = await limitedTo({ to: "tess" })
    const { id } = await ralph.call("addTask", { title: "Check it", owner: "lex" })
    await lex.call("finishTask", { id, result: "Psst", failed: true })
    expect(texts(await ralph.inbox())).toEqual([
      `There is news from lex on ${id}. Its token may not write to you, so see the task.`,
    ])
  })

  test("no operation lets a limited token send a kind that it isn't allowed", async () => {
    const { lex, ralph, tess } = await limitedTo({ kinds: "inform, status_update" })
    const asked = await ralph.request("lex", "May we?")
    const { id } = await ralph.call("addTask", { title: "Given", owner: "lex" })
    const sent = await lex.send("tess", "Noted", { kind: "heads_up" })
    const text = "Psst"
    await expectRefused(lex, [
      ["send", { to: "tess", text }],
      ["send", { to: "legal", text, kind: "question" }],
      ["send", { replyTo: asked.id, text }],
      ["send", { replaces: sent.id, text, kind: "request" }],
      ["say", { text }],
      ["addTask", { title: text, owner: "tess" }],
      ["blockTask", { id, why: text, affects: ["tess"] }],
      ["handOffTask", { id, to: "tess", text }],
    ])
    expect(texts(await tess.inbox())).toEqual(["Noted"])
  })

  test("a token's limits follow a rename, take human to mean every person, and don't apply to a rule's copies", async () => {
    const rule = "rules: [{ when: { from: lex }, then: { copy: ralph } }]"
    const { lex, human } = await limitedTo({ to: "tess,human" }, THREE_AGENTS + rule)
    await human.call("rename", { name: "tess", to: "theresa" })
    await human.call("join", { name: "ann", human: true })
    const reached = ({ deliveries }) => deliveries.map(({ to }) => to)
    expect(reached(await lex.send("theresa", "Hello"))).toEqual(["theresa", "ralph"])
    expect(reached(await lex.call("say", { text: "Hello" }))).toEqual(["human", "ann", "ralph"])
    expect((await refusal(lex.send("ira", "Hello"))).message).toBe(
      "this token may not write to ira: it may write only to theresa and human.",
    )
  })
})
