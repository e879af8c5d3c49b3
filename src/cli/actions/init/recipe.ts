import { readFileSync } from "node:fs"
import { join } from "node:path"
import type { Environment } from "../../../core/environment.js"
import { orNull } from "../../../core/errors.js"
import { findOnPath } from "../../../core/user-paths.js"
import { dig } from "../../../shared/clients/loose-json.js"
import { askGit } from "../../../shared/local/ask-git.js"

/** What a repository's worktrees seem to need. A human reads it at `earshot trust` before any of it runs. */
export interface Recipe {
  copy: string[]
  setup?: string
  check?: string
}

/** The text of a file at the top of the repository, if git tracks it. No other file is in a new worktree. */
type Read = (name: string) => string | null

const NODE_INSTALLS = {
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install --frozen-lockfile",
  "bun.lock": "bun install --frozen-lockfile",
  "package-lock.json": "npm ci",
}

export function guessRecipe(root: string, env: Environment): Recipe {
  const list = (...args: string[]) =>
    askGit(root, "ls-files", "-z", ...args)
      .stdout.split("\0")
      .filter(Boolean)
  const tracked = list("--", ":(glob)*")
  const read: Read = (name) =>
    tracked.includes(name) ? orNull(() => new TextDecoder().decode(readFileSync(join(root, name)))) : null
  const isInstalled = (line?: string) => line === undefined || findOnPath(line.split(" ")[0] ?? "", env)
  const guesses = toolchainsOf(read).filter(({ setup, check }) => isInstalled(setup) && isInstalled(check))
  return {
    copy: list("--others", "--ignored", "--exclude-standard", "--", ":(glob).env", ":(glob).env.*"),
    setup: guesses.flatMap(({ setup }) => setup ?? []).join(" && ") || undefined,
    check: guesses.find(({ check }) => check)?.check,
  }
}

function toolchainsOf(read: Read): Omit<Recipe, "copy">[] {
  const hasPytest = read("pyproject.toml")?.includes("pytest")
  return [
    read("package.json") !== null && nodeToolchain(read),
    read("uv.lock") !== null && { setup: "uv sync --frozen", check: hasPytest ? "uv run pytest" : undefined },
    read("Cargo.toml") !== null && { check: "cargo test" },
    read("go.mod") !== null && { check: "go test ./..." },
    /^test\s*:(?!=)/m.test(read("Makefile") ?? "") && { check: "make test" },
  ].filter((toolchain) => toolchain !== false)
}

function nodeToolchain(read: Read): Omit<Recipe, "copy"> {
  const [, setup = "npm install --no-package-lock"] =
    Object.entries(NODE_INSTALLS).find(([lockFile]) => read(lockFile) !== null) ?? []
  const [manager] = setup.split(" ")
  const script = orNull(() => dig(JSON.parse(read("package.json") ?? ""), "scripts", "test"))
  // npm init writes a test script that always fails, and `bun test` is not the script.
  const hasTests = typeof script === "string" && !script.includes("no test specified")
  return { setup, check: hasTests ? `${manager} ${manager === "bun" ? "run test" : "test"}` : undefined }
}
