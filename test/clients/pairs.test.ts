import { join } from "node:path"
import { expect, test } from "vitest"
import { IS_SAMPLE } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import type { Script } from "./harness/model/script.js"
import { newTeam } from "./team.js"

/** Asks whom it is told to ask, and answers each request once. */
function colleague(name: string): Script {
  const done = new Set<string>()
  const next = (text: string, pattern: RegExp) => {
    const found = [...text.matchAll(pattern)].map(([, word]) => word).find((word) => !done.has(word))
    if (found) done.add(found)
    return found
  }
  return ({ text }) => {
    const replyTo = next(text, /\[([a-z0-9]{6})\] request from /g)
    if (replyTo) return { mcp: "msg_send", args: { replyTo, text: `The word of ${name} is plum.` } }
    const to = next(text, /\| Ask (\w+) for a word\./g)
    return to ? { mcp: "msg_send", args: { to, kind: "request", text: "Which word?" } } : { say: "Noted." }
  }
}

test("with all eight connected in one folder, each joins once as itself, and any two hold a request and its answer", {
  timeout: 1_200_000,
}, async () => {
  const team = await newTeam()
  writeText(join(team.sandbox.repo, "earshot.yaml"), "limits: { chain: 0 }\n")
  const clients = []
  for (const name of CLIENT_NAMES) clients.push(await team.create(name, { script: colleague(name) }))
  await team.earshot("connect")
  for (const client of clients) await client.open({ trustHooks: true })

  // Each round pairs every client with the one that many places on.
  for (let places = 1; places < (IS_SAMPLE ? 2 : clients.length); places++) {
    for (const [index, asker] of clients.entries()) {
      const { name } = clients[(index + places) % clients.length]
      await team.send(asker.name, `Ask ${name} for a word.`)
      await asker.waitForRequest(new RegExp(`from ${name} to ${asker.name}.*\\n\\| The word of ${name} is plum`))
    }
  }

  const { members } = await team.earshot("status")
  const joined = members.filter(({ client }) => client).map(({ name, client }) => [name, client])
  expect(joined.sort()).toEqual(CLIENT_NAMES.map((name) => [name, name]).sort())
  expect(members).toHaveLength(CLIENT_NAMES.length + 2)
})
