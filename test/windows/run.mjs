// Runs the Windows tests on a packed install: natively on Windows, and elsewhere under Wine, with no network.
// Arguments are words of the files' names, and options for Node's test runner, such as --test-name-pattern=hook.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { build } from "esbuild"
import { npm, root } from "../../scripts/project.mjs"
import { prepareWine } from "./wine.mjs"

const nativeWindows = () => ({
  folder: join(root, ".cache", "windows tests"),
  node: (args, cwd) => spawnSync(process.execPath, args, { cwd, stdio: "inherit" }).status,
  install: (folder, ...args) => npm(folder, ...args, "--ignore-scripts"),
})
const windows = process.platform === "win32" ? nativeWindows() : prepareWine()

function installEarshot(folder) {
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, "package.json"), "{}")
  const packing = spawnSync("npm pack --ignore-scripts --silent --pack-destination .cache", { cwd: root, shell: true })
  if (packing.status !== 0) throw new Error(`npm pack failed: ${packing.stderr}`)
  const tarball = join(root, ".cache", String(packing.stdout).trim().split("\n").at(-1))
  writeFileSync(join(folder, "earshot.tgz"), readFileSync(tarball))
  rmSync(tarball)
  windows.install(folder, "install", "--prefer-offline", "./earshot.tgz")
}

function installClients(folder) {
  const pinned = (name) => readFileSync(join(root, "test", "clients", "pinned", name), "utf8")
  const stamp = join(folder, "installed-from")
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === pinned("package-lock.json")) return
  mkdirSync(folder, { recursive: true })
  for (const name of ["package.json", "package-lock.json"]) writeFileSync(join(folder, name), pinned(name))
  windows.install(folder, "ci")
  writeFileSync(stamp, pinned("package-lock.json"))
}

const given = process.argv.slice(2)
const [options, words] = [true, false].map((isOption) => given.filter((arg) => arg.startsWith("-") === isOption))
const isChosen = (name) => name.endsWith(".test.ts") && (words.length === 0 || words.some((one) => name.includes(one)))
const files = readdirSync(import.meta.dirname).filter(isChosen)
if (files.length === 0) throw new Error(`No file in test/windows has ${words.join(" or ")} in its name.`)

const installed = join(windows.folder, "earshot")
// The clients' drivers look for the pinned clients two folders up.
const tests = join(installed, "tests")
mkdirSync(join(root, ".cache"), { recursive: true })
installEarshot(installed)
installClients(join(windows.folder, "pinned"))

// Vitest needs native programs of its own, so the tests are bundled, and run by the test runner in Windows's Node.
await build({
  entryPoints: [...files, "no-keep-alive.mjs", "../support/acp-agent.mjs"].map((name) =>
    join(import.meta.dirname, name),
  ),
  entryNames: "[name]",
  outdir: tests,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  platform: "node",
  format: "esm",
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
})
const runner = ["--test", "--test-reporter=spec", "--test-concurrency=2", "--test-timeout=900000", "--test-force-exit"]
process.exit(windows.node([...runner, ...options, ...files.map((name) => name.replace(/ts$/, "mjs"))], tests) ?? 1)
