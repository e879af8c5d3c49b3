import { expect, test } from "vitest"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { newWindow, quotedIn } from "../../../test/support/windows.js"
import { frameMessage } from "../../contract/wording/frame.js"

const bytesOf = (text: string) => Buffer.byteLength(text)
const withEntities = (text: string) => text.replace(/[<>]/g, "&xx;")

/** Whether each client passes the text on uncut, by its own way of counting. */
const FITS_CLIENT = {
  claude: (text) => text.length <= 10_000,
  codex: (text) => Math.ceil(bytesOf(JSON.stringify(text)) / 4) <= 2500,
  gemini: (text) => withEntities(text).length <= 32_000 && bytesOf(withEntities(text)) <= 30_000,
  opencode: (text) => bytesOf(text) <= 20_000 && text.split("\n").length <= 900,
}

async function windowOf(client: string, settings = "") {
  const team = await startTeam("sqlite", THREE_AGENTS + settings)
  return { team, window: await newWindow(team, { name: "tess", client }) }
}

test.for([
  ["5,000 Chinese characters", "codex", "漢字".repeat(2500), ""],
  ["emoji", "codex", "🎉".repeat(2600), ""],
  ["quotation marks", "codex", '"'.repeat(5500), ""],
  ["a long text under a raised limit", "codex", "word".repeat(5000), "limits: { context: 50000 }"],
  ["a long text under a raised limit", "claude", "word".repeat(5000), "limits: { context: 50000 }"],
  ["angle brackets under a raised limit", "gemini", "<>".repeat(6000), "limits: { context: 50000 }"],
  ["many short lines", "opencode", "1\n".repeat(1200).trimEnd(), ""],
])("%s reach %s in parts that it doesn't cut, beside its greeting", async ([, client, text, settings]) => {
  const { team, window } = await windowOf(client, settings)
  const { id } = await team.ralph.send("tess", text)
  const { contextLimit: budget, textLimit: limit } = await window.hook("attach").then(() => team.tess.call("me", {}))
  const message = await team.tess.show(id)

  const parts = [await window.told("prompt")]
  expect(parts[0]).toContain("You are tess")
  const offsetAfter = (part: string) => Number(/"offset":(\d+)/.exec(part)?.[1] ?? 0)
  while (offsetAfter(parts.at(-1)) > 0)
    parts.push(frameMessage(message, { budget, limit, now: team.clock.now() }, offsetAfter(parts.at(-1))))

  expect(parts.length).toBeGreaterThan(1)
  expect(parts.length).toBeLessThanOrEqual(3)
  expect(parts.map(FITS_CLIENT[client])).not.toContain(false)
  expect(parts.map((part) => quotedIn(part).join("\n")).join("")).toBe(text)
})

test("Claude Code counts characters, and gets 5,000 Chinese ones whole", async () => {
  const { team, window } = await windowOf("claude")
  await window.hook("prompt")
  await team.ralph.send("tess", "漢字".repeat(2500))
  expect(quotedIn(await window.told("tool"))).toEqual(["漢字".repeat(2500)])
})

test("of messages that together pass the cap, those that don't fit stay unread", async () => {
  const { team, window } = await windowOf("codex")
  await window.hook("prompt")
  const ids = []
  for (const character of "一二三四五") ids.push((await team.ralph.send("tess", character.repeat(1000))).id)

  const output = await window.told("tool")
  expect(FITS_CLIENT.codex(output)).toBe(true)
  expect(quotedIn(output)).toEqual([..."一二三"].map((character) => character.repeat(1000)))
  expect(output).toContain("(2 more messages: call msg_read.)")
  const states = await Promise.all(ids.map(async (id) => (await team.ralph.states(id)).tess))
  expect(states).toEqual(["read", "read", "read", "queued", "queued"])
})

test("a reader of an unknown client takes no more than the strictest would pass on", async () => {
  const team = await startTeam("sqlite")
  for (const character of "一二三四五") await team.ralph.send("tess", character.repeat(1000))
  expect(await team.tess.take({ forModel: true })).toHaveLength(3)
})

test("a greeting that nearly fills the cap comes alone, and says that there is mail", async () => {
  const { team, window } = await windowOf("codex", `roles: { tester: ${"測".repeat(2000)} }`)
  const { id } = await team.ralph.send("tess", "漢".repeat(1500))
  const output = await window.told("prompt")
  expect([FITS_CLIENT.codex(output), quotedIn(output)]).toEqual([true, []])
  expect(output).toContain(`${"測".repeat(2000)}\n(You have mail: call msg_read.)`)
  expect(await team.ralph.states(id)).toEqual({ tess: "queued" })
  expect(quotedIn(await window.told("tool"))).toEqual(["漢".repeat(1500)])
})

test("after a tool whose result leaves no room, mail waits for the next", async () => {
  const { team, window } = await windowOf("gemini")
  await window.hook("prompt")
  const { id } = await team.ralph.send("tess", "Hello.")
  expect(await window.told("tool", { hasNoRoom: true })).toBe("")
  expect(await team.ralph.states(id)).toEqual({ tess: "queued" })
  expect(quotedIn(await window.told("tool"))).toEqual(["Hello."])
})
