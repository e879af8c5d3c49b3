import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { parse } from "yaml"
import { codingTeam } from "../../src/cli/actions/init/coding-team.js"
import { guessRecipe } from "../../src/cli/actions/init/recipe.js"
import { newFolder, newRepository } from "../support/cli.js"

const GIT = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim()

/** A folder whose PATH has git and these programs. `init` only looks for them, so they are empty. */
function withPrograms(folder, ...programs: string[]) {
  const bin = `../bin-${programs.join("-")}`
  mkdirSync(join(folder.path, bin))
  symlinkSync(GIT, join(folder.path, bin, "git"))
  for (const program of programs) chmodSync(folder.write(join(bin, program), ""), 0o755)
  return folder.withEnv({ PATH: join(folder.path, bin) })
}

function repositoryWith(files: Record<string, string>) {
  const repo = newRepository(null)
  for (const [name, content] of Object.entries(files)) repo.write(name, content)
  repo.git("add", "--all")
  return repo
}

const scripts = (test: string) => JSON.stringify({ scripts: { test } })

test("init --team writes settings that load, says what it chose, and leaves an edited file alone", async () => {
  const files = { "package.json": scripts("vitest"), "package-lock.json": "{}", ".gitignore": ".env\n", ".env": "A=1" }
  const repo = withPrograms(repositoryWith(files), "claude", "codex", "npm")
  await repo.json("init")
  expect((await repo.at("src").run("init", "--team")).stdout).toBe(`Wrote ${repo.path}/earshot.yaml.

  lena  lead      Claude Code
  ada   worker    Claude Code, in a worktree of its own
  ben   worker    Codex, in a worktree of its own
  cleo  worker    Claude Code, in a worktree of its own
  rui   reviewer  Codex

A new worktree gets a copy of .env, and runs npm ci.
A task is done only once npm test passes.
Next, run earshot trust, and then earshot up.
`)
  expect((await repo.json("trust", "--list")).entries.map(({ path }) => path)).toEqual(
    expect.arrayContaining([
      "members.lena.run",
      "members.ben.run",
      "worktrees.copy",
      "worktrees.setup",
      "worktrees.check",
    ]),
  )

  const { stdout: narrow } = await repo.withEnv({ COLUMNS: "60" }).run("trust", "--list")
  expect(narrow).toMatch(/^waiting {2}members\.lena\.run .*\n {9}\S/)
  expect(Math.max(...narrow.split("\n").map(({ length }) => length))).toBeLessThanOrEqual(60)

  const edited = repo.write("earshot.yaml", "members: [sam]\n")
  expect(await repo.run("init", "--team")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("left as it is"),
  })
  expect(readFileSync(edited, "utf8")).toBe("members: [sam]\n")
})

test("init --team writes nothing without a client or a repository, or beside --starter", async () => {
  const repo = newRepository(null)
  const refusals = [
    [
      withPrograms(repo),
      [],
      1,
      "Install Claude Code, Codex, Gemini CLI, OpenCode, Copilot CLI, Pi, Qwen Code or Kilo.",
    ],
    [withPrograms(newFolder(), "claude"), [], 1, "is not a git repository"],
    [withPrograms(repo, "claude"), ["--starter"], 2, "cannot be used with"],
  ]
  for (const [folder, more, status, cause] of refusals) {
    expect(await folder.run("init", "--team", ...more)).toMatchObject({
      status,
      stderr: expect.stringContaining(cause),
    })
    expect(existsSync(join(folder.path, "earshot.yaml"))).toBe(false)
  }
})

test.each([
  [["gemini"], "gemini gemini gemini gemini gemini"],
  [["opencode", "codex"], "codex codex opencode codex opencode"],
  [["claude", "codex", "gemini", "opencode"], "claude claude codex opencode gemini"],
  [["gemini", "opencode"], "opencode opencode opencode opencode gemini"],
])("with %j installed, the five members run %s", async (installed, clients) => {
  const { path, env } = withPrograms(newRepository(null), ...installed)
  const { members } = parse((await codingTeam(path, env)).settings)
  expect(Object.values(members).map(({ run }) => run.client)).toEqual(clients.split(" "))
})

test("Gemini CLI gets no list of tools, which would deny all others, and the human is told that it will ask", async () => {
  const { path, env } = withPrograms(newRepository(null), "gemini")
  const { settings, summary } = await codingTeam(path, env)
  const { ada, rui } = parse(settings).members
  expect([ada.run.args, rui.run.args]).toEqual([["--approval-mode", "auto_edit"], undefined])
  expect(summary).toContain("Gemini CLI will ask you before it commits or runs tests.")
})

test.each([
  [
    { "package.json": `\ufeff${scripts("jest")}\r\n`, "pnpm-lock.yaml": "" },
    "pnpm install --frozen-lockfile",
    "pnpm test",
  ],
  [
    { "package.json": scripts('echo "Error: no test specified" && exit 1') },
    "npm install --no-package-lock",
    undefined,
  ],
  [
    { "package.json": scripts("jest"), "package-lock.json": "", ".gitignore": "package-lock.json" },
    "npm install --no-package-lock",
    "npm test",
  ],
  [
    { "package.json": "{ broken", "package-lock.json": "", "uv.lock": "", "pyproject.toml": "pytest" },
    "npm ci && uv sync --frozen",
    "uv run pytest",
  ],
  [{ "Cargo.toml": "", Makefile: "all:\r\ntest: all\r\n" }, undefined, "make test"],
  [{ "web/package.json": scripts("jest"), Makefile: "test := 1\n" }, undefined, undefined],
])(
  "the set-up and the check follow from tracked files, and from the tools that are installed: %j",
  (files, setup, check) => {
    const { path, env } = withPrograms(repositoryWith(files), "npm", "pnpm", "uv", "make")
    expect(guessRecipe(path, env)).toEqual({ copy: [], setup, check })
  },
)

test("only ignored .env files at the top are copied, and an odd name stays a name", async () => {
  const files = {
    ".gitignore": ".env*\n!.env.example\n",
    ".env.example": "",
    ".env.a]: b": "",
    ".env": "",
    "api/.env": "",
  }
  const { path, env } = withPrograms(repositoryWith(files), "codex")
  expect(parse((await codingTeam(path, env)).settings).worktrees).toEqual({ copy: [".env", ".env.a]: b"] })
})
