import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { CHECKOUT, type Folder, newFolder } from "../support/cli.js"

const NPM_SETTINGS = ["registry", "cache", "userconfig", "globalconfig"]
const FAST_NPM = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" }
const PROXY_VARIABLES = /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i

let npmVariables: Record<string, string> | undefined

/** A folder that stands for a user's machine, with this machine's npm configuration. */
export function newUserMachine(): Folder {
  const bare = newFolder()
  npmVariables ??= readNpmConfig()
  return bare.withEnv(npmVariables)
}

/** Copies this checkout's files into a new git repository on `machine`. */
export function copySourceTo(machine: Folder): Folder {
  const source = machine.at("../source")
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: CHECKOUT })
  for (const file of String(files).split("\0")) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(source.path, file))
  }
  source.initGit()
  source.git("add", ".")
  source.git("commit", "--quiet", "--message", "Add the source")
  return source
}

let pack: Promise<{ name: string; bytes: Buffer; files: string[] }> | undefined

/** What `npm pack` makes of the source. That installs and builds, so all the tests in a file share one. */
export function packed(machine: Folder) {
  pack ??= (async () => {
    const source = copySourceTo(machine)
    const [{ filename, files }] = (await npm(source, "pack", "--json")).json
    return { name: filename, bytes: readFileSync(join(source.path, filename)), files: files.map(({ path }) => path) }
  })()
  return pack
}

export async function tarballOn(machine: Folder): Promise<string> {
  const { name, bytes } = await packed(machine)
  return machine.write(`../${name}`, bytes)
}

/** Runs npm, and fails the test if npm fails. */
export async function npm(folder: Folder, ...args: string[]) {
  const result = await folder.startProgram("npm", ...args).ended
  expect(result.status, `npm ${args.join(" ")}\n${result.stdout}\n${result.stderr}`).toBe(0)
  return result
}

function readNpmConfig() {
  const settings = NPM_SETTINGS.map((name) => [
    `npm_config_${name}`,
    execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim(),
  ])
  const network = Object.entries(process.env).filter(([name]) => PROXY_VARIABLES.test(name))
  return { ...Object.fromEntries([...settings, ...network]), ...FAST_NPM }
}
