import assert from "node:assert/strict"
import type { ChildProcess } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import type { TestContext } from "node:test"
import { setTimeout as delay } from "node:timers/promises"
import spawn from "cross-spawn"
import { openLibrary } from "../../src/core/system/native.js"
import { findOnPath } from "../../src/core/user-paths.js"

// run.mjs puts the bundled tests below the folder where it has installed earshot.
export const BUNDLES = import.meta.dirname
export const REAL_CLIENTS = join(BUNDLES, "..", "..", "pinned", "node_modules", ".bin")
export const IS_WINE = existsSync(join(process.env.SystemRoot, "System32", "wineboot.exe"))
export const POWERSHELL = findOnPath("pwsh", process.env)

const SYSTEM_VARIABLES = ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "ProgramFiles"]

// Wine starts its desktop for the first program that needs one. It would inherit that program's pipes, and keep them open.
openLibrary("user32.dll")<() => number>("intptr_t GetDesktopWindow()")()

interface Options {
  cwd?: string
  env?: object
  /** With none, the input stays open. */
  input?: string
  windowsVerbatimArguments?: boolean
}

/** A user's home and repository, with paths that need quoting, and variables as Windows spells them. */
export function newMachine(t: TestContext, settings = "") {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "earshot-")))
  const [home, repo, bin, temp] = ["Zoë O'Neil", "My App (new)", "bin", "tmp"].map((name) => join(root, name))
  const pathOf = (path: string) => (path.startsWith("~/") ? join(home, path.slice(2)) : join(repo, path))
  function write(path: string, text: string) {
    mkdirSync(dirname(pathOf(path)), { recursive: true })
    writeFileSync(pathOf(path), text)
  }
  for (const folder of [home, bin, temp, pathOf(".git/objects"), pathOf(".git/refs")])
    mkdirSync(folder, { recursive: true })
  write(".git/HEAD", "ref: refs/heads/main\n")
  if (settings) write("earshot.yaml", settings)

  const programs = [process.execPath, POWERSHELL, findOnPath("git", process.env), process.env.ComSpec].filter(Boolean)
  const env = {
    ...Object.fromEntries(SYSTEM_VARIABLES.map((name) => [name, process.env[name]])),
    ...{ USERPROFILE: home, APPDATA: join(home, "Roaming"), LOCALAPPDATA: join(home, "Local"), TEMP: temp, TMP: temp },
    Path: [bin, join(BUNDLES, "..", "node_modules", ".bin"), ...programs.map(dirname)].join(delimiter),
    // Codex asks Windows for the home folder, and not the variables.
    CODEX_HOME: join(home, ".codex"),
    NO_COLOR: "1",
  }

  const children: ChildProcess[] = []
  function start(program: string, args: string[], { input, ...options }: Options = {}) {
    // `windowsHide` gives the program a console, without which PowerShell does nothing under Wine.
    const child = spawn(program, args, { cwd: repo, ...options, env: { ...env, ...options.env }, windowsHide: true })
    children.push(child)
    const printed = { stdout: "", stderr: "" }
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (chunk) => {
        printed[name] += chunk
      })
    if (input !== undefined) child.stdin.on("error", () => {}).end(input)
    return { child, printed, ended: once(child, "close").then(([status]) => ({ status, ...printed })) }
  }
  const run = (program: string, args: string[], options?: Options) =>
    start(program, args, { input: "", ...options }).ended

  t.after(async () => {
    for (const child of children) child.stdin.destroy()
    for (const child of children) child.kill()
    if (existsSync(pathOf(".git/earshot/hub.json"))) await run("earshot", ["stop"])
    // A real client may leave a process behind that holds a folder for a moment longer.
    await until(() => rmSync(root, { recursive: true, force: true }))
  })

  return {
    ...{ root, home, repo, bin, env, pathOf, write, start, run },
    read: (path: string) => readFileSync(pathOf(path), "utf8"),
    readJson: (path: string) => JSON.parse(readFileSync(pathOf(path), "utf8")),
    powerShell: (line: string, options?: Options) =>
      run(POWERSHELL, ["-NoProfile", "-NonInteractive", "-Command", line], options),
    /** A command that must succeed, run through npm's shim, as its one JSON document. */
    async earshot(...args: string[]) {
      const { status, stdout, stderr } = await run("earshot", [...args, "--json"])
      assert.equal(status, 0, `earshot ${args.join(" ")}: ${stdout}${stderr}`)
      return JSON.parse(stdout)
    },
    /** Installs a Node script as npm would: in a package, under a name of its own, behind a .cmd shim. */
    addCommand(name: string, source: string) {
      const folder = join(bin, "node_modules", `${name}-package`)
      mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, "package.json"), JSON.stringify({ bin: { [name]: "./cli.js" } }))
      writeFileSync(join(folder, "cli.js"), source)
      writeFileSync(join(bin, `${name}.cmd`), `@node "%~dp0node_modules\\${name}-package\\cli.js" %*\r\n`)
    },
  }
}

export type Machine = ReturnType<typeof newMachine>

/** Tries until the check throws no more. */
export async function until<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  for (const giveUpAt = Date.now() + 90_000; ; await delay(100))
    try {
      return await check()
    } catch (cause) {
      if (Date.now() > giveUpAt) throw cause
    }
}
