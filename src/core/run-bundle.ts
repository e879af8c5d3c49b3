import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Script } from "node:vm"
import { CodeCache } from "./code-cache.js"

/**
 * Runs one of the build's bundles, from the V8 code cache called `name` if there is one. Compiling takes longer than
 * everything else that a command or a starting hub does, and Node 20 caches no code by itself.
 *
 * Returns a function that saves the cache. Call it late, since V8 compiles a function only when it first runs.
 */
export function runBundle(file: string, name: string | undefined): () => void {
  const filename = join(__dirname, file)
  const cache = name === undefined ? undefined : new CodeCache(dirname(__dirname), name)
  const cachedData = cache?.read()
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData })
  // A cached script can't use `import()`, so the build wraps the bundle in a function that is passed a stand-in.
  script.runInThisContext()(require, filename, (specifier: string) => import(specifier))
  return cachedData && !script.cachedDataRejected ? () => {} : () => cache?.save(script)
}
