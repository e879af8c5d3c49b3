import fc from "fast-check"
import { expect, test } from "vitest"
import { linesOfPatch, splitCommit } from "../../ui/features/diff/patch.js"
import { layOut } from "../../ui/features/tasks/lanes.js"
import { gitFolder } from "../support/git-folder.js"
import { temporaryFolder } from "../support/temporary-folder.js"

const nodesOf = (waits: number[][]) =>
  waits.map((earlier, index) => ({
    id: `t${index}`,
    waitingFor: [...new Set(earlier.filter((one) => one < index))].map((one) => `t${one}`),
  }))

test("the lines that lead to a task come from what it waits for, and from nothing else", () => {
  const waits = fc.array(fc.array(fc.nat(20), { maxLength: 4 }), { maxLength: 30, size: "max" })
  fc.assert(
    fc.property(waits.map(nodesOf), fc.integer({ min: 2, max: 12 }), (nodes, maxLanes) => {
      const { rows, isWhole } = layOut(nodes, maxLanes)
      for (const [index, { lane, incoming, passing }] of rows.entries()) {
        const drawn = incoming.flatMap(({ sources }) => sources)
        expect(nodes[index].waitingFor).toEqual(expect.arrayContaining(drawn))
        if (isWhole) expect(drawn).toHaveLength(nodes[index].waitingFor.length)
        expect(lane >= 0 && lane < maxLanes && passing.every((line) => line.lane !== lane)).toBe(true)
      }
    }),
  )
})

test("hundreds of tasks that wait for one, and for which one waits, take three lanes", () => {
  const middle = Array.from({ length: 300 }, (_, index) => index + 1)
  expect(layOut(nodesOf([[], ...middle.map(() => [0]), middle]), 3).isWhole).toBe(true)
})

test("a commit is split into its files, even if its message and its lines look like headers", () => {
  const repo = gitFolder(temporaryFolder()).init()
  repo.commit("old name", "kept\n".repeat(9))
  repo.commit("a b/c.sql", "one\n-- a/two\nthree\n")
  repo.git("mv", "old name", "new name")
  repo.write("a b/c.sql", "one\n++ b/x\n@@ -1 +1 @@\rdiff --git a/x b/x\nthree")
  repo.write('say "hi"', "\0")
  repo.git("add", ".")
  repo.git("commit", "--message", "Mend it\n\ndiff --git a/y b/y")
  const { subject, body, files } = splitCommit(repo.git("show"))
  expect([subject, body]).toEqual(["Mend it", "diff --git a/y b/y"])
  expect(files).toMatchObject([
    { path: "a b/c.sql", change: "changed", lines: { added: 3, removed: 2 } },
    { path: "new name", formerPath: "old name", change: "renamed" },
    { path: 'say "hi"', change: "added", lines: null },
  ])
  expect(linesOfPatch(files[0].patch).map(({ kind, number, text }) => `${kind} ${number} ${text}`)).toEqual([
    "context 1 one",
    "removed 2 -- a/two",
    "removed 3 three",
    "added 2 ++ b/x",
    "added 3 @@ -1 +1 @@\rdiff --git a/x b/x",
    "added 4 three",
    "heading undefined No line break at the end",
  ])
})
