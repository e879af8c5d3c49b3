import { expect, test } from "vitest"
import { pi } from "./pi.js"

const signalOf = (input: Record<string, unknown>) => {
  const request = pi.parseHook(input, { HOME: "/home/pat" })
  return request && "signal" in request ? request.signal : undefined
}

test.for([
  ["-a PROMPT --model m -c", "-a --model m"],
  ["-nc PROMPT -xt bash -n title @notes.md", "-nc --exclude-tools bash -n title"],
  ["--fork OLD --session-id NEW --no-skills PROMPT -e a.ts", "--no-skills -e a.ts"],
  ["--session OLD --session-dir here -- -PROMPT", "--session-dir here"],
] as const)("pi %s is resumed with %s", ([given, kept]) => {
  const args = pi.resumeArgs?.(given.split(" "), { conversation: "ID", prompt: "WAKE" })
  expect(args?.join(" ")).toBe(`${kept} --session-id ID`)
})

test.for([
  [{ kind: "select", title: "Sure?", tool: "bash", args: { command: "rm x" } }, ["permission", "bash", "rm x"]],
  [
    { kind: "confirm", title: "Sure?", tool: "deploy", args: { url: "a.example" } },
    ["permission", "deploy", "a.example"],
  ],
  [
    { kind: "custom", tool: "ask", args: { question: "Why?", options: [{ label: "So" }] } },
    ["question", "ask", "Why? (So)"],
  ],
  [{ kind: "input", title: "Which host?", tool: "deploy", args: {} }, ["question", "deploy", "Which host?"]],
  [{ kind: "confirm", title: "Run the plan?" }, ["question", undefined, "Run the plan?"]],
] as const)("an extension's dialog %j is reported as %j", ([dialog, [kind, tool, text]]) => {
  expect(signalOf({ event: "dialog", dialog })?.dialog).toEqual({ kind, tool, text })
})

test.for([
  ["~/code/a.ts", "/home/pat/code/a.ts"],
  ["~notes.txt", "~notes.txt"],
  ["file:///code/a%20b.ts", "/code/a b.ts"],
] as const)("an edit of %s is checked against the reservations of %s", ([path, file]) => {
  expect(signalOf({ event: "beforeEdit", path })?.files).toEqual([file])
})
