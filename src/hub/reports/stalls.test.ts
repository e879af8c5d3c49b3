import { expect, test } from "vitest"
import { listening, setVariables } from "../../../test/support/hosted.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { viewEvent } from "../../cli/views/event.js"
import { viewStatus } from "../../cli/views/status.js"
import { describeReceipt } from "../../contract/wording/receipt.js"

const SECRET = "xylophone"
const BILLING = { errorKind: "account", errorText: `The key ${SECRET} has no credit` }

const statusText = async ({ human }) => viewStatus(await human.call("status", {})).replace(/\s+/g, " ")
const standupOf = async (member) => (await member.call("standup", {})).markdown

async function withWebhook() {
  const { url, requests } = await listening(() => ({}))
  setVariables({ HOOK: url })
  const team = await startStallTeam("sqlite", "webhooks: { away: $HOOK }")
  await team.human.call("trust", {})
  return Object.assign(team, { requests })
}

test("an outage is one item with one command, and one call of a webhook however its members recover", async () => {
  const team = await withWebhook()
  const windows = [await team.atWork("ada"), await team.atWork("bob"), await team.atWork("cy")]
  for (const window of windows) await window.fail("billing_error", BILLING)
  await team.advance("2s")
  const [item, ...others] = await team.listed()
  expect(others).toEqual([])
  expect(item).toMatchObject({ members: ["ada", "bob", "cy"], command: "earshot resume" })
  expect(item.summary).toMatch(/^API errors have stopped ada, bob and cy\. For example, ada .*billing.*xylophone/)
  expect(await statusText(team)).toMatch(
    /^Needs you \(1\) API errors have stopped .* earshot resume #.* ada stalled API/,
  )
  await expect.poll(() => team.requests).toHaveLength(1)

  await windows[0].as.call("finishTask", { id: "t1", result: "Done after all" })
  await windows[0].wake()
  await windows[0].stop()
  await team.human.call("pause", { name: "lena" })
  expect(await team.listed()).toMatchObject([
    { since: item.since, members: ["bob", "cy"], command: "earshot resume bob; earshot resume cy" },
  ])
  await team.as("ada").request("human", "Anything else?")
  await expect.poll(() => team.requests.map(({ body }) => body.data.kind)).toEqual(["stall", "request"])
})

test("a ring is said once", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.atWork("ada", { from: team.human }), await team.atWork("bob", { from: team.human })]
  await ada.as.request("bob", "Which port?")
  await bob.as.request("ada", "Which host?")
  for (const window of [ada, bob, ada, bob]) await window.stop()
  await team.advance("2s")
  const [{ summary, members }] = await team.listed()
  expect(members).toEqual(["ada", "bob"])
  for (const text of [summary, await statusText(team), await standupOf(team.human)])
    expect(text.match(/ada waits for bob/g)).toHaveLength(1)
})

test("what a stalled agent or its client said reaches the human, and no webhook, guest, room or event", async () => {
  const team = await withWebhook()
  await team.human.call("join", { name: "gus" })
  const guest = team.withToken(await team.tokenFor("gus"))
  const from = team.human
  const [ada, bob, cy] = [
    await team.atWork("ada", { from }),
    await team.atWork("bob", { from }),
    await team.atWork("cy", { from }),
  ]
  await ada.stop(`Is the password ${SECRET}?`)
  await bob.fail("billing_error", BILLING)
  await cy.hook("dialog", { dialog: { kind: "permission", tool: "Bash", text: `login ${SECRET}` } })
  expect((await team.pending()).map(({ summary }) => summary)).toEqual([expect.stringContaining(`login ${SECRET}`)])
  await team.advance("2s")
  expect((await statusText(team)).match(new RegExp(SECRET, "g"))).toHaveLength(3)
  const notice = (await team.human.inbox()).find(({ text }) => text.includes(SECRET))
  await team.human.reply(notice.id, "Go on")

  const { id } = await team.human.send("general", "How is the team doing?")
  const answer = (await team.human.call("history", {})).messages.find(({ replyTo }) => replyTo === id)
  expect(answer.text).toMatch(/^\*\*Stalled\*\*\n\n- ada has stopped .* Try `earshot peek ada`/)
  await expect.poll(() => team.requests.map(({ body }) => body.data.kind)).toEqual(["permission", "stall"])
  const seen = [answer, team.requests, await team.human.call("audit", { limit: 1000 }), await standupOf(team.human)]
  for (const reader of [guest, ada.as, team.withToken(await team.tokenFor("lena"))]) {
    for (const operation of ["status", "standup", "history", "me"]) seen.push(await reader.call(operation, {}))
    seen.push(await reader.send("bob", "Are you there?"))
  }
  expect(JSON.stringify(seen)).not.toContain(SECRET)
})

test("status, the standup, the log and receipts lead with a stall that the lead is dealing with", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.stop("Shall I use A or B?")
  expect(await statusText(team)).toMatch(
    /^Stalled \(1\) ada has stopped with t1 unfinished.*A or B\?.* earshot peek ada/,
  )
  expect(await standupOf(team.human)).toMatch(/^# Standup\n\n\*\*Stalled\*\*\n\n- ada has stopped with t1 unfinished/)
  const { events } = await team.human.call("audit", {})
  expect(viewEvent(events.find(({ type }) => type === "stall.began"))).toContain(
    "ada has stopped with t1 unfinished. Try earshot peek ada",
  )
  const note = "ada is stalled: it has stopped with t1 unfinished; try earshot peek ada."
  expect((await team.lead.as.send("ada", "FYI", { kind: "ingest" })).notes[0]).toBe(note)

  const bob = await team.atWork("bob")
  await bob.fail("billing_error", BILLING)
  expect((await team.lead.as.call("addTask", { title: "More", owner: "bob" })).notes[0]).toMatch(/^bob is stalled: it/)
})

test("a receipt says for how long wakes are held, also for an agent that had no work", async () => {
  const team = await startStallTeam("sqlite")
  const limit = { errorKind: "rate_limit", resetsAt: team.clock.now() + 600_000 }
  await (await team.atWork("ada")).fail("rate_limit", limit)
  const bob = await team.open("bob")
  await bob.hook("prompt")
  await bob.fail("rate_limit", limit)
  for (const name of ["ada", "bob"])
    expect(describeReceipt(await team.human.send(name, "Please look"))[0]).toMatch(
      /at its rate limit.*, and won't be woken for another 10 min/,
    )
})

test("an agent that is stalled or closed has no good mood and isn't fit, until it is back", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.atWork("ada"), await team.open("bob")]
  await team.open("cy")
  await ada.stop()
  await bob.kill()
  const { members } = await team.human.call("status", {})
  const moodOf = (wanted) => members.find(({ name }) => name === wanted).mood
  expect(["ada", "bob", "cy"].map(moodOf)).toEqual([null, null, "inspired"])
  const { agents } = await team.human.call("standup", {})
  const cheerful = agents.filter(({ markdown }) => /inspired|100%|Fit for/.test(markdown))
  expect(cheerful.map(({ name }) => name)).toEqual(["lena", "cy"])
  await team.lead.as.send("ada", "Use A")
  await ada.wake()
  expect((await team.member("ada")).mood).toBe("inspired")
})
