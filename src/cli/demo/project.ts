import { execFileSync } from "node:child_process"
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { EarshotError, errorCode } from "../../core/errors.js"

// The small project that the demo's agents work on. It has one real bug.

export const SOURCE_FILE = "cart.js"
export const BUGGY_LINE = "return cents * (1 - percent / 100)"
export const FIXED_LINE = "return Math.round(cents * (1 - percent / 100))"

const FILES = {
  "package.json": `${JSON.stringify({ name: "cart", version: "1.2.0", type: "module" }, null, 2)}\n`,
  ".gitignore": "release/\n",
  [SOURCE_FILE]: `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.count, 0)
}

export function discounted(cents, percent) {
  ${BUGGY_LINE}
}
`,
  "cart.test.js": `import assert from "node:assert/strict"
import { test } from "node:test"
import { discounted, total } from "./cart.js"

test("an empty cart costs nothing", () => assert.equal(total([]), 0))
test("items are counted", () => assert.equal(total([{ cents: 250, count: 3 }]), 750))
test("a discount is taken off", () => assert.equal(discounted(1000, 10), 900))
test("a discounted price is whole cents", () => assert.equal(discounted(999, 15), 849))
`,
  "earshot.yaml": `name: cart
members:
  ralph: { role: lead, voice: ralph, profile: Plans the work and fixes what is broken. }
  tess: { role: tester, voice: tess, buffer: quinn, profile: Runs the tests and gives the verdict. }
  ira: { role: operations, voice: ira, profile: Builds the release archive and ships it. }
  quinn: { role: deputy, profile: Stands in for Tess. }
# Far more than usual, so that two hard tasks show what a long day does.
character: { energy: { critical: -0.37 }, focus: { task: -0.06 } }
`,
}

/** Runs git without the user's settings, whose hooks and signing have no place in a demo. */
export function git(cwd: string, ...args: string[]): string {
  const outside = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))
  const env = { ...Object.fromEntries(outside), GIT_CONFIG_GLOBAL: join(cwd, ".git", "none"), GIT_CONFIG_NOSYSTEM: "1" }
  const identity = ["-c", "user.name=earshot demo", "-c", "user.email=demo@example.invalid"]
  try {
    return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim()
  } catch (cause) {
    throw errorCode(cause) === "ENOENT"
      ? new EarshotError("not_installed", "the demo needs git.", "Install it, and try again.")
      : cause
  }
}

export function createProject(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "earshot-demo-")))
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(dir, name), text)
  git(dir, "init", "--quiet")
  git(dir, "add", ".")
  git(dir, "commit", "--quiet", "--message", "Add discounts")
  return dir
}
