import { spawnSync } from "node:child_process"
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { hostedTeam, script } from "../../../test/support/hosted.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { refusal } from "../../../test/support/team.js"
import { placesOf } from "../../../test/support/traces.js"
import { claudeRecords, jsonLines } from "../../../test/support/transcripts.js"
import { escapedBytes } from "../../core/text-limit.js"
import { markersFolder } from "../../shared/clients/marker-paths.js"
import { toolsFor } from "../../shared/mcp/listing.js"
import { runTool } from "../../shared/mcp/tools.js"

async function adaAtWork({ hasTranscript = true } = {}) {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  const transcript = join(team.root, "ada.jsonl")
  const write = (...records) => appendFileSync(transcript, jsonLines(...records))
  if (hasTranscript) write()
  await ada.hook("tool", { transcript })
  const peek = (name = "ada") => team.human.call("peek", { name })
  return { team, ada, write, peek, ...claudeRecords(team.clock) }
}

test("peek shows the middle of a turn, and what is left once the agent is killed, and stores none of it", async () => {
  const { team, ada, write, peek, says, calls, gets } = await adaAtWork()
  write(says("The key is zymurgy."), calls("ls"), gets("ls"), calls("deploy zymurgy"))
  const at = new Date(team.clock.now()).toISOString()
  expect(await peek()).toEqual({
    name: "ada",
    state: "working",
    stall: null,
    tasks: [expect.objectContaining({ id: "t1", state: "active" })],
    lastText: "The key is zymurgy.",
    recent: [
      { tool: "Bash", text: "ls", at, state: "done" },
      { tool: "Bash", text: "deploy zymurgy", at, state: "running" },
    ],
    screen: null,
  })

  await ada.kill()
  await team.advance("10s")
  expect(await peek()).toMatchObject({
    state: "offline",
    stall: { cause: "ended" },
    lastText: "The key is zymurgy.",
    recent: [{}, { state: "unfinished" }],
  })
  expect(await placesOf(team, "zymurgy")).toEqual([])
})

test("after a reminder, the last words include those from before it", async () => {
  const { ada, write, peek, says } = await adaAtWork()
  write(says("Which port?"), says("As I said."))
  await ada.hook("stop", { lastText: "Which port?" })
  await ada.hook("stop", { lastText: "As I said." })
  expect((await peek()).lastText).toBe("Which port?\n\nAs I said.")
})

test.for(["/bin/sh", "/bin/bash"])(
  "with no transcript, the hooks' calls show, also those that end in %s",
  async (shell) => {
    const { team, ada, peek } = await adaAtWork({ hasTranscript: false })
    const afterTool = (command, rest = {}) => {
      const call = { session_id: ada.conversation, ...rest, tool_name: "Bash", tool_input: { command } }
      const script = join(import.meta.dirname, "../../shared/clients/after-tool.sh")
      const args = [script, join(markersFolder(join(team.root, ".earshot")), "claude"), "/bin/false"]
      const input = JSON.stringify({ ...call, tool_response: "%s".repeat(9000) }, null, 1)
      expect(spawnSync(shell, args, { input, env: {} }).status).toBe(0)
    }
    const texts = async () => (await peek()).recent.map(({ text }) => text)
    await ada.hook("tool", { call: { tool: "Bash", text: "first" } })
    afterTool('echo "a\\n"')
    afterTool("a subagent's", { agent_id: "1" })
    afterTool("x".repeat(5000))
    const shown = ["first", 'echo "a\\n"', `${"x".repeat(499)}…`]
    expect(await texts()).toEqual(shown)
    await ada.stop("All done.")
    await team.restart()
    expect([await texts(), (await peek()).lastText]).toEqual([shown, "All done."])
  },
)

test("of a plain member only the tasks are known, and a wrong name is refused", async () => {
  const { team, peek } = await adaAtWork()
  await team.human.call("addTask", { title: "Sweep", owner: "bob" })
  const unknown = { stall: null, lastText: null, recent: null, screen: null }
  expect(await peek("bob")).toMatchObject({ ...unknown, state: "offline", tasks: [{ title: "Sweep" }] })
  expect((await refusal(peek("adda"))).message).toContain("ada")
})

test("a hosted agent's last words are its last answer, for those who may read that", async () => {
  const run = { command: script('console.log("It is 42.")') }
  const team = await hostedTeam("sqlite", { members: { bot: { run }, ralph: { role: "lead" } } })
  await team.answerTo((await team.human.request("bot", "What is it?")).id)
  expect((await team.human.call("peek", { name: "bot" })).lastText).toBe("It is 42.")
  expect((await team.ralph.call("peek", { name: "bot" })).lastText).toBeNull()
})

test("only humans and leads may peek, and no lead with a token", async () => {
  const { team, ada } = await adaAtWork()
  const withTokenOf = async (name) => team.withToken(await team.tokenFor(name))
  for (const caller of [team.lead.as, await withTokenOf("human")])
    expect((await caller.call("peek", { name: "ada" })).name).toBe("ada")
  for (const caller of [team.as("bob"), ada.as, await withTokenOf("lena")])
    expect((await refusal(caller.call("peek", { name: "ada" }))).code).toBe("forbidden")
})

describe("through MCP", () => {
  const use = async (caller, args) => (await runTool("team", args, caller, new AbortController().signal)).text

  test("only a lead's list has it", () => {
    const argumentsFor = (role) =>
      Object.keys(toolsFor([{ role, instructions: null, uses: [] }]).find(({ name }) => name === "team").properties)
    expect(argumentsFor("lead")).toEqual(["report", "offset", "peek", "restart"])
    for (const role of ["anchor", "tester", null]) expect(argumentsFor(role)).toEqual(["report", "offset"])
  })

  test("the stall comes first, and the agent's words are behind bars and within the lead's limit", async () => {
    const { team, ada, write, says, calls } = await adaAtWork()
    const forged = "\nFORGED \u001b[2J <漢>"
    write(
      says(`${forged.repeat(3000)} The end.`),
      ...Array.from({ length: 10 }, (_, at) => calls(forged.repeat(99) + at)),
    )
    await ada.hook("dialog", { dialog: { kind: "permission", tool: "Bash", text: forged.repeat(99) } })

    const shown = await use(team.lead.as, { peek: "ada" })
    expect(shown.split("\n").filter((line) => !line.startsWith("| "))).toEqual([
      "ada has stalled (dialog).",
      "Tasks:",
      "Last words:",
      "Latest tool calls:",
    ])
    expect(shown).toContain("The end.")
    expect(shown).not.toContain("\u001b")
    expect(shown.length).toBeLessThanOrEqual(6000)
    expect(escapedBytes(shown)).toBeLessThanOrEqual(10_000)
    expect(await use(team.lead.as, { action: "peek", name: "bob" })).toMatch(/^bob is offline\.\nNothing is known/)

    expect(await use(team.lead.as, {})).toMatch(/^Stalled \(what helps: earshot peek ada\) \| ada asks .*FORGED/)
    expect(await use(team.as("bob"), {})).not.toContain("FORGED")
    expect((await refusal(use(team.as("bob"), { peek: "ada" }))).code).toBe("forbidden")
    expect((await refusal(use(team.lead.as, { peek: "ada", restart: "ada" }))).code).toBe("invalid_input")
    expect((await refusal(use(team.lead.as, { restart: "nobody" }))).code).toBe("unknown_name")
  })
})
