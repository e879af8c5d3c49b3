import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { envelope } from "../../src/contract/envelope.js"
import { names, newName } from "../../src/contract/fields.js"
import { refInput } from "../../src/contract/message.js"
import { parseDuration } from "../../src/core/duration.js"
import { formatInvitation, parseInvitation } from "../../src/core/invitation.js"
import { parseJson } from "../../src/core/json.js"
import { nameKey } from "../../src/core/names.js"
import { parseInput } from "../../src/core/validate.js"
import { covers, overlaps } from "../../src/hub/work/globs.js"
import { withLocalContext } from "../../src/shared/local/local-context.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { damaged, damagedJson, oddValue, reshaped, retyped, valueOrRefusal } from "./fuzzing.js"

describe("addresses", PROPERTY_TEST_OPTIONS, () => {
  const name = fc.constantFrom("tess", "zoë", "straße", "οδος", "審査", "qa-2", "7")
  const spelled = name.chain((one) =>
    fc.tuple(fc.constant(one), retyped(one), fc.constantFrom("", "@", "#"), fc.constantFrom("NFC", "NFD")),
  )

  test("name the same members in any case and form, as a list, its JSON or with commas", () =>
    assertProperty(300, fc.array(spelled, { minLength: 1 }), (list) => {
      const written = list.map(([, typed, sign, form]) => typed.replace(/(?=\S)/, sign).normalize(form))
      for (const to of [written, JSON.stringify(written), written.join(), `${written.join(", ")},`])
        expect(parseInput(names, to).map(nameKey)).toEqual(list.map(([one]) => nameKey(one)))
    }))

  test("a name that is taken for a new member can be written to", () =>
    assertProperty(1000, fc.oneof(damaged("tess", "@Zoë-2"), oddValue), async (written) => {
      await valueOrRefusal(() => parseInput(names, written))
      const name = await valueOrRefusal(() => parseInput(newName, written))
      if (name !== undefined) expect(parseInput(names, `@${name}`).map(nameKey)).toEqual([nameKey(name)])
    }))
})

describe("durations and deadlines", PROPERTY_TEST_OPTIONS, () => {
  const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
  const part = fc.tuple(fc.nat(500), fc.constantFrom("", " "), fc.constantFrom(...Object.keys(UNITS)))

  test("a duration is the sum of its parts", () =>
    assertProperty(500, fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const sum = parts.reduce((length, [amount, , unit]) => length + amount * UNITS[unit], 0)
      expect(parseDuration(parts.flat().join("").toUpperCase())).toBe(sum)
    }))

  test("a damaged one is refused, or is a time that a date can hold", () =>
    assertProperty(1000, damaged("1h30m", "1.5 d", "500ms"), async (written) => {
      const length = (await valueOrRefusal(() => parseDuration(written))) ?? 0
      expect(Number.isInteger(length) && length >= 0 && length <= 3650 * UNITS.d).toBe(true)
    }))

  test("a deadline is taken exactly when the calendar has its day", () =>
    assertProperty(
      1000,
      fc.noBias(fc.tuple(fc.integer({ min: 2030, max: 2033 }), fc.nat(13), fc.nat(32))),
      async ([year, month, day]) => {
        const deadline = `${[year, month, day].map((part) => String(part).padStart(2, "0")).join("-")}T23:30-02:00`
        const lastDay = [0, 31, year % 4 ? 28 : 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0][month]
        expect((await valueOrRefusal(() => parseInput(envelope, { deadline })))?.deadline).toEqual(
          day >= 1 && day <= lastDay ? { at: Date.UTC(year, month - 1, day + 1, 1, 30) } : undefined,
        )
      },
    ))
})

describe("refs", PROPERTY_TEST_OPTIONS, () => {
  const type = fc.constantFrom("file", "url", "commit", "task", "message")
  const value = damaged("C:\\notes\\a b.md", "https://example.com/a?b=c:d")
    .map((text) => text.slice(0, 200).trim())
    .filter(Boolean)

  test("keep their value in each of the three forms", () =>
    assertProperty(500, fc.record({ type, value }), (ref) => {
      for (const written of [ref, JSON.stringify(ref), `${ref.type.toUpperCase()}: ${ref.value}`])
        expect(parseInput(refInput, written)).toEqual(ref)
    }))

  test("a damaged one is read or refused, by the hub and by its sender", () => {
    const sender = { cwd: temporaryFolder(), stateFolder: null, isConfined: true }
    const { call } = withLocalContext({ call: async (_, envelope) => envelope }, sender)
    const asObject = { type: "file", value: "notes.md" }
    const ref = fc.oneof(damaged("file:notes.md", "task:t1"), reshaped(asObject), damagedJson(asObject), oddValue)
    return assertProperty(1000, fc.tuple(ref, oddValue), async ([ref, subject]) => {
      await valueOrRefusal(() => parseInput(refInput, ref))
      await valueOrRefusal(() => call("send", { to: "tess", ref }))
      await valueOrRefusal(() => call("send", { to: "tess", subject, report: "All green." }))
    })
  })
})

describe("envelopes", PROPERTY_TEST_OPTIONS, () => {
  const read = (json) => parseInput(envelope, parseJson(json, "the body"))
  const FULL = {
    to: ["tess"],
    kind: "request",
    priority: "high",
    subject: "Build",
    text: "Is it red?",
    data: { runs: [1, 2] },
    ref: { type: "file", value: "a.md" },
    snapshot: { base64: "YQ==" },
    tags: ["ci"],
    deadline: "2030-01-31T17:00Z",
    options: ["yes", "no"],
    requiresResponse: true,
    replyTo: "k7f2qd",
  }
  const FOREIGN = { target: "tess", to_agent: "tess", type: "inform", content: { v: 2 }, response_required: "no" }
  const spelling = (...words) => fc.constantFrom(...words).chain(retyped)
  const spelled = fc.tuple(spelling("to", "target"), spelling("text", "content"), spelling("data", "structured_data"))

  test("keep their text and data in any spelling", () =>
    assertProperty(
      500,
      fc.tuple(spelled, fc.string({ unit: "binary" }), fc.array(oddValue)),
      async ([fields, text, data]) => {
        const json = JSON.stringify({ [fields[0]]: "tess", [fields[1]]: text, [fields[2]]: data })
        expect(JSON.stringify(read(json))).toBe(JSON.stringify({ to: ["tess"], text, data }))
      },
    ))

  test("a damaged one is read or refused", () =>
    assertProperty(2000, damagedJson(FULL, FOREIGN, { to: "tess", dataJson: "[1]" }), (json) =>
      valueOrRefusal(() => read(json)),
    ))

  test("no depth in any field is too much for the stack", async () => {
    const deep = "[".repeat(50_000) + "]".repeat(50_000)
    for (const field of Object.keys(FULL)) {
      await valueOrRefusal(() => read(`{"${field}": ${deep}}`))
      await valueOrRefusal(() => read(`{"${field}": ${deep}, "${field.toUpperCase()}": ${deep}}`))
    }
  })
})

// What well-formed globs match is tested in globs.test.ts.
test(
  "a damaged glob is refused, or overlaps another both ways, and every file that it covers",
  PROPERTY_TEST_OPTIONS,
  () => {
    const glob = damaged("src/**/*.{ts,tsx}", "app/[id]/[!a-c]?.md", "src/").map((text) => text.slice(0, 100))
    return assertProperty(1000, fc.tuple(glob, glob, fc.constantFrom("src/a/b.ts", "app/i/xy.md")), ([a, b, path]) =>
      valueOrRefusal(() => {
        expect(overlaps(a, b)).toBe(overlaps(b, a))
        expect(overlaps(a, path)).toBe(covers(a, path))
      }),
    )
  },
)

describe("invitations", PROPERTY_TEST_OPTIONS, () => {
  const secret = `es_${"aB3-_".repeat(3)}z.${"0123456789abcdef".repeat(3).slice(0, 40)}`
  const around = fc.constantFrom(["", ""], ["earshot accept ", "\r\n"], ["`", "`."], ["“", "”"], ["\ufeff<", ">"])

  test("are read however a mail has wrapped and quoted them", () =>
    assertProperty(
      300,
      fc.tuple(fc.webUrl(), fc.integer({ min: 20, max: 90 }), around),
      ([address, width, [before, after]]) => {
        const url = address.replaceAll(",", "")
        const wrapped = formatInvitation({ url, secret }).replace(new RegExp(`.{${width}}`, "g"), "$&\r\n> ")
        expect(parseInvitation(before + wrapped + after)).toEqual({ url, secret })
      },
    ))

  test("a damaged one gives a web address, or a refusal that doesn't repeat it", () =>
    assertProperty(1000, damaged(formatInvitation({ url: "https://hub.test:8443", secret })), (written) =>
      valueOrRefusal(() => {
        try {
          expect(new URL(parseInvitation(written).url.split(",")[0]).protocol).toMatch(/^https?:$/)
        } catch (error) {
          expect(`${error.message} ${error.hint}`).not.toMatch(/01234|abcdef/)
          throw error
        }
      }),
    ))
})
