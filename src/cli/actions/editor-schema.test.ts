import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv } from "ajv"
import { expect, test } from "vitest"
import { parse } from "yaml"
import { EXAMPLES } from "../../../test/docs/pages.js"
import { CHECKOUT } from "../../../test/support/cli.js"
import { settings } from "../../contract/settings.js"
import { editorSchema } from "./editor-schema.js"

const fits = new Ajv({ strictTypes: false }).compile(editorSchema())
const read = (...path: string[]) => readFileSync(join(CHECKOUT, ...path), "utf8")

// A voice has a file of its own.
const inTheDocs = EXAMPLES.filter(({ language, text }) => language === "yaml" && !/^tone:/m.test(text)).map(
  ({ text }) => text,
)

const SHORT_FORMS = [
  "members: [sam, tess]",
  "members: { sam: , tess: { group: qa, skills: 'sql, go', run: { command: [./a, 1], output: 50k, env: { A: b } } } }",
  "members: { a: { run: { model: { name: m, url: 'http://x' }, budget: 1.5m } }, b: { run: { acp: opencode acp } } }",
  "{ character: false, standup: '0 9 * * 1-5', discipline: false, triggers: off, retention: false, wake: no }",
  "character: { rest: { below: 20%, atLeast: 1h30m }, checkIns: false }",
  "rules: [{ when: { kind: question, tag: [a] }, then: { deny: true, priority: critical } }]",
  "{ roles: { scout: Look around. }, worktrees: { commands: [make] }, webhooks: [$SLACK] }",
]

test("the docs' examples and the short forms are settings that both the hub and an editor take", () => {
  expect(inTheDocs.length).toBeGreaterThan(8)
  for (const text of [...inTheDocs, read("examples", "software-delivery.yaml"), ...SHORT_FORMS]) {
    expect.soft(settings.safeParse(parse(text)).error?.message, text).toBeUndefined()
    expect.soft(fits(parse(text)) || fits.errors, text).toBe(true)
  }
})

test.each([
  "membres: {}",
  "members: { tess: { rol: tester } }",
  "members: { tess: { run: { command: x, timeuot: 1m } } }",
  "timing: { reply: 30 }",
  "character: { energy: { lwo: 0 } }",
  "rules: [{ when: { kind: reqest }, then: { tag: a } }]",
  "limits: { chain: many }",
])("an editor marks %s", (text) => expect(fits(parse(text))).toBe(false))
