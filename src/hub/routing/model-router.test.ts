import { describe, expect, test, vi } from "vitest"
import { KEY, NEVER, scriptedModel } from "../../../test/support/hosted.js"
import { startRoom, TEAM } from "../../../test/support/rooms.js"
import { refusal } from "../../../test/support/team.js"

const VAGUE = "Could somebody look at this?"
const CHOICE = JSON.stringify({ mode: "solo", responders: ["Sam"], confidence: 0.7, reason: "has time" })

/** A team whose router has a scripted model. `script` gives its reply, a status to fail with, or null to hang. */
async function withModel(api, script, { more = "", isTrusted = true, name = undefined } = {}) {
  const step = () => {
    const reply = script() ?? NEVER
    if (typeof reply !== "number") return reply
    return { status: reply, error: `bad key ${KEY}`, headers: { location: "/elsewhere" } }
  }
  const { run, requests } = await scriptedModel(api, step, step)
  const settings = `router: { model: { api: ${api}, name: ${name ?? run.model}, url: "${run.url}", key: MODEL_KEY ${more} } }`
  const team = await startRoom("sqlite", settings)
  if (isTrusted) await team.human.call("trust", {})
  return { ...team, requests, settings, decided: (id) => team.human.call("explainRoute", { id, wait: true }) }
}

describe.for(["anthropic", "openai-responses", "openai"])("over the %s API", (api) => {
  test("the model decides when confidence is low, and is sent the profiles, the digest and the key", async () => {
    const { post, decided, requests, agentsWithMail, human } = await withModel(
      api,
      () => `Sure:\n\`\`\`json\n${CHOICE}\n\`\`\``,
    )
    const clear = await post("Why are the postgres queries slow?")
    await human.call("overrideRoute", { id: clear.id, to: "dana" })
    expect([clear.routing.final, requests]).toEqual([true, []])

    const receipt = await human.send("coordination", VAGUE)
    expect(receipt).toMatchObject({ deliveries: [], routing: { final: false } })
    expect(await decided(receipt.id)).toMatchObject({
      responders: ["sam"],
      confidence: 0.7,
      reason: 'the model chose so: "has time"',
    })
    expect(await agentsWithMail()).toEqual(["dana", "sam"])
    const [{ headers, text }] = requests
    expect(headers["x-api-key"] ?? headers.authorization).toContain(KEY)
    expect(text).toMatch(/React, CSS.*Could somebody|learnedTopics.*postgres/)
  })

  test.for([
    ["I would ask Sam", "its answer was not JSON"],
    ['{"responders":["mallory"]}', 'it chose "mallory", who is no candidate'],
    ['{"mode":"synthesis","responders":["sam"]}', "it chose 1 responder for synthesis"],
    [401, "its address answered with status 401"],
    [307, "its address redirects to another, which is not followed"],
    [{ refuse: "No." }, "it refused to answer"],
    [{ say: CHOICE, thinks: 200_000 }, "it reached its limit of tokens before it had answered"],
  ])("on %j the local choice stands, and the reason says why", async ([reply, why]) => {
    const { post, decided, requests } = await withModel(api, () => reply)
    const { id, routing } = await post(VAGUE)
    const explanation = await decided(id)
    expect(explanation).toMatchObject({
      responders: routing.responders,
      reason: expect.stringContaining(`the model failed (${why}), so the local choice stands`),
    })
    expect([JSON.stringify(explanation).includes(KEY), requests.length]).toEqual([false, 1])
  })

  test("while the model hangs the hub goes on, and at the timeout the local choice stands", async () => {
    const { post, explain, requests, clock, finn } = await withModel(api, () => null)
    const { id } = await post(VAGUE)
    await expect.poll(() => requests).toHaveLength(1)
    expect((await finn.send("tess", "No transaction is held")).id).toBeTruthy()
    await clock.advance("5s")
    expect(await explain(id)).toMatchObject({ final: true, reason: expect.stringContaining("didn't answer in time") })
    await expect.poll(() => requests[0].isClosed).toBe(true)
  })
})

test.for([
  ["anthropic", "claude-haiku-5-5", "low"],
  ["anthropic", "claude-haiku-4-5", undefined],
  ["openai-responses", "gpt-6-luna", "low"],
  ["openai-responses", "gpt-4.1", undefined],
])("over the %s API, %s is asked for the effort %s", async ([api, name, effort]) => {
  const { post, decided, requests } = await withModel(api, () => CHOICE, { name })
  expect((await decided((await post(VAGUE)).id)).reason).toContain("the model chose so")
  const [{ body }] = requests
  expect((body.output_config ?? body.reasoning)?.effort).toBe(effort)
})

test("the humans hear once of a model that is gone, and it is not asked again until something changes", async () => {
  const { post, decided, requests, human } = await withModel("anthropic", () => CHOICE, {
    name: "claude-sonnet-4-5",
    more: ", when: always",
  })
  const reason = async () => (await decided((await post(VAGUE)).id)).reason
  expect([await reason(), await reason()]).toEqual(Array(2).fill(expect.stringContaining("as router.model.name in")))
  expect(requests).toHaveLength(1)
  expect(await human.inbox()).toMatchObject([{ text: expect.stringContaining('"claude-sonnet-4-5" is retired') }])
  await human.call("trust", {})
  await reason()
  expect(requests).toHaveLength(2)
})

test("with when: always the model decides a clear case too, but never one that names somebody", async () => {
  const { post, decided, requests } = await withModel("openai", () => CHOICE, { more: ", when: always" })
  expect((await decided((await post("Why are the postgres queries slow?")).id)).responders).toEqual(["sam"])
  expect([(await post("@finn why?")).routing.final, requests.length]).toEqual([true, 1])
})

test("a hub that stops during the model call loses no post", async () => {
  const { post, explain, requests, restart, agentsWithMail } = await withModel("openai", () => null)
  const { id } = await post(VAGUE)
  await expect.poll(() => requests).toHaveLength(1)
  await restart({ downFor: "1m" })
  expect(await agentsWithMail()).toEqual((await explain(id)).responders)
  expect(await agentsWithMail()).toHaveLength(1)
})

test("a missing key is named in the reason, and nothing is sent", async () => {
  const { post, decided, requests } = await withModel("anthropic", () => CHOICE)
  vi.stubEnv("MODEL_KEY", "")
  expect([(await decided((await post(VAGUE)).id)).reason, requests]).toEqual([
    expect.stringContaining("MODEL_KEY was not set"),
    [],
  ])
})

test("nothing is sent before a human has trusted that exact entry, nor after it changes", async () => {
  const { post, human, dana, requests, pending, editSettings, settings } = await withModel("openai", () => CHOICE, {
    more: ", when: always",
    isTrusted: false,
  })
  const expectUntrusted = async () => {
    expect(await post(VAGUE)).toMatchObject({
      routing: { final: true },
      notes: expect.arrayContaining([expect.stringContaining("earshot trust")]),
    })
    expect(await pending()).toMatchObject([
      { id: "router.model", kind: "trust", summary: expect.stringContaining("127.0.0.1") },
    ])
  }
  await expectUntrusted()
  expect((await refusal(dana.call("trust", {}))).code).toBe("forbidden")
  const [{ id }] = (await human.call("trust", {})).trusted
  editSettings(TEAM + settings.replace("MODEL_KEY", "MODEL_KEY, timeout: 9s"))
  expect(await pending()).toEqual([])

  editSettings(TEAM + settings.replace("MODEL_KEY", "OTHER_SECRET"))
  await expectUntrusted()
  expect((await refusal(human.call("trust", { ids: [id] }))).message).toContain("has changed since")
  await human.call("trust", {})
  await human.call("trust", { revoke: true })
  await expectUntrusted()
  expect(requests).toEqual([])
})
