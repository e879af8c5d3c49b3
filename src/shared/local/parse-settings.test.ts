import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { parseSettings } from "./parse-settings.js"
import { SettingsFile } from "./settings-file.js"

function read(content) {
  const path = join(temporaryFolder(), "earshot.yaml")
  if (content !== undefined) writeFileSync(path, content)
  return new SettingsFile(path).read()
}

test.for([[undefined], [""], ["# nothing yet\n"], ["members:\nrules:\ntiming:\n"]])(
  "the file %j gives the defaults",
  async ([content]) => {
    expect(await read(content)).toMatchObject({
      members: {},
      rules: [],
      timing: { reply: 1_800_000, lease: 60_000, nudge: 120_000 },
      limits: { size: 1_048_576, depth: 64, recipients: 1000, rate: 1000, burst: 5000, context: 6000, chain: 20 },
    })
  },
)

const PLAIN = "members:\n  zoë:\n    role: lead\nrules:\n  - when: { kind: request }\n    then: { priority: high }\n"

test.for([
  ["with a byte-order mark", `\ufeff${PLAIN}`],
  ["with CRLF", PLAIN.replaceAll("\n", "\r\n")],
  ["as UTF-16 by PowerShell", Buffer.from(`\ufeff${PLAIN.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["as big-endian UTF-16", Buffer.from(`\ufeff${PLAIN}`, "utf16le").swap16()],
  ["with tabs", PLAIN.replaceAll("  ", "\t")],
  ["in other letter cases", PLAIN.replace(/members|role|when|kind|request|high/g, (word) => word.toUpperCase())],
  [
    "as JSON",
    '{"members":{"zoë":{"role":"lead"}},"rules":[{"when":{"kind":["question"]},"then":{"priority":"high"}}]}',
  ],
])("settings saved %s mean the same", async ([, content]) => {
  const settings = await read(content)
  expect(settings.members).toEqual({ zoë: { role: "lead", groups: [] } })
  expect(settings.rules).toEqual((await read(PLAIN)).rules)
})

test.for(["latin1", "utf16le"])("a file in %s with no byte-order mark is refused, not misread", async (encoding) => {
  await expect(read(Buffer.from(PLAIN, encoding))).rejects.toMatchObject({
    code: "invalid_settings",
    hint: expect.stringContaining("Save it as UTF-8."),
  })
})

test.for([
  ["name: a\nmembers: a: b\n", 2, "not valid YAML"],
  ["members:\n  tess: {}\n  tess: {}\n", 3, "not valid YAML"],
  ["```yaml\nname: a\n```\n", 1, "belongs to Markdown"],
  ["name: a\nmembrs: {}\n", 2, "Did you mean members?"],
  ["name: a\r\nMembers:\r\n  tess:\r\n    rol: x\r\n", 4, "Did you mean role?"],
  ["members:\n  tess: {}\n  Tess: {}\n", 3, "that is the member tess"],
  ["members:\n  tess: {}\n  earshot: {}\n", 3, "the hub's own name"],
  ["members:\n  tess: {}\n  two words: {}\n", 3, "can't be a name"],
  ["members:\n  tess: {}\n  ira:\n    groups: [tess]\n", 4, "a group can't be called tess"],
  ["members:\n  tess: tester\n", 2, "members.tess must be an object"],
  ["rules:\n  - then: { tag: a }\n  - when: {}\n    then:\n      priority: hihg\n", 5, "Did you mean high?"],
  ["rules:\n  - then: { tag: a }\n  - when: { from: tess }\n", 3, "then is missing"],
  ["rules:\n  - when: { from: tess }\n    then: {}\n", 3, "this rule does nothing"],
  ["timing:\n  lease: 1m\n  reply: 30\n", 3, "with a unit"],
  ["limits:\n  chain: 0\n  size: -1\n", 3, "at least 1"],
  ["kinds:\n  reqest:\n    schema: {}\n", 2, "Did you mean request?"],
  ["kinds:\n  request:\n    schema: { requird: [a] }\n", 3, "requird"],
  ["name: a\nkinds:\n  question:\n    schema: { type: thing }\n", 4, "schema for request is not valid"],
])("the error in %j is reported at line %i with its cause", async ([text, line, cause]) => {
  const { code, message } = await parseSettings(text, "earshot.yaml").catch((error) => error)
  expect([code, message.split(": ")[0]]).toEqual(["invalid_settings", `earshot.yaml:${line}`])
  expect(message).toContain(cause)
})

test("a kind's schema may use formats and references, in draft 7 or 2020-12, and names what is wrong", async () => {
  const { dataChecks } = await read(`
kinds:
  handoff:
    schema:
      properties: { owner: { $ref: "#/$defs/mail" }, state: { enum: [red, green] } }
      additionalProperties: false
      $defs: { mail: { type: string, format: email } }
  flag:
    schema: { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: number }] }
`)
  const problem = dataChecks.get("handoff")
  expect(problem({ owner: "a@example.com", state: "red" })).toBeNull()
  expect(problem({ owner: "a" })).toMatch(/^data\.owner .*email/)
  expect(problem({ state: "blue" })).toContain('["red","green"]')
  expect(problem({ extra: 1 })).toContain('"extra"')
  expect(dataChecks.get("flag")(["a"])).toBe("data.0 must be number")
})
