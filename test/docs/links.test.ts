import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT } from "../support/cli.js"
import { DOCS, README } from "./pages.js"

const CONTRIBUTING = join(CHECKOUT, "CONTRIBUTING.md")

const withoutExamples = (page) => readFileSync(page, "utf8").replace(/^```[\s\S]*?^```/gm, "")

function linksOf(page) {
  const text = withoutExamples(page).replace(/`[^`\n]*`/g, "code")
  return [...text.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }))
}

/** A page's heading anchors, as GitHub generates them. */
function anchorsOf(page) {
  return [...withoutExamples(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  )
}

test("every link leads to a file and a heading that exist", () => {
  const broken = [README, CONTRIBUTING, ...DOCS].flatMap((page) =>
    linksOf(page)
      .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)))
      .map((link) => ({ page, ...link })),
  )
  expect(broken).toEqual([])
})

test("the README links to every page", () => {
  expect(linksOf(README).map(({ file }) => file)).toEqual(expect.arrayContaining(DOCS))
})

test.each([
  [join(CHECKOUT, "docs", "architecture.md"), "src", /`((?:core|contract|shared|agent|hub|cli)\/[\w./-]*)`/g],
  [CONTRIBUTING, ".", /\b((?:src|test|docs)\/[\w./-]*\w)/g],
])("every source file that %s names exists", (page, folder, pattern) => {
  const paths = [...readFileSync(page, "utf8").matchAll(pattern)].map(([, path]) => path)
  expect(paths.length).toBeGreaterThan(10)
  expect(paths.filter((path) => !existsSync(join(CHECKOUT, folder, path)))).toEqual([])
})
