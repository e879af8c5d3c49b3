import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, texts } from "../../../test/support/team.js"
import { matchesAny, queryWords } from "../../core/search-words.js"
import { printable } from "../../core/text.js"
import { emptySearchIndex } from "../store/migrations/011-repairs.js"

const RED = "The suite \x1b[1;31mFAILED\x1b[0m"

/** A message, and queries that find it and no other. */
const FINDS: [string, ...string[]][] = [
  [RED, "failed", "\x1b[32mfailed\x1b[m"],
  ["time\x1b[01;31m\x1b[Kout\x1b[m\x1b[K\x1b[2Aagain", "timeout again"],
  [String.raw`logged as \u001b[33mflaky\u001b[0m`, "flaky"],
  ["\x1b]8;;https://example.com/runbook\x1b\\Manual\x1b]8;;\x1b\\", "manual", "runbook"],
  ["\x1b]8;id=a;file:///notes\x07Diary\x1b]8;;\x07", "diary"],
  ["Łódź", "Lodz", "ŁÓDŹ"],
  ["Gdansk Wroclaw", "Gdańsk Wrocław"],
  ["Straße", "strasse", "STRAẞE"],
  ["GRUSS", "Gruß"],
  ["Søren Đorđe Ærø œuvre Þór", "soren dorde aero oeuvre thor"],
  ["İstanbul Diyarbakır", "istanbul", "DIYARBAKIR"],
  ["οδόστρωμα", "ΟΔΟΣ", "οδός"],
  ["שָׁלוֹם مُحَمَّد", "שלום محمد"],
  ["⚠️warning, co\u00adoperate", "warning", "cooperate"],
  ["Released v1.2.3", "1.2.3", "v1.2.3", "1.2", "V1"],
  ["Pinned 4.5.6, TS2304", "v4.5.6", "5.6", "2304"],
  ["3 passed, 2 skipped, 1 not run", "3 2 1 passed"],
  ["The cookie expires", "cookies", "cookie expire"],
  ["One policy, box, cache, status, PR and index", "policies boxes caches statuses PRs indices"],
  ["Two queries, branches, analyses, shelves and people", "query branch analysis shelf person", "querie"],
  ["A new notebook", "notebooks"],
]

onEachDatabase((dialect) => {
  test("search folds colour codes, case, accents, versions and plurals alike in a message and a query", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await Promise.all(FINDS.map(([text]) => ralph.send("tess", text)))
    const found = async (words) => texts((await tess.call("search", { words })).messages)
    for (const [text, ...queries] of FINDS) {
      for (const words of queries) expect.soft(await found(words), words).toEqual([text])
    }
    for (const words of ["31m", "news", "notes run", "3.2.1", "boxes queries"])
      expect.soft(await found(words), words).toEqual([])
  })

  test("mail that an earlier format had indexed is indexed anew", async () => {
    const team = await startTeam(dialect)
    await team.ralph.send("tess", "Łódź")
    const found = async (words) => texts((await team.tess.call("search", { words })).messages)
    await found("lodz")
    await team.sql(
      dialect === "sqlite" ? "update search set words = 'łodz'" : "update search set words = 'łodz'::tsvector",
    )
    expect(await found("lodz")).toEqual([])
    await team.hub.database.write((connection) => connection.script(emptySearchIndex(dialect)))
    await team.restart()
    expect(await found("lodz")).toEqual(["Łódź"])
  })

  test("the longest query is answered", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const words = (ending) => Array.from({ length: 120 }, (_, at) => `w${at}${ending}`).join(" ")
    await ralph.send("tess", words("y"))
    expect((await tess.call("search", { words: words("ies") })).messages).toHaveLength(1)
  })
})

test("the page highlights the words that the search found", () => {
  const query = queryWords("failed lodz policies 1.2.3")
  const shown = [printable(RED), "Łódź", "policy", "v1.2.3", "police", "1.3"]
  expect(shown.map((word) => matchesAny(word, query))).toEqual([true, true, true, true, false, false])
})
