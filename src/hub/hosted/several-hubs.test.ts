import { describe, expect, inject, test } from "vitest"
import { interceptCommits } from "../../../test/support/databases.js"
import { listening, NEVER, scriptedModel } from "../../../test/support/hosted.js"
import { startHubs } from "../../../test/support/hubs.js"

async function startTrustedHubs(more: object) {
  const settings = JSON.stringify({ name: "shop", ...more })
  const hubs = await startHubs(settings)
  const human = hubs.at(hubs.away, "human")
  await human.call("trust", {})
  const bot = async () => (await human.call("status", {})).members.find(({ name }) => name === "bot")
  return { ...hubs, human, bot, startSecond: () => hubs.startHub(settings) }
}

describe.skipIf(!inject("postgres"))("with several hubs", () => {
  test("each turn runs once, and each webhook is called once", async () => {
    const [model, webhook] = [await scriptedModel("openai"), await listening(() => ({}))]
    const { human, at, away, sql, startSecond } = await startTrustedHubs({
      members: { bot: { run: model.run }, tess: {} },
      webhooks: [webhook.url],
    })
    await startSecond()
    for (let round = 0; round < 8; round++) {
      await at(away, "tess").request("human", `Question ${round}`)
      await human.call("answer", { id: (await human.request("bot", `Round ${round}`)).id, wait: true })
    }
    await expect.poll(() => sql("select id from webhook_calls where due is null")).toHaveLength(8)
    expect([model.requests.length, webhook.requests.length]).toEqual([8, 8])
  })

  test("the turn of a hub that has lost the database is taken over when its lease ends, and answered once", async () => {
    const model = await scriptedModel("openai", () => NEVER, "From the second.")
    const { human, home, clock, loggedErrors, bot, startSecond } = await startTrustedHubs({
      members: { bot: { run: model.run } },
    })
    const { id } = await human.request("bot", "Go")
    await expect.poll(() => model.requests).toHaveLength(1)
    const second = await startSecond()
    const reconnect = interceptCommits(home.teams.database, () => Promise.reject(new Error("cut off")))
    await clock.advance("59s")
    expect([(await bot()).state, model.requests.length]).toEqual(["working", 1])
    await clock.advance("1s")
    await second.as("human").call("resume", {})
    expect((await human.call("answer", { id, wait: true })).text).toBe("From the second.")
    await expect.poll(() => model.requests[0].isClosed).toBe(true)
    reconnect()
    await home.close()
    expect((await human.call("history", { member: "bot" })).messages.map(({ text }) => text)).toEqual([
      "From the second.",
      "Go",
    ])
    loggedErrors.length = 0
  })

  test("a webhook's call is taken over too", async () => {
    const answers = [NEVER]
    const webhook = await listening(() => answers.shift())
    const { at, away, clock, startSecond } = await startTrustedHubs({ members: ["tess"], webhooks: [webhook.url] })
    await at(away, "tess").request("human", "Ship it?")
    await expect.poll(() => webhook.requests).toHaveLength(1)
    await startSecond()
    await clock.advance("1m")
    await expect.poll(() => webhook.requests).toHaveLength(2)
    expect(webhook.requests[1].headers["webhook-id"]).toBe(webhook.requests[0].headers["webhook-id"])
  })

  test("a hub outside the repository runs nothing, and says so", async () => {
    const { human, home, away, bot, startSecond } = await startTrustedHubs({
      members: { bot: { run: { command: "cat" } } },
    })
    await expect.poll(bot).toMatchObject({ state: "idle" })
    await away.teams.pulse()
    await home.close()
    await away.teams.pulse()
    await expect.poll(bot).toMatchObject({ state: "offline" })
    const { id, notes } = await human.request("bot", "Echo")
    expect(notes).toEqual(["bot is waiting for a hub that is started in the team's repository."])
    await startSecond()
    expect((await human.call("answer", { id, wait: true })).text).toBe("Echo")
  })
})
