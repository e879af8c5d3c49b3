import { spawn } from "node:child_process"
import { cpSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs"
import { delimiter, join, relative } from "node:path"
import { expect } from "vitest"
import { launch } from "../../support/processes.js"
import { writeText } from "../harness/files.js"
import { sandboxForTest } from "../harness/fixtures.js"

const PACKAGE = join(import.meta.dirname, "..", "..", "..")

export const CLIENTS = ["claude", "codex", "gemini", "opencode"]

/** A sandbox with the built command, where programs that do nothing stand in for the clients. */
export async function newMachine({ installed = CLIENTS } = {}) {
  const sandbox = await sandboxForTest()
  const { root, repo, home } = sandbox
  sandbox.env.PATH = [sandbox.bin, join(root, "system")].join(delimiter)
  sandbox.addCommand("earshot", [process.execPath, join(PACKAGE, "dist", "earshot.cjs")])
  for (const client of installed) sandbox.addCommand(client, ["true"])

  const start = (command: string[], { cwd = repo, env = {}, input = undefined } = {}) =>
    launch(command, { cwd, env: { ...sandbox.env, ...env }, input })
  const attempt = (args: string[], where = {}) => start(["earshot", ...args], { input: "", ...where }).ended
  const pathOf = (path: string) => (path.startsWith("~/") ? join(home, path.slice(2)) : join(repo, path))

  return {
    sandbox,
    repo,
    stateFolder: join(repo, ".git", "earshot"),
    start,
    attempt,
    /** A command that must succeed, as its one JSON document. */
    async earshot(...args: string[]) {
      const outcome = await attempt([...args, "--json"])
      expect(outcome.status, `earshot ${args.join(" ")}: ${outcome.stdout}${outcome.stderr}`).toBe(0)
      return outcome.json
    },
    /** From the repository, or with `~/` from the home folder. */
    pathOf,
    write: (path: string, text: string | object, mode?: number) =>
      writeText(pathOf(path), typeof text === "string" ? text : `${JSON.stringify(text, null, 2)}\n`, mode),
    read: (path: string) => readFileSync(pathOf(path), "utf8"),
    readJson: (path: string) => JSON.parse(readFileSync(pathOf(path), "utf8")),
    /** Every folder, link and file of the user's, with its mode and bytes. */
    files: () => filesIn(root, root),
    /** Puts a copy of the package on PATH instead. */
    installIn(folder: string) {
      const copy = join(root, "tmp", folder)
      for (const part of ["dist", "package.json"]) cpSync(join(PACKAGE, part), join(copy, part), { recursive: true })
      symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"))
      sandbox.addCommand("earshot", [process.execPath, join(copy, "dist", "earshot.cjs")])
      return copy
    },
    /** A process that stands for a client's window. */
    newProcess: () => spawn("cat", { env: sandbox.env, stdio: ["pipe", "ignore", "ignore"] }),
  }
}

export type Machine = Awaited<ReturnType<typeof newMachine>>

const NOT_THE_USERS = /^(bin|system|tmp|run)$|\/\.git\/(?!info)|^home\/\.local$/

function filesIn(folder: string, root: string): Record<string, string> {
  const entries = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name)
    const shown = relative(root, path)
    if (NOT_THE_USERS.test(shown)) return []
    const stat = lstatSync(path)
    if (stat.isSymbolicLink()) return [[shown, `link to ${readlinkSync(path)}`]]
    if (stat.isDirectory()) return [[shown, "folder"], ...Object.entries(filesIn(path, root))]
    return [[shown, `${(stat.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}`]]
  })
  return Object.fromEntries(entries)
}
