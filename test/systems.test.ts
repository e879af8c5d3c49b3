import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"

// Only Linux is run before each change, so these tests keep the source from leaning on it.

const SOURCE = join(import.meta.dirname, "..", "src")
const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((path) =>
  /(?<!\.test)\.(ts|js|sh)$/.test(path),
)
const filesWith = (pattern: RegExp) => files.filter((path) => pattern.test(readFileSync(join(SOURCE, path), "utf8")))

test("only Linux's part reads /proc or /sys", () => {
  expect(filesWith(/["'`\s]\/(proc|sys)\b/)).toEqual(["core/system/linux.ts"])
})

test("only one file asks which system this is", () => {
  expect(filesWith(/process\.platform|\bplatform\(\)/)).toEqual(["core/system/platform.ts"])
})

test("no tool is started that a system lacks, or whose options differ between GNU's and Apple's", () => {
  const tools = "ps|pgrep|pkill|lsof|stat|readlink|realpath|sed|awk|date|timeout|setsid|flock|cp|ls|find|xargs|which"
  const starts = "(spawn|exec|[a-z]+Program|findOnPath|require(Installed|OnPath))\\w*"
  expect(filesWith(new RegExp(`\\b${starts}\\(\\s*["'\`](/[\\w/]+/)?(${tools})\\b`))).toEqual([])
})

test("the shell script uses only POSIX's tools and options", () => {
  expect(files.filter((path) => path.endsWith(".sh"))).toEqual(["shared/clients/after-tool.sh"])
  const script = readFileSync(join(SOURCE, "shared/clients/after-tool.sh"), "utf8")
  const calls = [...script.matchAll(/command -p (\w+(?: -[\w-]+)*)/g)].map(([, call]) => call)
  expect(calls).toEqual(["cat", "tail -c", "grep -qF"])
})
