// Sums vitest's JSON reports: node .ci/summary.mjs FOLDER "SUITE…" "FAILED-STEP…"
// A skipped test counts as a failure, and so does a step that failed with no test to show for it.
import { existsSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"

const [folder, ...lists] = process.argv.slice(2)
const [suites, failedSteps] = lists.map((list) => list.split(" ").filter(Boolean))

function outcomesOf(suite) {
  const path = join(folder, `${suite.replace(":", "-")}.json`)
  const files = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).testResults : []
  const outcomes = files.flatMap(outcomesInFile)
  if (outcomes.length === 0) return [{ status: "ran no test", name: suite }]
  const failedUnseen = failedSteps.includes(suite) && outcomes.every(({ status }) => status === "passed")
  return failedUnseen ? [...outcomes, { status: "failed", name: `${suite}, outside its tests` }] : outcomes
}

function outcomesInFile({ name, status, assertionResults }) {
  const file = relative(".", name)
  const tests = assertionResults.map((test) => ({
    status: test.status,
    name: `${file}: ${test.fullName}`,
    cause: test.failureMessages?.[0],
  }))
  const failedUnseen = status === "failed" && !tests.some((test) => test.status === "failed")
  return failedUnseen ? [...tests, { status, name: file }] : tests
}

const otherSteps = failedSteps.filter((name) => !suites.includes(name)).map((name) => ({ status: "failed", name }))
const outcomes = [...otherSteps, ...suites.flatMap(outcomesOf)]
const failures = outcomes.filter(({ status }) => status !== "passed")

console.log()
for (const { status, name, cause } of failures) {
  console.log(`${status}: ${name}`)
  // The runner's own report may be an hour of output further up.
  for (const line of cause?.split("\n").slice(0, 8) ?? []) console.log(`    ${line.slice(0, 300)}`)
}
console.log(`${outcomes.length - failures.length} passed, ${failures.length} failed`)
process.exitCode = failures.length > 0 ? 1 : 0
