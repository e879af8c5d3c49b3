import { expect, test } from "vitest"
import { ADAPTERS } from "../registry.js"

test.for([
  ["claude", "PROMPT", "--resume ID"],
  ["claude", "--verbose PROMPT --model m", "--verbose --model m --resume ID"],
  ["claude", "--dangerously-skip-permissions PROMPT", "--dangerously-skip-permissions --resume ID"],
  ["claude", "--add-dir a b --model=m PROMPT -c", "--add-dir a b --model=m --resume ID"],
  ["claude", "--resume OLD --fork-session --new-option value -- -PROMPT", "--new-option value --resume ID"],
  ["codex", "--no-daemon -c a=b PROMPT", "resume ID --no-daemon -c a=b WAKE"],
  ["codex", "resume --last --search -mgpt PROMPT -i a.png b.png", "resume ID --search -mgpt"],
  ["codex", "-s read-only resume OLD PROMPT", "resume ID -s read-only"],
  ["gemini", "-y PROMPT -e one two", "-y -e one two --resume ID --prompt-interactive WAKE"],
  ["gemini", "-r -m m --prompt-interactive=PROMPT", "-m m --resume ID --prompt-interactive WAKE"],
  ["kilo", "--yolo folder --cloud-fork -s OLD", "--yolo folder --session ID"],
  ["opencode", "folder --agent plan --prompt PROMPT -s OLD", "folder --agent plan --session ID"],
])("%s %s is resumed as %s", ([client, given, resumed]) => {
  const args = ADAPTERS[client].resumeArgs(given.split(" "), { conversation: "ID", prompt: "WAKE" })
  expect(args.join(" ")).toBe(resumed)
})

test("a value may begin with a dash, and a new conversation keeps only the options", () => {
  const given = ["--append-system-prompt", "- Be brief.", "Fix it."]
  expect(ADAPTERS.claude.resumeArgs(given, { conversation: null, prompt: null })).toEqual(given.slice(0, 2))
})
