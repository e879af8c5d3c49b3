import { join } from "node:path"
import { expect, test } from "vitest"
import { writeText } from "./harness/files.js"
import type { Script } from "./harness/model/script.js"
import { meanwhile, newTeam, play, turn } from "./team.js"

// Each client cuts long texts in its own way. What counts here is what its model is sent.

/** No two characters alike, so that a gap shows. */
const CHINESE = String.fromCodePoint(...Array.from({ length: 5000 }, (_, index) => 0x4e00 + index))
const chineseIn = (text: string) => text.replace(/\P{sc=Han}/gu, "")

const readOn: Script = ({ latest }) => {
  const [, id, offset] = /msg_history \{\\*"id\\*":\\*"(\w+)\\*",\\*"offset\\*":(\d+)/.exec(latest) ?? []
  return { mcp: "msg_history", args: { id, offset: Number(offset) } }
}

test("Codex is given 5,000 Chinese characters in two whole parts, by its hook and by its tools", async () => {
  const team = await newTeam()
  const codex = await team.open("codex")
  const byHook = await play(codex, [readOn], () => team.send("codex", CHINESE))
  expect(byHook.requests.map(({ latest }) => chineseIn(latest)).join("")).toBe(CHINESE)

  const send = () => team.send("codex", CHINESE, "--kind", "ingest")
  const byTool = await turn(codex, "Pull it", meanwhile(send, { mcp: "msg_pull" }), readOn)
  expect(byTool.map(({ latest }) => chineseIn(latest)).join("")).toBe(CHINESE)
})

test("mail for Gemini CLI is not added to a tool's result that it will cut", async () => {
  const team = await newTeam()
  const file = join(team.sandbox.repo, "long.txt")
  writeText(file, `${"word ".repeat(20)}\n`.repeat(1000))
  const gemini = await team.open("gemini")
  const send = () => team.send("gemini", "Stop, wrong branch.")
  const [, afterLong, afterShort] = await turn(
    gemini,
    "Read it",
    meanwhile(send, { tool: "read_file", args: { file_path: file } }),
    { shell: "echo short" },
  )
  expect(afterLong.latest).toContain("Tool output truncated")
  expect(afterShort.latest).toContain("| Stop, wrong branch.")
})
