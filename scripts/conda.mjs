import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

// Programs that tests need beside this machine's own, such as other versions of Node. They come from conda-forge.

export const NODE_VERSIONS = [20, 22, 24, 26]

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "earshot-tests")

/** Installs the packages, such as `nodejs=24`, unless that was done before. Returns the folder that holds them. */
export function condaPrefix(packages, { platform } = {}) {
  const prefix = join(
    CACHE,
    [platform ?? [], packages]
      .flat()
      .join("-")
      .replace(/[^\w.-]/g, "_"),
  )
  const done = join(prefix, "installed")
  if (existsSync(done)) return prefix
  const where = ["--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
  const args = ["create", "--yes", "--quiet", ...where, ...(platform ? ["--platform", platform] : []), ...packages]
  const { status, error } = spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] })
  if (error) throw new Error(`These tests get ${packages.join(" and ")} with micromamba. Install that first.`)
  if (status !== 0) throw new Error(`micromamba could not install ${packages.join(" and ")}.`)
  mkdirSync(done)
  return prefix
}

/** The path of a Node of this major version, which is the running one if that fits. */
export function nodeOfVersion(major) {
  if (Number.parseInt(process.versions.node, 10) === major) return process.execPath
  return join(condaPrefix([`nodejs=${major}`]), "bin", "node")
}
