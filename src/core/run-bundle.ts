import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Script } from "node:vm"
import { CodeCache } from "./code-cache.js"

/**
 * Runs one of the build's bundles, from the compiled code that its last run under this name has left. Compiling takes
 * longer than all else that a command or a starting hub does, and Node 20 keeps no compiled code by itself.
 *
 * Returns how to leave that code, which is best done once the bundle has done what it usually does.
 */
export function runBundle(file: string, name: string | undefined): () => void {
  const filename = join(__dirname, file)
  const cache = name === undefined ? undefined : new CodeCache(dirname(__dirname), name)
  const cachedData = cache?.read()
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData })
  // A script from a cache can't import, so the build makes it a function that is given a way to.
  script.runInThisContext()(require, filename, (specifier: string) => import(specifier))
  return cachedData && !script.cachedDataRejected ? () => {} : () => cache?.save(script)
}
