import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { modes, refusal, startTeam } from "../../../../test/support/team.js"

const TEAM = `
members:
  ralph: { groups: [qa] }
  tess: { groups: [qa] }
  ira: { groups: [ops] }
  Zoë: {}
  dana: { human: true }
`

onEachDatabase((dialect) => {
  test.for([
    ["@TESS", "direct", ["tess"]],
    ["tess, Tess", "direct", ["tess"]],
    ["zoe\u0308", "direct", ["Zoë"]],
    ["tess,ira", "multicast", ["tess", "ira"]],
    ["#QA", "multicast", ["tess"]],
    ["qa,tess,ops,ira", "multicast", ["tess", "ira"]],
    ["all", "broadcast", ["human", "tess", "ira", "Zoë", "dana"]],
    ["broadcast,qa", "broadcast", ["human", "tess", "ira", "Zoë", "dana"]],
  ])("a message to %s goes by the route %s, once to each and not back to its sender", async ([to, route, names]) => {
    const { ralph, tess } = await startTeam(dialect, TEAM)
    const receipt = await ralph.send(to, "Hello")
    expect([receipt.route, receipt.deliveries.map((delivery) => delivery.to)]).toEqual([route, names])
    expect(await tess.inbox()).toHaveLength(names.includes("tess") ? 1 : 0)
    expect(await ralph.inbox()).toEqual([])
  })

  test("an escalation goes to every human, unless it names one", async () => {
    const { ralph } = await startTeam(dialect, TEAM)
    const escalate = (to) => ralph.send(to, "Help", { kind: "escalation" })
    for (const to of [undefined, "human"])
      expect(await escalate(to)).toMatchObject({ route: "escalation", deliveries: [{ to: "human" }, { to: "dana" }] })
    expect(modes(await escalate("dana"))).toEqual({ dana: "wake" })
  })

  test("a message to a group of its sender alone is refused", async () => {
    const { ira } = await startTeam(dialect, TEAM)
    expect((await refusal(ira.send("ops", "Anyone?"))).message).toContain("would reach nobody")
  })

  test("a reply goes to the sender alone, and a follow-up to those who got the first message", async () => {
    const { ralph, tess } = await startTeam(dialect, TEAM)
    const { id } = await ralph.send("tess,ira", "Plan")
    expect(modes(await tess.reply(id, "Fine"))).toEqual({ ralph: "wake" })
    expect(modes(await ralph.reply(id, "One more thing"))).toEqual({ tess: "wake", ira: "wake" })
  })
})
