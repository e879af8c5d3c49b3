import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { lines, teamInRepository } from "../../../../test/support/overlaps.js"
import { startStallTeam } from "../../../../test/support/stalls.js"
import { refusal, startTeam } from "../../../../test/support/team.js"
import { jsonLines } from "../../../../test/support/transcripts.js"
import { createCaller } from "../../team/gateway.js"

async function signIn(team) {
  const callerWith = (token, purpose) => createCaller(team.hub.dispatcher, { token, purpose, via: "page", hubUrl: "" })
  const code = new URL((await team.human.call("signInLink", {})).url).searchParams.get("code")
  const page = callerWith((await callerWith(code, "sign_in").call("signIn", { code })).cookie, "page")
  return {
    page,
    overview: () => page.call("overview", {}),
    cardOf: async (name: string) => (await page.call("memberCards", {})).cards.find((card) => card.name === name),
    stalled: async (name: string) => (await page.call("stalledAgent", { name })).agent,
  }
}

onEachDatabase((dialect) => {
  test("a card has the task under way and the tokens that were counted", async () => {
    const team = await startStallTeam(dialect)
    const { cardOf } = await signIn(team)
    await team.human.call("addTask", { title: "Later", owner: "ada" })
    const ada = await team.open("ada")
    const transcript = join(team.root, "ada.jsonl")
    await ada.hook("prompt", { transcript })
    await ada.as.call("claimTask", { id: (await ada.as.call("addTask", { title: "Now" })).id })
    const message = { id: "m1", model: "scripted", usage: { input_tokens: 1200, output_tokens: 34 } }
    const timestamp = new Date(team.clock.now() + 1).toISOString()
    writeFileSync(transcript, jsonLines({ type: "assistant", timestamp, message }))
    await team.advance("1s")
    await team.human.call("usage", {})
    expect(await cardOf("ada")).toMatchObject({ task: { id: "t2" }, taskCount: 2, tokens: { count: 1234 } })
    expect(await cardOf("bob")).toMatchObject({ task: null, branch: null, tokens: null })
  })

  test("the overview counts unread mail as the conversations do, and has cards for only a few of many", async () => {
    const names = Array.from({ length: 30 }, (_, index) => `w${index}`)
    const team = await startTeam(dialect, `members: [${names}]`)
    const { page, overview } = await signIn(team)
    for (const kind of ["message", "inform", "ingest"]) await team.as("w1").send("human", "The build is red", { kind })
    await team.human.call("addTask", { title: "Mend it", owner: "w29" })
    await team.human.call("pause", { name: "w29" })
    const { unread, members, cards } = await overview()
    const { partners } = await page.call("conversations", {})
    expect([unread, partners.reduce((sum, partner) => sum + partner.unread, 0)]).toEqual([2, 2])
    expect([members.length, cards.length, cards[0].name, cards[1].name]).toEqual([31, 6, "w29", "w1"])
  })
})

test("the overview has the conflicts, and each agent's branch", async () => {
  const { team, agent, overlaps } = await teamInRepository()
  for (const name of ["ada", "bob"]) (await agent(name)).commit("a.txt", lines({ 1: name }))
  await overlaps()
  const { conflicts, cards } = await (await signIn(team)).overview()
  expect(conflicts).toMatchObject([{ members: ["ada", "bob"], conflicts: ["a.txt"] }])
  expect(cards.map(({ branch }) => branch)).toEqual([null, "feat/ada", "feat/bob", null])
})

test("a stall that only the lead was told of can be seen, with the last words as they were written", async () => {
  const team = await startStallTeam("sqlite")
  const { overview, stalled } = await signIn(team)
  await (await team.atWork("ada")).stop("Which of these?\n\n  src/**/__init__.py")
  await team.advance("2s")
  const { pending, members } = await overview()
  expect([pending, members.find(({ name }) => name === "ada").stall.cause]).toEqual([[], "stopped"])
  expect(await stalled("ada")).toMatchObject({
    quote: { title: "Its last words", text: "Which of these?\n\n  src/**/__init__.py" },
    told: ["lena"],
    tasks: [{ id: "t1", owner: "ada" }],
    remedies: ["reply"],
  })
  expect(await stalled("bob")).toBeNull()
})

test("no remedy is offered that can't work, and the page restarts no window that earshot didn't start", async () => {
  const team = await startStallTeam("sqlite")
  const { page, stalled } = await signIn(team)
  const [ada, bob, cy] = [await team.atWork("ada"), await team.atWork("bob"), await team.atWork("cy")]
  await ada.fail("billing_error", { errorKind: "account" })
  await bob.fail("rate_limit", { errorKind: "rate_limit" })
  await cy.kill()
  await team.advance("1s")
  await page.call("overview", {})
  const offers = await Promise.all(["ada", "bob", "cy"].map(stalled))
  expect(offers.map(({ stall, remedies }) => [stall.cause, ...remedies])).toEqual([
    ["api_error", "retry"],
    ["rate_limit"],
    ["ended"],
  ])
  expect((await refusal(page.call("repeatStart", { name: "cy" }))).message).toContain("earshot hasn't started it")
})
