import { readFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { parse, stringify } from "yaml"
import { decodeText } from "../../src/core/decode.js"
import { parseChatLog } from "../../src/hub/routing/chat-log.js"
import { evaluate } from "../../src/hub/routing/evaluation.js"
import { parseSettings } from "../../src/shared/local/parse-settings.js"
import { CHECKOUT } from "../support/cli.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { damaged, damagedJson, oddText, placesIn, reshaped, valueOrRefusal } from "./fuzzing.js"

describe("bytes", PROPERTY_TEST_OPTIONS, () => {
  test("text with a byte-order mark is the same in UTF-8 and in both kinds of UTF-16", () =>
    assertProperty(
      500,
      fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\0")),
      (text) => {
        const marked = (encoding) => Buffer.from(`\ufeff${text}`, encoding)
        for (const bytes of [marked("utf8"), marked("utf16le"), marked("utf16le").swap16()])
          expect(decodeText(bytes, "the file")).toBe(text)
      },
    ))

  test("any bytes are whole text, or are refused", () =>
    assertProperty(1000, fc.uint8Array(), (bytes) =>
      valueOrRefusal(() => expect(decodeText(bytes, "the file").isWellFormed()).toBe(true)),
    ))
})

describe("settings", PROPERTY_TEST_OPTIONS, () => {
  const EXAMPLE = readFileSync(join(CHECKOUT, "examples", "software-delivery.yaml"), "utf8")
  const MORE = `name: shop
members:
  zoë: &lead { role: lead, voice: ralph, buffer: sam, groups: [qa], skills: [sql], wake: false }
  sam: { <<: *lead, buffer: zoë, profile: "Plans." }
rules:
  - when: { from: sam, kind: [request], contains: [data loss] }
    then: { priority: high, copy: zoë, tag: page, retain: yes }
kinds:
  flag: { schema: { type: object, required: [why] } }
timing: { reply: 45m }
limits: { chain: 5, exempt: [sam] }
character: true
standup: false
roles: { scout: Look around. }
worktrees: { commands: { tests: npm test } }
`
  const HOSTED = `retention: 30d
router: { window: 2s, model: { name: small, url: "http://localhost:11434/v1", below: 40% } }
webhooks: [{ url: $HOOK, format: slack, after: 5m }]
members:
  lint: { run: { command: ./lint.sh --all, env: { CI: 1 }, output: 50k, timeout: 1m } }
  sage: { run: { model: small, key: $KEY, budget: 1.5m } }
  coder: { run: { acp: [coder, --acp], allow: [read] } }
  far: { run: { a2a: "https://agent.test/" } }
`
  const SAMPLES = [EXAMPLE, MORE, HOSTED]
  const valueIn = (text) => parse(text, { merge: true })
  const read = (text) => parseSettings(text, "earshot.yaml", () => "")

  test("the samples are valid", async () => {
    for (const text of SAMPLES) expect(Object.keys((await read(text)).members).length).toBeGreaterThan(1)
  })

  test("a damaged file is read, or is refused at one of its lines", () => {
    const misshapen = reshaped(...SAMPLES.map(valueIn)).map((value) => stringify(value))
    return assertProperty(600, fc.oneof(damaged(...SAMPLES), misshapen), (text) =>
      valueOrRefusal(() =>
        read(text).catch((error) => {
          const line = Number(/^earshot\.yaml:(\d+): /.exec(error.message)?.[1])
          expect(line >= 1 && line <= text.split(/\r\n?|\n/).length, error.stack).toBe(true)
          throw error
        }),
      ),
    )
  })

  test("an object that can't be made into text is refused with a cause, wherever it stands", async () => {
    for (const settings of SAMPLES.map(valueIn)) {
      for (const [holder, key] of placesIn(settings)) {
        const usual = holder[key]
        for (holder[key] of [{ toString: 1 }, [{ toString: 1 }]])
          await valueOrRefusal(() => read(JSON.stringify(settings)))
        holder[key] = usual
      }
    }
  })

  test("the same settings mean the same in any layout", async () => {
    const { dataChecks, ...meant } = await read(MORE)
    const style = fc.record({
      indent: fc.integer({ min: 2, max: 8 }),
      indentSeq: fc.boolean(),
      collectionStyle: fc.constantFrom("block", "flow"),
      defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
    })
    const spacing = fc.tuple(fc.constantFrom(" ", "\xa0"), fc.constantFrom("\n", "\r\n", "\r", " \n\n"))
    await assertProperty(30, fc.tuple(style, spacing), async ([style, [space, lineEnd]]) => {
      const text = stringify(valueIn(MORE), { ...style, lineWidth: 0 })
      const spaced = text.replace(/^ +|(?<=:) /gm, (gap) => space.repeat(gap.length)).replaceAll("\n", lineEnd)
      expect(await read(spaced)).toMatchObject(meant)
    })
  })

  const doubling = Array.from({ length: 40 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n")
  test.for([
    ["aliases that double forty times", `k0: &a0 x\n${doubling}`, "alias"],
    ["an alias inside itself", "rules: &all [{ when: { kind: [*all] }, then: { tag: a } }]", "rules"],
    ["a schema inside itself", "kinds: { flag: { schema: &it { not: *it } } }", "kinds"],
    ["a hundred thousand levels", `rules: ${"[".repeat(100_000)}`, "nested"],
    ["thousands of keys on one line", `name: ${"a: ".repeat(20_000)}\nwake: no`, "nested"],
    ["a million no-break spaces", `${"\xa0".repeat(1_000_000)}nme: a`, "Did you mean name?"],
  ])("a file of %s is refused", async ([, text, cause]) => {
    await expect(read(text)).rejects.toThrow(cause)
    await valueOrRefusal(() => read(text))
  })
})

describe("chat logs", PROPERTY_TEST_OPTIONS, () => {
  const ROOM = { agents: [{ name: "zoë", profile: "Postgres." }, "finn"] }
  const ASKED = { from: "ann", text: "Why is it slow?", answerer: "zoë" }
  const [room, asked] = [JSON.stringify(ROOM), JSON.stringify(ASKED)]

  test("keep each text, whatever ends their lines", () =>
    assertProperty(
      300,
      fc.tuple(fc.array(oddText), fc.constantFrom("\n", "\r\n", "\r", "\n\n\ufeff")),
      ([texts, lineEnd]) => {
        const lines = [room, ...texts.map((text) => JSON.stringify({ ...ASKED, text }))]
        const [{ messages }] = parseChatLog(lines.join(lineEnd), "log")
        expect(messages).toEqual(texts.map((text) => ({ from: 3, text, answerer: 1 })))
      },
    ))

  test("a damaged one is replayed or refused", () => {
    const log = fc.oneof(
      damagedJson(ROOM).map((first) => [first, asked, asked]),
      damagedJson(ASKED).map((last) => [room, asked, last]),
    )
    return assertProperty(1000, log, (lines) =>
      valueOrRefusal(() => expect([0, 0.5, 1]).toContain(evaluate(lines.join("\n"), "log").accuracy)),
    )
  })
})
