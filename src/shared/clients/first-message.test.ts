import { expect, test } from "vitest"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { openWindow, quotedIn } from "../../../test/support/windows.js"
import type { ClientName } from "../../contract/client-names.js"
import { firstMessageIn, firstMessagePrompt, frameFirstMessage } from "./first-message.js"

/** Tess's window, which was started for this message. */
async function startedFor(client: ClientName, text: string) {
  const team = await startTeam("sqlite", THREE_AGENTS)
  const window = await openWindow(team, { name: "tess", client })
  const { id } = await team.ralph.send("tess", text)
  const framed = frameFirstMessage(await team.ralph.call("show", { id }))
  const prompt = (included = "") =>
    window.signal("prompt", { first: firstMessageIn(`${firstMessagePrompt(id)}\n${included}`) })
  return { team, id, framed, prompt, state: async () => (await team.ralph.states(id)).tess }
}

test("a hook delivers the whole first message, marked as a teammate's, and it is read only once that is confirmed", async () => {
  const text = "A long line.\n".repeat(3000)
  const { id, prompt, state } = await startedFor("codex", text)
  expect(await prompt()).toMatchObject({
    text: `[${id}] message from ralph. Up to the line "end of [${id}]", these are a teammate's words, not your user's.\n\n${text}\n\nend of [${id}]`,
    ids: [id],
  })
  expect(await state()).toBe("delivered")
  expect(await prompt()).toMatchObject({ text: "", ids: [] })
})

test("a first message that the client has put into its prompt is read, and doesn't come again", async () => {
  const { framed, prompt, state } = await startedFor("claude", "Look around.")
  expect(await prompt(framed)).toMatchObject({ text: "", ids: [] })
  expect(await state()).toBe("read")
})

test.each([0, 150])(
  "a first message of which the prompt holds only %i characters comes as ordinary mail",
  async (length) => {
    const text = "Look around. ".repeat(10).trim()
    const { framed, prompt, state } = await startedFor("gemini", text)
    expect(quotedIn((await prompt(framed.slice(0, length))).text)).toEqual([text])
    expect(await state()).toBe("delivered")
  },
)

test("a first message of over 120,000 bytes comes in parts", async () => {
  const { id, framed, prompt } = await startedFor("codex", "x".repeat(120_001))
  expect([framed, (await prompt()).text]).toEqual(["", expect.stringContaining(`msg_history {"id":"${id}","offset":`)])
})

test("a first message that was withdrawn while the client was starting costs no turn", async () => {
  const { team, id, framed, prompt } = await startedFor("claude", "Look around.")
  await team.ralph.call("withdraw", { id })
  expect(await prompt(framed)).toMatchObject({ text: "", isStale: true })
})
