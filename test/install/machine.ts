import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { CHECKOUT, type Folder, newFolder } from "../support/cli.js"

const NPM_SETTINGS = ["registry", "cache", "userconfig", "globalconfig"]
const QUICK = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" }
const WAY_TO_THE_REGISTRY = /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i

let npmVariables: Record<string, string> | undefined

/** A user's machine, with npm set up as it is here. */
export function newMachine(): Folder {
  const bare = newFolder()
  npmVariables ??= npmSetup()
  return bare.withEnv({ ...npmVariables, ...readySqliteBinary(bare.at("../binaries")) })
}

/** This checkout's files, as a new git repository on that machine. */
export function sourceOn(machine: Folder): Folder {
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

/** Runs npm, and requires that it succeeds. */
export async function npm(folder: Folder, ...args: string[]) {
  const outcome = await folder.startProgram("npm", ...args).ended
  expect(outcome.status, `npm ${args.join(" ")}\n${outcome.stdout}\n${outcome.stderr}`).toBe(0)
  return outcome
}

function npmSetup() {
  const settings = NPM_SETTINGS.map((name) => [
    `npm_config_${name}`,
    execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim(),
  ])
  const network = Object.entries(process.env).filter(([name]) => WAY_TO_THE_REGISTRY.test(name))
  return { ...Object.fromEntries([...settings, ...network]), ...QUICK }
}

/**
 * better-sqlite3's install script downloads a ready binary, and compiles for minutes where it can't. This offers it the
 * checkout's binary in place of the download. The script must still run, so an install that skips it stays broken.
 */
function readySqliteBinary(folder: Folder) {
  const module = join(CHECKOUT, "node_modules", "better-sqlite3")
  const { version } = JSON.parse(readFileSync(join(module, "package.json"), "utf8"))
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`
  execFileSync("tar", ["-czf", join(folder.path, name), "-C", module, "build/Release/better_sqlite3.node"])
  return { npm_config_better_sqlite3_local_prebuilds: folder.path }
}
