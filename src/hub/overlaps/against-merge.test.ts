import { rmSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { expect, test } from "vitest"
import { lines, teamInRepository } from "../../../test/support/overlaps.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../../../test/support/properties.js"

const TEXTS = { "a.txt": "line", "b.txt": "b", "lib/c.txt": "c" }

const step = fc.record({
  action: fc.constantFrom("edit", "edit", "edit", "delete", "rename", "add"),
  file: fc.constantFrom(...Object.keys(TEXTS)),
  line: fc.constantFrom(1, 2, 20),
  word: fc.constantFrom("red", "blue"),
  target: fc.constantFrom("new", "new/inner", "lib/added", "src/c.txt", "with space ü"),
  keep: fc.constantFrom("commit", "stage", "leave"),
})

function apply(folder, { action, file, line, word, target, keep }) {
  const remove = (path: string) => rmSync(join(folder.path, path), { recursive: true, force: true })
  if (action === "delete" || action === "rename") remove(file)
  if (action === "edit") folder.write(file, lines({ [line]: word }, TEXTS[file]))
  if (action === "rename" || action === "add") {
    if (target.startsWith("new")) remove("new")
    folder.write(target, action === "add" ? `${word}\n` : lines({}, TEXTS[file]))
  }
  if (keep !== "leave") folder.git("add", "--all")
  // With the same message, two agents' first commits could be one shared commit.
  if (keep === "commit") folder.git("commit", "--allow-empty", "--message", folder.path)
}

test("the files and conflicts are those of git diff and git merge", PROPERTY_TEST_OPTIONS, async () => {
  const { agent, found } = await teamInRepository()
  const agents = [await agent("ada"), await agent("bob")]
  const [ada] = agents
  const steps = fc.array(step, { minLength: 1, maxLength: 4 })
  const names = (text: string) => text.split("\0").filter(Boolean)

  await assertProperty(10, fc.tuple(steps, steps), async (plans) => {
    for (const [index, one] of agents.entries()) {
      one.git("reset", "--hard", "main")
      for (const planned of plans[index]) apply(one, planned)
    }
    const [files = [], conflicts = []] = (await found())["ada bob"] ?? []

    const [ours, theirs] = agents.map((one) => {
      one.git("add", "--all")
      one.git("commit", "--allow-empty", "--message=Rest")
      return names(one.git("diff", "--name-only", "--no-renames", "-z", "main"))
    })
    let isClean = true
    try {
      ada.git("merge", "feat/bob")
    } catch {
      isClean = false
    }
    const unmerged = names(ada.git("diff", "--name-only", "--diff-filter=U", "-z"))
    const expected = [...new Set(unmerged.map((path) => path.replace(/~.*/, "")))]
    expect(conflicts.length === 0).toBe(isClean)
    // A conflict about a folder leaves no file unmerged.
    expect(conflicts.filter((path) => !["lib", "new", "src"].includes(path) || expected.includes(path))).toEqual(
      expected,
    )
    expect(files).toEqual([...new Set([...ours.filter((path) => theirs.includes(path)), ...conflicts])].sort())
  })
})
