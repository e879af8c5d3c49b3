import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, texts } from "../../../test/support/team.js"

const TWINS = `
members:
  ada: { profile: Caching and queues. }
  bob: { profile: Caching and queues. }
  cy: { profile: Fonts and colours. }
`
const CLOSE = "Is caching on?"

/** ada and bob have signed up, and a close call has been posted. */
async function startNegotiation(dialect = "sqlite") {
  const team = await startTeam(dialect, TWINS)
  const [ada, bob, cy] = ["ada", "bob", "cy"].map(team.as)
  for (const agent of [ada, bob]) await agent.call("offers", {})
  const receipt = await team.human.send("general", CLOSE)
  const { id } = receipt
  return { ...team, ada, bob, cy, id, receipt, explain: () => team.human.call("explainRoute", { id }) }
}

test("a clear choice, and a close one that nobody has signed up for, have no delay", async () => {
  const team = await startTeam("sqlite", TWINS)
  expect((await team.human.send("general", CLOSE)).routing.final).toBe(true)
  await team.as("ada").call("offers", {})
  expect((await team.human.send("coordination", "Which fonts and colours?")).routing).toMatchObject({
    final: true,
    responders: ["cy"],
  })
})

onEachDatabase((dialect) => {
  test("a close call is offered once, wakes nobody meanwhile, and is decided when the window closes, after a restart too", async () => {
    const { receipt, ada, bob, human, id, explain, clock, restart } = await startNegotiation(dialect)
    expect(receipt).toMatchObject({ deliveries: [], request: { state: "open" }, routing: { final: false } })
    expect((await bob.call("offers", { reader: "one" })).offers).toMatchObject([
      { message: { id }, closesAt: "2030-01-07T09:00:02.000Z" },
    ])
    await restart()
    expect([(await bob.call("offers", { reader: "two" })).offers, await ada.inbox(), await bob.inbox()]).toEqual([
      [],
      [],
      [],
    ])
    await bob.call("claimRoute", { id, confidence: 0.99 })
    await clock.advance("1999ms")
    expect((await explain()).final).toBe(false)
    await clock.advance("1ms")
    expect(await explain()).toMatchObject({ final: true, responders: ["bob"], reason: "bob claimed it at 0.99" })
    expect(await human.states(id)).toEqual({ bob: "queued" })
  })
})

test.for([
  [["claim", 0.55], ["claim", 0.9], "solo", ["bob"]],
  [["claim", 0.6, "the cache keys"], ["claim", 0.8, "queue depth"], "parallel", ["bob", "ada"]],
  [["claim", 0.5, "the cache keys"], ["claim", 0.7, "queue depth"], "solo", ["bob"]],
  [["synthesize", 0.8, "cache keys"], ["synthesize", 0.75, "cache keys"], "synthesis", ["ada", "bob"]],
  [["synthesize", 0.8], ["claim", 0.75], "solo", ["ada"]],
  [["synthesize", 0.7], ["synthesize", 0.75], "solo", ["bob"]],
  [["defer"], ["claim", 0.1], "solo", ["bob"]],
  [["defer"], ["defer"], "solo", ["cy"]],
])("%j and %j give %s for %j, at once and in either order", async ([first, second, mode, responders]) => {
  for (const isReversed of [false, true]) {
    const { ada, bob, id, explain } = await startNegotiation()
    const bids = [
      [ada, first],
      [bob, second],
    ]
    for (const [agent, [action, confidence, scope]] of isReversed ? bids.toReversed() : bids)
      await agent.call(`${action}Route`, { id, confidence, scope })
    expect(await explain()).toMatchObject({ final: true, mode, responders })
  }
})

test("the sender's next message doesn't overtake a post that is undecided", async () => {
  const { human, ada, bob, receipt } = await startNegotiation()
  await human.send("ada,bob", "Never mind that")
  const responder = { ada, bob }[receipt.routing.responders[0]]
  expect(texts(await responder.read())).toEqual([CLOSE, "Never mind that"])
})

test("a post that is withdrawn in its window reaches nobody", async () => {
  const { human, id, clock } = await startNegotiation()
  await human.withdraw(id)
  await clock.advance("1h")
  expect(await human.states(id)).toEqual({})
})

test("an agent that has unsubscribed, or never fetched its offer, delays no further post", async () => {
  const { human, ada, clock, begin } = await startNegotiation()
  const waiting = await begin(
    ada.call("offers", { reader: "one" }).then(() => ada.call("offers", { reader: "one", wait: true })),
  )
  await clock.advance("2s")
  expect(await waiting.isBlocked()).toBe(true)
  expect(await ada.call("stopOffers", { reader: "one" })).toEqual({ negotiates: false })
  expect(await waiting.result).toEqual({ offers: [] })
  expect((await human.send("coordination", CLOSE)).routing.final).toBe(true)
})

test("a reader that has called stopReading is handed nothing, even if its connection seems open", async () => {
  const { human, cy, begin } = await startNegotiation()
  const waiting = await begin(cy.take({ wait: true, reader: "old" }))
  await Promise.all([cy.call("stopReading", { reader: "old" }), human.send("cy", "Hello")])
  expect(await waiting.result).toEqual([])
  expect(await cy.take({ reader: "new" })).toMatchObject([{ text: "Hello", attempt: 1 }])
})
