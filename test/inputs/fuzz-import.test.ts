import fc from "fast-check"
import { describe, expect, onTestFinished, test } from "vitest"
import { decodeLines } from "../../src/core/decode.js"
import { sha256 } from "../../src/core/digest.js"
import { exportTeam } from "../../src/hub/store/export.js"
import { importTeam } from "../../src/hub/store/import.js"
import { migrate } from "../../src/hub/store/migrate.js"
import { newDatabase, onEachDatabase } from "../support/databases.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { startTeam } from "../support/team.js"
import { damaged, damagedJson, oddText, valueOrRefusal } from "./fuzzing.js"

async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
}

test("an export's lines are the same in any encoding, however its bytes arrive", PROPERTY_TEST_OPTIONS, () => {
  const saved = fc.tuple(fc.constantFrom("utf8", "utf16le"), fc.constantFrom("\n", "\r\n", "\r"))
  const size = fc.integer({ min: 1, max: 40 })
  return assertProperty(300, fc.tuple(fc.array(oddText), saved, size), async ([texts, [encoding, lineEnd], size]) => {
    const lines = texts.map((text) => JSON.stringify({ text }))
    const read = []
    for await (const line of decodeLines(inPieces(Buffer.from(`\ufeff${lines.join(lineEnd)}`, encoding), size), "it"))
      if (line.trim()) read.push(line.trim())
    expect(read).toEqual(lines)
  })
})

async function exportOf(database) {
  const [{ id }] = await database.read((connection) => connection.query("select id from teams"))
  let text = ""
  await exportTeam(database, id, async (piece) => {
    text += piece
  })
  return text
}

/** A small export, and a database to import it into again and again. */
async function smallExport(dialect) {
  const { ralph, hub } = await startTeam(dialect)
  await ralph.request("tess", "Café?", { tags: ["lunch"] })
  await ralph.call("addTask", { title: "Ship" })
  const text = await exportOf(hub.database)
  const database = (await newDatabase(dialect))()
  onTestFinished(() => database.close())
  await migrate(database)
  const sql = (statement) => database.write((connection) => connection.query(statement))

  /** What the database holds afterwards, or undefined after a refusal, which must have left nothing. */
  async function imported(content) {
    const lines = decodeLines(inPieces(Buffer.from(content), 4096), "it")
    const counts = await valueOrRefusal(() => importTeam(database, lines, { name: () => "test", settings: () => null }))
    const held = counts && (await exportOf(database))
    const left = [...(await sql("delete from messages returning 1")), ...(await sql("delete from tasks returning 1"))]
    if (!counts) expect(left).toEqual([])
    return held
  }
  expect(await imported(text)).toBe(text)
  return { text, imported }
}

onEachDatabase((dialect) => {
  describe("an export", PROPERTY_TEST_OPTIONS, () => {
    const runs = dialect === "sqlite" ? 200 : 60

    test("that is damaged is imported as it was made, or not at all", async () => {
      const { text, imported } = await smallExport(dialect)
      const cutShort = fc.noBias(fc.nat(text.length)).map((length) => text.slice(0, length))
      await assertProperty(runs, fc.oneof(damaged(text), damaged(text), cutShort), async (content) =>
        expect((await imported(content)) ?? text).toBe(text),
      )
    })

    test("that was edited, and given a new checksum, is imported or refused with a cause", async () => {
      const { text, imported } = await smallExport(dialect)
      const lines = text.trimEnd().split("\n").slice(0, -1)
      const edit = fc
        .oneof(fc.constant(0), fc.noBias(fc.nat(lines.length - 1)))
        .chain((at) => fc.tuple(fc.constant(at), damagedJson(JSON.parse(lines[at]))))
      await assertProperty(runs, edit, ([at, line]) => {
        const body = `${lines.with(at, line).join("\n")}\n`
        return imported(body + JSON.stringify({ end: {}, sha256: sha256(body) }))
      })
    })
  })
})
