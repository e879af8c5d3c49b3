import {
  ContentTypeNotSupportedError,
  ExtensionSupportRequiredError,
  RequestMalformedError,
  restStatusFor,
  toRestErrorBody,
} from "@a2a-js/sdk/errors"
import { describe, expect, test } from "vitest"
import { withA2aAgent } from "../../../../test/support/a2a-agent.js"
import { gitFolder } from "../../../../test/support/git-folder.js"
import { hostedTeam, KEY, listening } from "../../../../test/support/hosted.js"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"

const refusing = (error) => (message) => {
  if (JSON.stringify(message.parts).includes("poison")) throw error
}

/** Asks a question first, and then completes the task. */
const asksFirst = ({ begin, end, count }) => {
  begin()
  end(...(count === 1 ? ["INPUT_REQUIRED", "Which language?"] : ["COMPLETED", "Bonjour"]))
}

/** An agent whose first task waits for an authorization, and the request with which the human is asked for that. */
async function awaitingAuthorization(options = {}) {
  let authorize = () => {}
  const team = await withA2aAgent(async ({ begin, end, count }) => {
    begin()
    if (count === 1) {
      end("AUTH_REQUIRED", "Sign in at https://example.com/consent")
      await new Promise((resolve) => (authorize = resolve))
    }
    end("COMPLETED", "Booked")
  }, options)
  const { id } = await team.tess.request("lingo", "Book it")
  await team.untilState("lingo", "waiting")
  await team.quiet()
  const [asked] = await team.pending()
  return { team, id, asked, authorize: () => authorize() }
}

describe.for([true, false])("with streaming %s", (streaming) => {
  test("an agent on the official server answers as a member", async () => {
    const team = await withA2aAgent(
      ({ begin, add, end }) => {
        begin()
        add({ text: "Guten " }, false)
        add({ text: "Tag" }, true)
        add({ data: { language: "de" } }, true)
        end("COMPLETED", "Finished")
      },
      { streaming },
    )
    const { id } = await team.human.request("lingo", "Good day", { data: { into: "de" } })
    expect(await team.answerTo(id)).toMatchObject({ from: "lingo", text: "Guten Tag", data: { language: "de" } })
    expect(team.received).toMatchObject([
      { parts: [{ text: "Good day" }, { data: { into: "de" } }], metadata: { earshot: { from: "human" } } },
    ])
  })

  test("a plain message is an answer too, and a thread keeps its context", async () => {
    const team = await withA2aAgent(({ say, count }) => say(`Answer ${count}`), { streaming })
    const first = await team.answerTo((await team.human.request("lingo", "One")).id)
    expect((await team.answerTo((await team.human.reply(first.id, "Two", { kind: "request" })).id)).text).toBe(
      "Answer 2",
    )
    await team.answerTo((await team.human.request("lingo", "Something else")).id)
    expect(team.received.map(({ contextId }) => contextId === team.received[0].contextId)).toEqual([true, true, false])
  })

  test("an agent's question comes back, and the reply goes on with the same task", async () => {
    const team = await withA2aAgent(
      async (agent) => {
        // The task goes on showing its question until the hub has looked at it again.
        if (agent.count === 2 && !streaming) {
          agent.begin()
          await agent.polled()
          agent.end("COMPLETED", "Bonjour")
        } else asksFirst(agent)
      },
      { streaming },
    )
    const question = await team.answerTo((await team.human.request("lingo", "Good day")).id)
    await team.human.reply(question.id, "French")
    await team.turnsEnded(2)
    expect((await team.all()).map(({ text }) => text)).toEqual(["Good day", "Which language?", "French", "Bonjour"])
    expect(team.received[1].taskId).toBe(team.received[0].taskId)
  })

  test.for([
    ["has forgotten it", (team) => team.forget()],
    ["has ended it", (team) => team.endTask(team.received[0].taskId)],
    ["takes its context no more", (team) => team.forget({ refusesOldContexts: true })],
  ])("if the agent %s, the answer to a task's question begins another, with what went before", async ([, lose]) => {
    const team = await withA2aAgent(asksFirst, { streaming })
    const question = await team.answerTo((await team.human.request("lingo", "Good day")).id)
    await lose(team)
    await team.human.reply(question.id, "French")
    expect(await team.turnsEnded(2)).toEqual(["done", "done"])
    expect((await team.all()).at(-1).text).toBe("Bonjour")
    expect(team.received[1].parts).toEqual([
      { text: expect.stringMatching(/human: Good day\s+You: Which language\?\s+The new/) },
      { text: "French" },
    ])
  })

  test.for([new ContentTypeNotSupportedError("No pictures"), new RequestMalformedError("No pictures")])(
    "a message that gets $name is set aside at once, its sender is told, and the next goes through",
    async (error) => {
      const team = await withA2aAgent(({ say }) => say("Fine"), { streaming, check: refusing(error) })
      const refused = await team.tess.send("lingo", "poison")
      expect((await team.answerTo((await team.tess.request("lingo", "Harmless")).id, team.tess)).text).toBe("Fine")
      expect(await team.turnsEnded(2)).toEqual(["failed", "done"])
      expect((await team.tess.read()).map(({ text }) => text)).toContain(
        `Your message ${refused.id} was set aside: lingo failed on it, since its agent refused it. The human has been told.`,
      )
      expect((await team.human.show((await team.pending())[0].id)).text).toContain("No pictures")
    },
  )

  test("a task that needs an authorization is followed, and goes on by itself once that is given", async () => {
    const { team, id, asked, authorize } = await awaitingAuthorization({ streaming })
    expect(asked).toMatchObject({ from: "lingo", summary: "I need your authorization" })
    expect((await team.human.show(asked.id)).text).toContain("https://example.com/consent")
    authorize()
    expect((await team.answerTo(id, team.tess)).text).toBe("Booked")
    expect([team.received.length, await team.pending()]).toEqual([1, []])
  })

  test("the whole parts of an artifact stay apart", async () => {
    const team = await withA2aAgent(
      ({ begin, add, end }) => {
        begin()
        add([{ text: "- first" }, { text: "- second" }], false)
        end("COMPLETED")
      },
      { streaming },
    )
    expect((await team.answerTo((await team.human.request("lingo", "List")).id)).text).toBe("- first\n- second")
  })

  test("a new hub follows the task that the last one began, and starts no second", async () => {
    let finish = () => {}
    const team = await withA2aAgent(
      async ({ begin, end }) => {
        begin()
        await new Promise((resolve) => (finish = resolve))
        end("COMPLETED", "At last")
      },
      { streaming },
    )
    const { id } = await team.human.request("lingo", "A long text")
    await team.untilItHasATask()
    await team.restart()
    finish()
    expect((await team.answerTo(id)).text).toBe("At last")
    expect([team.received.length, team.cancelled]).toEqual([1, []])
  })
})

test("a request that is withdrawn cancels its task", async () => {
  const team = await withA2aAgent(({ begin }) => new Promise(() => begin()))
  const { id } = await team.human.request("lingo", "Never mind")
  await team.untilItHasATask()
  await team.human.withdraw(id)
  await team.turnsEnded(1)
  expect(team.cancelled).toEqual([team.received[0].taskId])
})

test("a task that fails is tried anew, and one that is rejected is a rejection", async () => {
  const team = await withA2aAgent(({ begin, end, count }) => {
    begin()
    end(...(count === 1 ? ["FAILED", "Out of ink"] : ["REJECTED", "No Klingon"]))
  })
  const { id } = await team.human.request("lingo", "nuqneH")
  await team.turnsEnded(1)
  await team.clock.advance("2s")
  expect(await team.answerTo(id)).toMatchObject({ kind: "rejection", text: "No Klingon" })
})

test("a card can't send the mail or the key to another address", async () => {
  const elsewhere = await listening(() => ({}))
  const team = await withA2aAgent(() => {}, { endpoint: elsewhere.url })
  await team.human.request("lingo", "Secret plans")
  await team.turnsEnded(1)
  expect(elsewhere.requests).toEqual([])
  expect((await team.pending())[0].summary).toContain("its card names another host")
})

test("the files in an answer arrive byte for byte, with the member's key redacted", async () => {
  const picture = Buffer.from([0x89, 0x50, 0, 0xff, 0xfe])
  const file = (filename, bytes) => ({ filename, mediaType: "image/png", raw: bytes.toString("base64") })
  const team = await withA2aAgent(({ begin, add, end }) => {
    begin()
    add(file("plot.png", picture), false)
    add(file("key.png", Buffer.concat([picture, Buffer.from(KEY)])), true)
    end("COMPLETED")
  })
  const answer = await team.answerTo((await team.human.request("lingo", "Plot it")).id)
  const files = []
  for (const { id, kind } of [...(await team.human.read()), answer]) {
    const { path, content } = await team.human.call("snapshot", { id })
    files.push([kind, path, Buffer.from(content, "base64")])
  }
  expect(files).toEqual([
    ["status_update", "key.png", Buffer.concat([picture, Buffer.from("[$AGENT_KEY]")])],
    ["response", "plot.png", picture],
  ])
})

test("an agent on another machine is told a ref's repository, and not its folder", async () => {
  const team = await withA2aAgent(({ say }) => say("Fine"))
  const api = gitFolder(temporaryFolder()).at("api").init()
  api.commit("notes.md")
  await team.human.call("link", { path: api.path })
  await team.answerTo((await team.human.request("lingo", "Read it", { ref: `file:${api.path}/notes.md` })).id)
  expect(team.received[0].parts[0].text).toContain("Ref: file:notes.md (in api)")
  expect(JSON.stringify(team.received)).not.toContain(api.path)
})

test("streamed chunks are joined as they are, and parts that the hub didn't see streamed are parted only between sentences", async () => {
  let finish = () => {}
  const team = await withA2aAgent(async ({ begin, add, end, count }) => {
    begin()
    if (count === 2) await new Promise((resolve) => (finish = resolve))
    for (const [index, text] of ["See Sys", "tem.", "Console for more.", "Bye"].entries()) add({ text }, index > 0)
    end("COMPLETED")
  })
  expect((await team.answerTo((await team.human.request("lingo", "One")).id)).text).toBe(
    "See System.Console for more.Bye",
  )
  const { id } = await team.human.request("lingo", "Two")
  await team.untilItHasATask(2)
  await team.restart()
  finish()
  expect((await team.answerTo(id)).text).toBe("See System.Console for more.\nBye")
})

test("a task that waits to be told of its authorization is told when the human says so", async () => {
  const { team, id, asked } = await awaitingAuthorization()
  await team.human.reply(asked.id, "done")
  expect((await team.answerTo(id, team.tess)).text).toBe("Booked")
  expect(team.received[1].taskId).toBe(team.received[0].taskId)
  expect(await team.turnsEnded(1)).toEqual(["done"])
})

test("an authorization that is denied cancels the task, and the asker gets a rejection", async () => {
  const { team, id, asked } = await awaitingAuthorization()
  await team.human.reply(asked.id, "Deny")
  expect(await team.answerTo(id, team.tess)).toMatchObject({ kind: "rejection" })
  expect(team.cancelled).toEqual([team.received[0].taskId])
})

test("an authorization that never comes cancels the task, and frees the mail behind it", async () => {
  const { team } = await awaitingAuthorization()
  const next = await team.human.request("lingo", "Another")
  await team.clock.advance("10m")
  expect((await team.answerTo(next.id)).text).toBe("Booked")
  expect(team.cancelled).toEqual([team.received[0].taskId])
  expect((await team.tess.read())[0].text).toContain("its agent wanted an authorization, and got none in 10 min")
})

test.for([
  [new Error("The database is down"), "its agent answered with an error"],
  [new ExtensionSupportRequiredError(), "a version or an extension"],
])("an error that is not the message's fault keeps the mail: %s", async ([error, cause]) => {
  const team = await withA2aAgent(() => {}, { check: refusing(error) })
  await team.human.send("lingo", "poison")
  await team.turnsEnded(1)
  expect(await team.member("lingo")).toMatchObject({
    unread: 1,
    hosted: { hindrance: { why: expect.stringContaining(cause) } },
  })
})

const unsupported = new ContentTypeNotSupportedError()

test.for([
  [restStatusFor(unsupported), toRestErrorBody(unsupported, 400), "was set aside"],
  [413, {}, "was set aside"],
  [400, { error: { message: "API key not valid." } }, "can't work"],
])("over REST, status %i with %j tells the humans %j", async ([status, json, words]) => {
  const agent = await listening(({ url }) =>
    url.endsWith(".json")
      ? { json: { supportedInterfaces: [{ url: agent.url, protocolBinding: "HTTP+JSON", protocolVersion: "1.0" }] } }
      : { status, json },
  )
  const team = await hostedTeam("sqlite", { members: { lingo: { run: { a2a: agent.url } } } })
  await team.human.send("lingo", "A picture")
  await team.turnsEnded(1)
  expect(await team.pending()).toMatchObject([{ summary: expect.stringContaining(words) }])
})

const apiKey = (location, name) => ({ apiKeySecurityScheme: { location, name } })

test.for([
  [{ schemes: { key: apiKey("header", "X-Lingo-Key") }, keyIn: (request) => request.header("x-lingo-key") }],
  [{ schemes: { key: apiKey("query", "key") }, keyIn: (request) => request.query("key") }],
  [{ schemes: { key: apiKey("cookie", "id") }, keyIn: (request) => request.header("cookie")?.replace("id=", "") }],
  [
    {
      schemes: { key: apiKey("header", "X-API-Key") },
      keyIn: (request) => request.header("x-api-key"),
      guardsCard: true,
    },
  ],
  // These agents take a bearer token: the second of two ways, and what the card's author meant.
  [{ schemes: { key: apiKey("header", "X-API-Key"), token: { httpAuthSecurityScheme: { scheme: "bearer" } } } }],
  [{ schemes: { key: apiKey("header", "Authorization") } }],
  [
    {
      schemes: { login: { httpAuthSecurityScheme: { scheme: "Basic" } } },
      key: `lingo:${KEY}`,
      keyIn: (request) => atob(/^Basic (.*)/.exec(request.header("authorization"))?.[1] ?? ""),
    },
  ],
])("the key goes where the card says: %j", async ([options]) => {
  const team = await withA2aAgent(({ say }) => say("Fine"), options)
  await team.human.request("lingo", "Hello")
  expect(await team.turnsEnded(1)).toEqual(["done"])
})

test("the notice of a refused key says how it was sent", async () => {
  const team = await withA2aAgent(() => {}, { schemes: { key: apiKey("header", "X-API-Key") }, keyIn: () => "" })
  await team.human.request("lingo", "Hello")
  await team.turnsEnded(1)
  expect((await team.human.show((await team.pending())[0].id)).text).toContain(
    "refused its key (status 401), sent in the header X-API-Key and as a Bearer token",
  )
})
