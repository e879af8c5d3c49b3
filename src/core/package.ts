import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

/** Set by the build. */
declare const BUILT_AT: number | undefined

export interface Release {
  version: string
  builtAt: number
}

/** The path of a file in this package, whether the code runs from a bundle or from the source. */
export function packagePath(...parts: string[]): string {
  // In a CommonJS bundle, the build replaces `import.meta.url` with a plain path.
  let folder = dirname(import.meta.url.startsWith("file:") ? fileURLToPath(import.meta.url) : import.meta.url)
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder)
  return join(folder, ...parts)
}

let release: Release | undefined

export function thisRelease(): Release {
  release ??= {
    version: (JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { version: string }).version,
    builtAt: typeof BUILT_AT === "number" ? BUILT_AT : 0,
  }
  return release
}

/** For equal versions the later build is newer, so that rebuilding a clone replaces its running hub. */
export function isNewer(a: Release, b: Release): boolean {
  const theirs = rankOf(b)
  const differences = rankOf(a).map((part, index) => part - (theirs[index] ?? 0))
  return (differences.find(Boolean) ?? 0) > 0
}

function rankOf({ version, builtAt }: Release): number[] {
  const [, major, minor, patch, preRelease] = /^(\d+)\.(\d+)\.(\d+)(-)?/.exec(version) ?? []
  return [Number(major ?? 0), Number(minor ?? 0), Number(patch ?? 0), preRelease ? 0 : 1, builtAt]
}
