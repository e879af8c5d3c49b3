import { randomUUID } from "node:crypto"
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk"
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client"
import { expect } from "vitest"
import { httpTeam } from "../support/http.js"

const SETTINGS = `members:
  ralph: { role: lead }
  tess: { role: tester, groups: [qa], profile: Writes and runs tests., skills: [fuzzing], subjects: [coverage] }
  ira: { role: operations }
`

/** A hub, and ralph as a caller of tess over A2A. */
export async function a2aTeam(moreSettings = "") {
  const team = await httpTeam(SETTINGS + moreSettings)
  return { ...team, toTess: await officialClient(team.url, "tess", team.ralph.token) }
}

/** The official client, with its arguments and results in the JSON of the wire. */
export async function officialClient(url, name, token) {
  const fetchImpl = (address, init) =>
    fetch(address, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } })
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  })
  const client = await factory.createFromUrl(`${url}/a2a/${name}/`)
  const params = (content, more, configuration = {}) =>
    SendMessageRequest.fromJSON({
      message: {
        messageId: randomUUID(),
        role: "ROLE_USER",
        parts: content.map ? content : [{ text: content }],
        ...more,
      },
      configuration,
    })
  return {
    client,
    /** Blocks until the task ends or needs input. */
    ask: async (content, more = {}) => Task.toJSON(await client.sendMessage(params(content, more))),
    start: async (content, more = {}) =>
      Task.toJSON(await client.sendMessage(params(content, more, { returnImmediately: true }))),
    get: async (id, more = {}) => Task.toJSON(await client.getTask({ id, ...more })),
    cancel: async (id) => Task.toJSON(await client.cancelTask({ id })),
    stream: (content, options = {}) => eventsOf(client.sendMessageStream(params(content, {}), options)),
    subscribe: (id) => eventsOf(client.resubscribeTask({ id })),
  }
}

/** A function that gives the next event, and null at the end. */
function eventsOf(stream) {
  return async () => {
    const { done, value } = await stream.next()
    return done ? null : StreamResponse.toJSON(value)
  }
}

/** Waits for the member's next wake message, and confirms it. */
export async function nextMail(member) {
  const { messages } = (await member.post("/v1/inbox/take", { wait: "20s" })).body
  expect(messages).toHaveLength(1)
  await member.post("/v1/inbox/ack", { ids: [messages[0].id] })
  return messages[0]
}

export async function reply(member, replyTo, text, more = {}) {
  const { status, body } = await member.post("/v1/messages", { replyTo, text, ...more })
  expect(status, JSON.stringify(body)).toBe(200)
  return body
}

export const inboxOf = async (member) => (await member.get("/v1/inbox")).body.messages
