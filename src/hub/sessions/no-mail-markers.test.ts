import { spawnSync } from "node:child_process"
import { appendFileSync, existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { describe, expect, inject, test } from "vitest"
import { interceptCommits } from "../../../test/support/databases.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../../../test/support/properties.js"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"
import { markerPath, markersFolder } from "../../shared/clients/marker-paths.js"
import { ADAPTERS } from "../../shared/clients/registry.js"

const SCRIPT = join(import.meta.dirname, "../../shared/clients/after-tool.sh")

async function workingAgent({ dialect = "sqlite", settings = THREE_AGENTS, client = "claude", signal = {} } = {}) {
  const team = await startTeam(dialect, settings)
  const window = await openWindow(team, { client, name: "rita" })
  await window.hook("prompt", signal)
  const dir = join(team.root, ".earshot")
  const marker = markerPath(dir, client, window.conversation)
  const input = JSON.stringify({ session_id: window.conversation, tool_input: {} })
  /** What the script passes to its command. Empty if it ends early. */
  const passedOn = (given = input, shell = "/bin/sh") => {
    const args = [SCRIPT, join(markersFolder(dir), client), "/bin/cat"]
    const { status, stdout, stderr } = spawnSync(shell, args, { input: given, encoding: "utf8", env: {} })
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" })
    return stdout.replace(/\n$/, "")
  }
  return { team, window, marker, input, passedOn, hasMarker: () => existsSync(marker) }
}

test("a working agent has a marker until it has mail, whatever others get", async () => {
  const { team, window, hasMarker } = await workingAgent()
  await team.ralph.send("tess", "For someone else.")
  await team.ralph.send("rita", "The nightly report.", { kind: "ingest" })
  await team.ralph.send("rita", "Thank you for Tuesday.", { kind: "gratitude" })
  expect(hasMarker()).toBe(true)
  await team.tess.send("rita", "The build is green.", { kind: "status_update", priority: "normal" })
  expect(hasMarker()).toBe(false)
  expect(await window.told("tool")).toContain("| The build is green.")
  expect(hasMarker()).toBe(true)
})

test("the marker is gone before the mail is committed", async () => {
  const { team, hasMarker } = await workingAgent()
  const atCommits = []
  interceptCommits(team.hub.database, () => atCommits.push(hasMarker()))
  await team.ralph.send("rita", "Stop.")
  expect(atCommits[0]).toBe(false)
})

test.for(["dialog", "delegate", "stop", "halt", "end"])("after %s the next hook asks the hub", async (event) => {
  const { window, hasMarker } = await workingAgent()
  await window.hook(event)
  expect(hasMarker()).toBe(false)
})

test("a change of mood removes the marker of an agent with a voice", async () => {
  const { team, window, hasMarker } = await workingAgent({ settings: "members: { rita: { voice: tess } }" })
  expect(hasMarker()).toBe(true)
  await team.as("rita").call("report", { headroom: 0.01 })
  expect(hasMarker()).toBe(false)
  expect(await window.told("tool")).not.toBe("")
  expect(hasMarker()).toBe(true)
})

test("two windows on one conversation both ask the hub", async () => {
  const { team, window, hasMarker } = await workingAgent()
  await openWindow(team, { conversation: window.conversation })
  expect(hasMarker()).toBe(false)
})

test("no marker outlasts its hub", async () => {
  const { team, hasMarker } = await workingAgent()
  await team.hub.dispatcher.close()
  expect(hasMarker()).toBe(false)
})

test.skipIf(!inject("postgres"))("a database that other hubs write to gets no markers", async () => {
  expect((await workingAgent({ dialect: "postgres" })).hasMarker()).toBe(false)
})

test("a hook that ends early still counts as a sign of life, also once the marker is removed", async () => {
  const { team, marker, passedOn } = await workingAgent()
  passedOn()
  await team.clock.advance("20m")
  const then = new Date(Math.floor(team.clock.now() / 1000) * 1000)
  utimesSync(`${marker}.seen`, then, then)
  expect((await team.member("rita")).lastSeen).toBe(then.toISOString())
  await team.ralph.send("rita", "Hello.")
  expect((await team.member("rita")).lastSeen).toBe(then.toISOString())
})

test("whatever has happened, a hook that would end early has nothing to be told", PROPERTY_TEST_OPTIONS, async () => {
  const { team, window, hasMarker } = await workingAgent({ settings: `${THREE_AGENTS}limits: { chain: 3 }` })
  const sent = []
  const send = (from, to, options) => async () => sent.push(await team[from].send(to, "Some news.", options))
  const steps = [
    ...["message", "gratitude", "ingest", "status_update", "request"].map((kind) => send("ralph", "rita", { kind })),
    send("tess", "rita", { kind: "gratitude", priority: "urgent" }),
    send("tess", "all"),
    send("human", "tess"),
    ...["prompt", "stop", "dialog", "dialogClosed", "compacted"].map((event) => () => window.hook(event)),
    () => window.signal("tool"),
    () => team.as("rita").read(),
    () => team.human.withdraw(sent.pop()?.id),
    () => team.human.call("pause", { name: "rita" }),
    () => team.human.call("resume", {}),
    () => team.clock.advance("10m"),
  ]
  const seen = { clear: 0, told: 0 }
  await assertProperty(400, fc.nat(steps.length - 1), async (step) => {
    await Promise.allSettled([steps[step]()])
    const hadMarker = hasMarker()
    const told = hadMarker || step % 2 ? await window.told("tool") : ""
    if (hadMarker) expect(told).toBe("")
    seen.clear += Number(hadMarker)
    seen.told += Number(told !== "")
  })
  expect(Math.min(seen.clear, seen.told)).toBeGreaterThan(20)
})

describe.each(["/bin/sh", "/bin/bash"])("the script, in %s,", (shell) => {
  test("ends early only for the marked conversation, and passes anything else on unchanged", async () => {
    const { window, input, passedOn } = await workingAgent()
    const id = window.conversation
    for (const own of [input, `{\n  "cwd": "/a b",\n  "session_id": "${id}"\n}`]) expect(passedOn(own, shell)).toBe("")
    const hostile = `$(exit 3) \`id\` \\n %s é\nINPUT\n${"{".repeat(200_000)}`
    for (const other of [
      JSON.stringify({ session_id: "other", tool_input: { session_id: id }, tool_response: hostile }),
      JSON.stringify({ tool_input: { session_id: id }, session_id: "other" }),
      JSON.stringify({ text: `"session_id":"${id}"` }),
      JSON.stringify({ session_id: `x/../claude-${id}` }),
      hostile,
    ])
      expect(passedOn(other, shell)).toBe(other)
  })

  test("trusts no marker that is cut short, or whose hub has died", async () => {
    const { marker, input, passedOn } = await workingAgent()
    const dead = spawnSync("/bin/true").pid
    for (const text of [readFileSync(marker, "utf8").replace(/^\d+/, dead), `${process.pid} 1\n`, ""]) {
      writeFileSync(marker, text)
      expect(passedOn(input, shell)).toBe(input)
    }
  })

  test("notices a compaction that Gemini CLI shows only in its transcript", async () => {
    const { team, window, input, passedOn } = await workingAgent({ client: "gemini" })
    const transcript = join(team.root, "the transcript.jsonl")
    const compaction = `{${ADAPTERS.gemini.compactionMarker}}\n`
    writeFileSync(transcript, compaction)
    await window.hook("tool", { transcript, transcriptAt: compaction.length })
    appendFileSync(transcript, '{"text":"Reading."}\n')
    expect(passedOn(input, shell)).toBe("")
    appendFileSync(transcript, compaction)
    expect(passedOn(input, shell)).toBe(input)
  })
})
