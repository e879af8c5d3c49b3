// What the benchmarks share. The fault runs' harness is TypeScript, in test/faults, and is compiled on the way in.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { cpus, totalmem } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { parseArgs } from "node:util"
import { buildSync } from "esbuild"
import { root } from "../scripts/project.mjs"

export const dist = join(root, "dist")

export const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`

// Exiting, unlike dying of the signal, ends the hubs and the database too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130))

/** Everything that these modules of test/faults export. */
export async function load(...modules) {
  // In node_modules, so that it finds the libraries.
  const cache = join(root, "node_modules", ".cache")
  mkdirSync(cache, { recursive: true })
  const folder = mkdtempSync(join(cache, "faults-"))
  const outfile = join(folder, "harness.mjs")
  const contents = modules.map((name) => `export * from "./${name}.js"`).join("\n")
  const stdin = { contents, resolveDir: join(root, "test", "faults") }
  buildSync({ stdin, outfile, bundle: true, packages: "external", platform: "node", format: "esm" })
  return import(pathToFileURL(outfile).href).finally(() => rmSync(folder, { recursive: true }))
}

/** The command line's options, which are all numbers. `options` has for each its default, what it is, and its least value. */
export function numbers(options) {
  const refuse = (problem) => {
    const lines = Object.entries(options).map(
      ([name, [usual, what]]) => `  --${`${name} N`.padEnd(22)}${what} (${usual})`,
    )
    console.error(`${problem}\n\n${lines.join("\n")}`)
    process.exit(2)
  }
  try {
    const { values } = parseArgs({
      options: Object.fromEntries(Object.keys(options).map((name) => [name, { type: "string" }])),
    })
    for (const [name, value] of Object.entries(values)) {
      const least = options[name][2] ?? 0
      if (!/^\d+$/.test(value) || Number(value) < least)
        refuse(`--${name} takes a whole number from ${least} up, not "${value}".`)
    }
    return Object.fromEntries(Object.entries(options).map(([name, [usual]]) => [name, Number(values[name] ?? usual)]))
  } catch (error) {
    return refuse(error.message)
  }
}
