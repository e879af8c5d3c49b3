import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"
import { parseInvitation } from "../../core/invitation.js"

const SETTINGS = `
members:
  ralph: { role: lead }
  tess: { role: tester }
  lex: { profile: Knows licences. }
timing: { lease: 1h }
`

/** The guest lex holds one of everything, with a token that lasts ten minutes. */
async function startWithGuest(dialect = "sqlite") {
  const team = await startTeam(dialect, SETTINGS)
  const { human, ralph, tess } = team
  const lex = team.withToken((await human.call("createToken", { name: "lex", expires: "10m" })).token)
  await human.call("createRoom", { name: "legal", members: "lex,tess" })
  await lex.call("reserve", { patterns: ["src"] })
  await lex.call("claimTask", { id: (await ralph.call("addTask", { title: "Check the licences" })).id })
  const post = await human.send("general", "Which licences do we use?")
  const request = await tess.request("lex", "Is MIT fine?")
  await lex.take()
  await lex.call("claimRoute", { id: post.id })
  const holdings = async () => ({
    reserved: (await human.call("reservations", {})).reservations.length,
    owner: (await human.call("task", { id: "t1" })).owner,
    hasPost: (await human.call("explainRoute", { id: post.id })).responders.includes("lex"),
    request: await tess.requestState(request.id),
    lease: (await tess.states(request.id)).lex,
    room: (await human.call("rooms", {})).rooms.at(-1).members.join(),
  })
  return Object.assign(team, { lex, holdings, post, request })
}

const HELD = { reserved: 1, owner: "lex", hasPost: true, request: "open", lease: "delivered", room: "human,tess,lex" }
const RELEASED = { reserved: 0, owner: null, hasPost: false, request: "timed_out", lease: "queued", room: "human,tess" }

async function expectReleased(team) {
  const { human, ralph, tess, post, request } = team
  expect(await team.holdings()).toEqual(RELEASED)
  expect(texts(await human.inbox())).toContain(
    `lex's last token has ended, so 1 reservation ended; it no longer owns t1; nobody waits for its answer to ${post.id} and ${request.id}; it has left legal.`,
  )
  expect(texts(await ralph.inbox()).join()).toContain("has no owner now, since lex has no token any more.")
  expect(texts(await tess.inbox()).join()).toContain("timed out: lex has no token any more.")
}

onEachDatabase((dialect) => {
  test("all that a guest holds ends when its token expires, with its open streams, and people are told", async () => {
    const team = await startWithGuest(dialect)
    const { cursor } = await team.lex.call("audit", {})
    const stream = await team.begin(team.lex.call("audit", { after: cursor, tag: "none", wait: true }))
    await team.clock.advance("9m")
    expect(await team.holdings()).toEqual(HELD)
    await team.clock.advance("1m")
    expect((await refusal(stream.result)).message).toContain("this token expired")
    await expectReleased(team)
  })
})

test.for([
  ["is revoked", ({ human }) => human.call("revokeToken", { name: "lex" })],
  ["is given up", ({ lex }) => lex.call("leave", {})],
  ["expires while no hub runs", ({ restart }) => restart({ downFor: "11m" })],
  [
    "expires, and was stored without a timer",
    async ({ sql, restart }) => {
      await sql("delete from timers where kind = 'token_expiry'")
      await restart({ downFor: "11m" })
    },
  ],
])("all that a guest holds ends, once, when its token %s", async ([, end]) => {
  const team = await startWithGuest()
  await end(team)
  await expectReleased(team)
  const notices = await team.human.inbox()
  await team.restart()
  expect(await team.human.inbox()).toEqual(notices)
})

test("a guest that retires holds nothing either", async () => {
  const team = await startWithGuest()
  await team.human.call("retire", { name: "lex" })
  await team.human.call("join", { name: "lex" })
  expect(await team.holdings()).toMatchObject({ reserved: 0, owner: null, request: "timed_out", room: "human,tess" })
  expect((await team.holdings()).lease).not.toBe("delivered")
})

test.for([
  ["rotated", ({ human }) => human.call("rotateToken", { name: "lex" })],
  [
    "replaced by invitation",
    async ({ human, withToken }, id) => {
      const { invitation } = await human.call("invite", { name: "lex", replaces: id })
      await withToken(parseInvitation(invitation).secret).call("accept", {})
    },
  ],
  [
    "revoked while it has another",
    async ({ human, tokenFor }, id) => {
      await tokenFor("lex")
      await human.call("revokeToken", { name: "lex", id })
    },
  ],
])("nothing ends with a token that is %s", async ([, change]) => {
  const team = await startWithGuest()
  await change(team, (await team.human.call("tokens", {})).tokens[0].id)
  expect(await team.holdings()).toEqual(HELD)
})

test("a member that works on the hub's machine loses only what it reserved by token", async () => {
  const { human, ralph, tess, withToken, tokenFor } = await startTeam("sqlite", SETTINGS)
  await withToken(await tokenFor("tess")).call("reserve", { patterns: ["by-token.ts"] })
  await tess.call("reserve", { patterns: ["local.ts"] })
  await tess.call("claimTask", { id: (await ralph.call("addTask", { title: "Test" })).id })
  await human.call("revokeToken", { name: "tess" })
  expect((await human.call("reservations", {})).reservations).toMatchObject([{ pattern: "local.ts" }])
  expect(await human.call("task", { id: "t1" })).toMatchObject({ owner: "tess", state: "active" })
  expect(texts(await tess.inbox())).toEqual(["tess's last token has ended, so 1 reservation ended."])
})

test("without a token a guest is routed nothing and its senders are warned, until it has a new one", async () => {
  const { human, tess, withToken, tokenFor } = await startTeam("sqlite", SETTINGS)
  const responders = async () => (await human.send("general", "Which licences do we use?")).routing.responders
  await tokenFor("lex")
  await human.call("revokeToken", { name: "lex" })
  expect(await human.inbox()).toEqual([])
  expect(await responders()).not.toContain("lex")
  expect((await tess.send("lex", "Hello")).notes).toContain("lex can't read it until the human gives out a new token.")

  const lex = withToken(await tokenFor("lex"))
  expect(texts(await lex.inbox())).toEqual(["Hello"])
  expect(await responders()).toEqual(["lex"])
})

test("a guest takes only so many free tasks, and creates only so many rooms", async () => {
  const { ralph, withToken, tokenFor } = await startTeam("sqlite", SETTINGS)
  const lex = withToken(await tokenFor("lex"))
  for (let count = 0; count < 20; count++) {
    await lex.call("claimTask", { id: (await ralph.call("addTask", { title: "Check" })).id })
    await lex.call("createRoom", { name: `room${count}` })
  }
  const { id } = await ralph.call("addTask", { title: "One more" })
  for (const [operation, input] of [
    ["claimTask", { id }],
    ["claimNextTask", {}],
    ["editTask", { id, owner: "lex" }],
    ["createRoom", { name: "another" }],
  ])
    expect((await refusal(lex.call(operation, input))).message, operation).toContain("20")
  await lex.call("finishTask", { id: "t1", result: "Fine." })
  expect(await lex.call("claimTask", { id })).toMatchObject({ owner: "lex" })
})

test("the free tasks that a guest has blocked count among those that it holds", async () => {
  const { ralph, withToken, tokenFor } = await startTeam("sqlite", SETTINGS)
  const lex = withToken(await tokenFor("lex"))
  const blockAnother = async () =>
    lex.call("blockTask", { id: (await ralph.call("addTask", { title: "Check" })).id, why: "No" })
  for (let count = 0; count < 20; count++) await blockAnother()
  expect((await refusal(blockAnother())).message).toContain("20 that it owns or has blocked")
  await ralph.call("unblockTask", { id: "t1" })
  expect(await blockAnother()).toMatchObject({ state: "blocked" })
})
