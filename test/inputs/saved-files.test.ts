import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"

// Through the real command. The forms of earshot.yaml are in src/shared/local/parse-settings.test.ts.

const windowsLines = (text) => text.replaceAll("\n", "\r\n")

const SAVED = {
  "by Notepad, with a byte-order mark": (text) => `\ufeff${windowsLines(text)}`,
  "by PowerShell's >": (text) => Buffer.from(`\ufeff${windowsLines(text)}\r\n`, "utf16le"),
  "as big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "with tabs and blank lines": (text) => `\n${text.replace(/^ *|(?<=":) */gm, "\t")}\n\n`,
  "with capitals": (text) => text.replace(/"\w+":/g, (field) => field.toUpperCase()),
}

const REFUSED = {
  "in Windows' own encoding": [(text) => Buffer.from(text, "latin1"), "Save it as UTF-8."],
  "as UTF-32": [(text) => Uint32Array.from(`\ufeff${text}`, (letter) => letter.codePointAt(0)), "Save it as UTF-8."],
  "inside a Markdown fence": [(text) => `\`\`\`json\n${text}\n\`\`\`\n`, "not valid JSON"],
  "with nothing in it": [() => "", "is empty"],
}

async function expectRefusals(repo, text, ...command) {
  for (const [how, [save, cause]] of Object.entries(REFUSED)) {
    const { status, stderr } = await repo.run(...command, repo.write("saved.json", save(text)))
    expect.soft([status, stderr], how).toEqual([1, expect.stringContaining(cause)])
    expect.soft(stderr, how).toContain("saved.json")
  }
}

test("an envelope means the same however it was saved, or is refused with the cause", async () => {
  const repo = newRepository()
  const meant = { to: ["tess"], kind: "request", subject: "Café", text: "Line one\nline two", tags: ["ci"] }
  const text = JSON.stringify(meant, null, 2)
  for (const save of Object.values(SAVED)) await repo.json("send", "--envelope", repo.write("saved.json", save(text)))
  await expectRefusals(repo, text, "send", "--envelope")
  expect((await repo.json("history")).messages).toMatchObject(Object.keys(SAVED).map(() => meant))
})

test("a chat log gives the same figures however it was saved, or is refused with the cause", async () => {
  const repo = newRepository()
  const text = `{"agents": [{"name": "zoë", "profile": "Slow queries."}, {"name": "finn", "profile": "Layout."}]}
{"from": "ann", "text": "Why is this query slow?", "answerer": "zoë"}
{"from": "bob", "text": "The layout is broken.", "answerer": "finn"}`
  for (const [how, save] of Object.entries(SAVED)) {
    const figures = await repo.json("route", "eval", repo.write("saved.json", save(text)))
    expect.soft(figures, how).toMatchObject({ rows: 2, predictions: ["zoë", "finn"] })
  }
  await expectRefusals(repo, text, "route", "eval")
})

test("a message in UTF-32 is refused, though it would pass for UTF-16", async () => {
  const repo = newRepository()
  const [save, cause] = REFUSED["as UTF-32"]
  const { status, stderr } = await repo.run("send", "tess", "--file", repo.write("note.txt", save("Hello")))
  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)])
})
