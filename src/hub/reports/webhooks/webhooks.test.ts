import { createHmac } from "node:crypto"
import { rmSync } from "node:fs"
import { Webhook } from "standardwebhooks"
import { expect, test, vi } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { gitFolder } from "../../../../test/support/git-folder.js"
import { hostedTeam, listening, NEVER, scriptedModel, setVariables } from "../../../../test/support/hosted.js"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { WEBHOOK_SERVICES } from "../../../../test/support/webhook-services.js"
import { sha256 } from "../../../core/digest.js"

const HOSTILE = "<!channel> @everyone <@U1> *bold* [x](https://evil.test) ```\r\nX-Actions: http\u001b[2J & more"

/** A team with a webhook. Its server gives `answers` in order, and then answers as the format's service does. */
async function withWebhook(entry = {}, { dialect = "sqlite", answers = [], isTrusted = true } = {}) {
  const { url, requests } = await listening((request) => {
    const answer = answers.shift() ?? WEBHOOK_SERVICES[entry.format]
    request.answer = typeof answer === "function" ? answer(request) : answer
    return request.answer
  })
  setVariables({ HOOK: `${url}/very-secret-path`, SIGNING: `whsec_${btoa("a signing secret")}`, HOOK_TOKEN: "tk_1" })
  const settings = { name: "shop", members: ["tess", "ira"], webhooks: { away: { url: "$HOOK", ...entry } } }
  const team = await hostedTeam(dialect, settings, { isTrusted })
  return Object.assign(team, {
    requests,
    /** Waits until this many calls were made and recorded, and the hub has no more to make. */
    async called(count) {
      await expect.poll(() => requests.length).toBeGreaterThanOrEqual(count)
      await expect.poll(() => team.sql("select id from webhook_calls where holder is not null")).toEqual([])
      await team.quiet()
      expect(await team.sql("select id from webhook_calls where holder is not null")).toEqual([])
      expect(requests).toHaveLength(count)
      return requests
    },
  })
}

/** The library also checks the time of the call, which is the moved clock's. */
function verifies(receiver, { raw, headers }) {
  vi.useFakeTimers({ toFake: ["Date"], now: headers["webhook-timestamp"] * 1000 })
  try {
    return Boolean(receiver.verify(raw, headers))
  } catch {
    return false
  } finally {
    vi.useRealTimers()
  }
}

const HEX = "9f86d081884c7d659a2feaa0c55ad015"
const byHand = (secret) => ({
  verify(raw, headers) {
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${raw}`
    return headers["webhook-signature"] === `v1,${createHmac("sha256", secret).update(signed).digest("base64")}`
  },
})

test.for([
  ["the library", HEX, new Webhook(HEX), [false, true]],
  ["the library's raw format", "not base64!", new Webhook("not base64!", { format: "raw" }), [true]],
  ["code of its own", HEX, byHand(HEX), [true]],
  ["another secret", HEX, new Webhook(btoa("another")), [false, false]],
])("a secret with no prefix meets a receiver that verifies with %s", async ([, secret, receiver, outcomes]) => {
  const answer = (request) => ({ status: verifies(receiver, request) ? 200 : 401 })
  const team = await withWebhook({ secret: "SIGNING" }, { answers: [answer, answer] })
  setVariables({ SIGNING: secret })
  await team.tess.request("human", "Ship it? 語")
  expect((await team.called(outcomes.length)).map(({ answer }) => answer.status === 200)).toEqual(outcomes)
})

test.for([
  [
    "slack",
    { status: 410, text: "channel_is_archived" },
    "Slack says that the channel is archived (channel_is_archived)",
  ],
  ["discord", { status: 404, json: { message: "Unknown Webhook", code: 10015 } }, "the webhook has been removed"],
  ["json", { status: 410 }, "its address is gone"],
])("as %s, %j shows at once, and waits for a person", async ([format, refusal, why]) => {
  const team = await withWebhook({ format }, { answers: [refusal] })
  await team.tess.request("human", "Ship it?", { deadline: "2d" })
  await team.called(1)
  expect((await team.pending())[1].summary).toContain(why)
  await team.clock.advance("23h")
  await team.called(1)
  await team.human.call("trust", {})
  await team.called(2)
  expect(await team.pending()).toHaveLength(1)
})

test("once a later call arrives, the one that was refused for good follows", async () => {
  const team = await withWebhook({ format: "slack" }, { answers: [{ status: 410, text: "channel_is_archived" }] })
  await team.tess.request("human", "First")
  await team.called(1)
  await team.ira.request("human", "Second")
  await team.called(2)
  await team.clock.advance("1m")
  expect((await team.called(3))[2].raw).toContain("First")
})

test("a refusal in words that no service uses is not repeated, and is tried again", async () => {
  const answers = ["very-secret-path", "constructor", "very_secret_path"].map((text) => ({ status: 404, text }))
  const team = await withWebhook({ format: "slack" }, { answers })
  await team.tess.request("human", "Ship it?")
  for (const [index, wait] of ["2s", "10s"].entries()) {
    await team.called(index + 1)
    await team.clock.advance(wait)
  }
  await team.called(3)
  expect((await team.pending())[1].summary).toContain("since its address answered with status 404. The hub")
})

test("a message that Discord fails to save is sent again, to the same thread", async () => {
  const team = await withWebhook(
    { format: "discord" },
    { answers: [(request) => WEBHOOK_SERVICES.discord(request, { status: 500 })] },
  )
  setVariables({ HOOK: `${process.env.HOOK}?thread_id=7` })
  await team.tess.request("human", "Ship it?")
  await team.called(1)
  await team.clock.advance("2s")
  expect((await team.called(2))[1].url).toBe("/very-secret-path?thread_id=7&wait=true")
})

test.for(["slack", "discord", "ntfy"])(
  "as %s, a request that the hub posts for a member has its subject and its options, however long it is",
  async (format) => {
    const team = await withWebhook({ format })
    const { id } = await team.hub.runtime.transactions.change((change) =>
      change.sendMessage(
        { ...change, speaker: change.roster.require("tess"), via: "hub" },
        {
          to: ["human"],
          kind: "request",
          subject: "May I execute: touch zebra",
          text: "語".repeat(5000),
          options: ["Allow once", "Deny"],
          tags: ["permission"],
        },
      ),
    )
    const [{ raw, answer }] = await team.called(1)
    expect(answer.status ?? 200).toBe(200)
    expect(raw).toMatch(/May I execute: touch zebra\\n語+…\\n1\. Allow once\\n2\. Deny/)
    expect(raw).toContain(`earshot show ${id} has all of it.`)
  },
)

test("a webhook hears of a broken link once, and learns no folder of a linked repository", async () => {
  const team = await withWebhook()
  const api = gitFolder(temporaryFolder()).at("api").init()
  api.commit("notes.md")
  await team.human.call("link", { path: api.path })
  await team.tess.request("human", "Is this right?", { ref: `file:${api.path}/notes.md` })
  await team.called(1)
  rmSync(api.path, { recursive: true })
  await team.restart()
  await team.called(2)
  await team.clock.advance("1m")
  await team.restart()
  const [question, broken] = await team.called(2)
  expect(question.body.data.message.ref).toEqual({ type: "file", value: "notes.md", repository: "api" })
  expect(broken.body.data).toMatchObject({ kind: "link", id: "api" })
  expect(question.raw + broken.raw).not.toContain(api.path)
})

onEachDatabase((dialect) => {
  test("each thing that needs the human is posted once, signed, and nothing else is", async () => {
    const team = await withWebhook({ secret: "SIGNING" }, { dialect })
    await team.tess.request("ira", "Between us")
    await team.tess.send("human", "Just so you know")
    const { id } = await team.tess.request("human", "Ship it?", { options: ["Yes", "No"] })
    await team.called(1)
    await team.restart()
    const [{ body, raw, headers }] = await team.called(1)
    expect(body).toMatchObject({
      type: "needs_you",
      data: { team: "shop", id, from: "tess", message: { options: ["Yes", "No"] } },
    })
    expect(verifies(new Webhook(process.env.SIGNING), { raw, headers })).toBe(true)
    await team.human.reply(id, "1")
    await expect.poll(() => team.sql("select id from webhook_calls")).toEqual([])
  })

  test("a call that fails is tried again under the same id, and shows in status without its address", async () => {
    const answers = [{ status: 500 }, { status: 429, headers: { "retry-after": "30" } }, { status: 404 }]
    const team = await withWebhook({}, { dialect, answers })
    await team.tess.request("human", "Ship it?")
    await team.called(1)
    await team.clock.advance("2s")
    await team.called(2)
    await team.clock.advance("29s")
    await team.called(2)
    await team.clock.advance("1s")
    await team.called(3)
    const pending = await team.pending()
    expect(pending[1]).toMatchObject({ id: "webhooks.away", summary: expect.stringContaining("status 404") })
    expect(JSON.stringify([pending, await team.sql("select * from webhook_calls")])).not.toMatch(/very-secret|127\.0/)
    await team.clock.advance("1m")
    expect(new Set((await team.called(4)).map(({ headers }) => headers["webhook-id"])).size).toBe(1)
    expect(await team.pending()).toHaveLength(1)
  })
})

test("nothing is posted before the webhook is trusted, and then the waiting items are, oldest first", async () => {
  const team = await withWebhook({}, { isTrusted: false })
  await team.tess.request("human", "First")
  await team.clock.advance("1s")
  await team.tess.send("human", "Second", { kind: "escalation" })
  await team.called(0)
  await team.human.call("trust", {})
  expect((await team.called(2)).map(({ body }) => body.data.summary)).toEqual(["First", "Second"])
})

test("with after, what the human deals with in time is never sent", async () => {
  const team = await withWebhook({ after: "5m" })
  const soon = await team.tess.request("human", "Quick one")
  await team.tess.request("human", "Hard one")
  await team.clock.advance("4m")
  await team.human.reply(soon.id, "Fine")
  await team.called(0)
  await team.clock.advance("1m")
  expect((await team.called(1))[0].body.data.summary).toBe("Hard one")
})

test("an address that hangs blocks neither mail nor a stop, and the next hub calls it again", async () => {
  const team = await withWebhook({}, { answers: [NEVER] })
  await team.tess.request("human", "Ship it?")
  await expect.poll(() => team.requests).toHaveLength(1)
  await team.tess.send("ira", "Meanwhile")
  expect(await team.ira.read()).toHaveLength(1)
  await team.restart()
  await team.called(2)
})

test("a member whose name is also a message's id brings that message to no webhook", async () => {
  const team = await withWebhook()
  const { id: name } = await team.tess.send("ira", "Between us")
  const { run } = await scriptedModel("openai", "Here.")
  const members = { tess: {}, ira: {}, [name]: { run: { ...run, budget: 50 } } }
  team.editSettings(JSON.stringify({ members, webhooks: { away: { url: "$HOOK" } } }))
  await team.human.call("trust", {})
  await team.human.request(name, "Are you there?")
  await team.turnsEnded(1)
  await expect.poll(() => team.requests.at(-1)?.body.data.kind).toBe("budget")
  expect(team.requests.at(-1).body.data).toMatchObject({ id: name, message: null })
})

test.for(["json", "slack", "discord", "ntfy"])(
  "as %s, a timeout is posted without the request's words",
  async (format) => {
    const team = await withWebhook({ format })
    const { id } = await team.tess.request("ira", "Is xylophone right?", { subject: "xylophone", deadline: "1s" })
    await team.clock.advance("1s")
    const [{ raw }] = await team.called(1)
    expect(raw).toContain(`request ${id} timed out`)
    expect(raw).not.toContain("xylophone")
    expect((await team.pending())[0].summary).toContain("xylophone")
  },
)

test("what a failing program printed of its mail reaches no webhook", async () => {
  const team = await withWebhook()
  const run = { command: ["sh", "-c", "cat >&2; exit 1"], tries: 1 }
  team.editSettings(JSON.stringify({ members: { tess: {}, bot: { run } }, webhooks: { away: { url: "$HOOK" } } }))
  await team.human.call("trust", {})
  await team.tess.send("bot", "The password is xylophone")
  await expect.poll(() => team.requests.at(-1)?.raw).toContain("was set aside")
  expect(team.requests.at(-1).raw).not.toContain("xylophone")
  expect(JSON.stringify(await team.human.inbox())).toContain("xylophone")
})

test("a redirect is not followed", async () => {
  const elsewhere = await listening(() => ({}))
  const team = await withWebhook({}, { answers: [{ status: 307, headers: { location: elsewhere.url } }] })
  await team.tess.request("human", "Ship it?")
  await team.called(1)
  expect(elsewhere.requests).toEqual([])
})

async function postedAs(format, text = HOSTILE, more = {}) {
  const team = await withWebhook({ format, ...more })
  await team.tess.request("human", text)
  const [request] = await team.called(1)
  expect(request.answer.status ?? 200).toBe(200)
  return request
}

test("in Slack, words are plain text", async () => {
  const { body } = await postedAs("slack")
  expect(body).toMatchObject({ mrkdwn: false, unfurl_links: false, text: expect.stringContaining("&lt;!channel&gt;") })
  expect(JSON.stringify(body).match(/<.*?>|[<>]/g)).toEqual([
    expect.stringMatching(/^<http:\/\/hub\.test\/needs\/request\/\w+\|Open in earshot>$/),
  ])
  const types = body.blocks.map((block) => (block.text ?? block.elements[0]).type)
  expect(types).toEqual(["plain_text", "plain_text", "plain_text", "mrkdwn"])
  expect(body.blocks[1].text.text).toContain("*bold* [x](https://evil.test)")
})

test("in Discord, words stay inside their block, mention nobody, and fit", async () => {
  const { body } = await postedAs("discord", HOSTILE + "`".repeat(5000))
  expect(body.allowed_mentions).toEqual({ parse: [] })
  expect(body.content.split("```")).toEqual([
    "",
    expect.stringContaining("@everyone"),
    expect.stringContaining("earshot reply"),
  ])
  expect(body.content.length).toBeLessThanOrEqual(2000)
})

test("to ntfy, words go in the body and never in a header", async () => {
  const { url, body, headers } = await postedAs("ntfy", HOSTILE + "語".repeat(5000), { key: "HOOK_TOKEN" })
  expect(url).toBe("/")
  expect(body).toMatchObject({ topic: "very-secret-path", title: "shop: request from tess", markdown: false })
  expect(body.message).toContain("\\u001b[2J")
  expect(Buffer.byteLength(body.message)).toBeLessThan(4096)
  expect(headers.authorization).toBe("Bearer tk_1")
  expect(JSON.stringify(headers)).not.toMatch(/actions|everyone/i)
})

const ALL = ["needs_you", "task_done", "task_failed", "say"]

async function finish(member, title, more = {}) {
  const { id } = await member.call("addTask", { title })
  await member.call("finishTask", { id, result: `Result of ${title}`, ...more })
}

onEachDatabase((dialect) => {
  test("finished and failed tasks and says are posted in order, through a failure and a restart", async () => {
    const team = await withWebhook({ events: ALL, after: "5m" }, { dialect, answers: [{ status: 500 }] })
    await team.tess.request("human", "Ship it?")
    await finish(team.tess, "One")
    await team.called(1)
    const { id } = await team.tess.call("say", { text: "It is out." })
    await team.tess.send("ira", "Between us", { kind: "say" })
    await team.tess.call("withdraw", { id: (await team.tess.call("say", { text: "Never mind." })).id })
    await finish(team.ira, "Two", { failed: true })
    await team.restart({ downFor: "2s" })
    expect((await team.called(4)).slice(1).map(({ body }) => body)).toMatchObject([
      {
        type: "task_done",
        data: { id: "t1", owner: "tess", result: "Result of One", url: "http://hub.test/tasks/t1" },
      },
      { type: "say", data: { message: { text: "It is out." }, url: `http://hub.test/conversations/message/${id}` } },
      { type: "task_failed", data: { id: "t2", title: "Two" } },
    ])
    await team.clock.advance("5m")
    await team.called(5)
    expect(await team.sql("select id from webhook_calls")).toHaveLength(1)
  })
})

test("a task that a human has closed in its owner's place says so", async () => {
  const team = await withWebhook({ events: "task_done" })
  const { id } = await team.human.call("addTask", { title: "One", owner: "tess" })
  await team.human.call("finishTask", { id, result: "I did it" })
  expect((await team.called(1))[0].body.data).toMatchObject({ owner: "tess", closedBy: "human" })
})

test("a webhook gets only the events that it names, and by default only what needs the human", async () => {
  for (const [events, type] of [
    [undefined, "needs_you"],
    ["failed", "task_failed"],
  ]) {
    const team = await withWebhook({ events })
    await finish(team.tess, "One")
    await team.tess.call("say", { text: "It is out." })
    await finish(team.tess, "Two", { failed: true })
    await team.tess.request("human", "Ship it?")
    expect((await team.called(1))[0].body.type).toBe(type)
  }
})

test("news that can't be delivered is given up after three days", async () => {
  const team = await withWebhook({ events: ALL }, { isTrusted: false })
  await finish(team.tess, "Old")
  await team.clock.advance("3d")
  await finish(team.tess, "New")
  await expect.poll(() => team.sql("select id from webhook_calls")).toHaveLength(1)
  await team.human.call("trust", {})
  expect((await team.called(1))[0].body.data.title).toBe("New")
})

test("trust shows what is sent and where links lead, and an entry with neither keeps its trust", async () => {
  const team = await withWebhook()
  const entry = async () => (await team.human.call("trustEntries", {})).entries[0]
  expect((await entry()).id).toBe(sha256('["webhooks.away",{"after":0,"variable":"HOOK"}]'))
  const away = { url: "$HOOK", events: ["say", "task_failed"], page: "https://shop.example" }
  team.editSettings(JSON.stringify({ webhooks: { away } }))
  expect(await entry()).toMatchObject({
    trusted: false,
    effect:
      "sends what agents say to you and failed tasks with their results, with links to https://shop.example, to the address in $HOOK",
  })
})

test.for(["json", "slack", "discord", "ntfy"])(
  "as %s, each call links to its place at the page's address",
  async (format) => {
    const team = await withWebhook({ format, events: ALL, page: "https://shop.example" })
    await finish(team.tess, "One")
    await team.called(1)
    const said = await team.tess.call("say", { text: "It is out." })
    await team.called(2)
    const asked = await team.tess.request("human", "Ship it?")
    expect((await team.called(3)).map(({ raw }) => raw.match(/https:\/\/shop\.example[\w/]*/)?.[0])).toEqual(
      ["/tasks/t1", `/conversations/message/${said.id}`, `/needs/request/${asked.id}`].map(
        (path) => `https://shop.example${path}`,
      ),
    )
  },
)

test.for([
  [{ events: [] }, "at least one"],
  [{ events: ["everything"] }, "task_done"],
  [{ page: "https://shop.example/earshot" }, "with no path"],
  [{ page: "shop" }, "http or https"],
])("%j is refused", async ([entry, advice]) => {
  const team = await withWebhook()
  team.editSettings(JSON.stringify({ webhooks: { away: { url: "$HOOK", ...entry } } }))
  await team.pending()
  expect(team.hub.runtime.settingsProblem).toContain(advice)
})
