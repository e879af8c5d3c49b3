// Shared by the benchmarks.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { cpus, totalmem } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { parseArgs } from "node:util"
import { buildSync } from "esbuild"
import { root } from "../scripts/project.mjs"

export const dist = join(root, "dist")

export const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`

// `process.exit` runs the exit handlers that stop the hubs and the database. Dying of the signal would not.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130))

/** Compiles these TypeScript modules of test/faults, and returns all their exports. */
export async function loadFaultModules(...modules) {
  // The bundle goes under node_modules, so that it can resolve its libraries.
  const cache = join(root, "node_modules", ".cache")
  mkdirSync(cache, { recursive: true })
  const folder = mkdtempSync(join(cache, "faults-"))
  const outfile = join(folder, "harness.mjs")
  const contents = modules.map((name) => `export * from "./${name}.js"`).join("\n")
  const stdin = { contents, resolveDir: join(root, "test", "faults") }
  buildSync({ stdin, outfile, bundle: true, packages: "external", platform: "node", format: "esm" })
  return import(pathToFileURL(outfile).href).finally(() => rmSync(folder, { recursive: true }))
}

/** Parses the command line. `options` maps a name to `[default, help, minimum]`, and a default is an integer or text. */
export function parseOptions(options) {
  const isText = (name) => typeof options[name][0] === "string"
  const refuse = (problem) => {
    const lines = Object.entries(options).map(
      ([name, [fallback, help]]) =>
        `  --${`${name} ${isText(name) ? "TEXT" : "N"}`.padEnd(22)}${help}${fallback === "" ? "" : ` (${fallback})`}`,
    )
    console.error(`${problem}\n\n${lines.join("\n")}`)
    process.exit(2)
  }
  try {
    const { values } = parseArgs({
      options: Object.fromEntries(Object.keys(options).map((name) => [name, { type: "string" }])),
    })
    for (const [name, value] of Object.entries(values)) {
      const min = options[name][2] ?? 0
      if (!isText(name) && (!/^\d+$/.test(value) || Number(value) < min))
        refuse(`--${name} takes a whole number from ${min} up, not "${value}".`)
    }
    return Object.fromEntries(
      Object.entries(options).map(([name, [fallback]]) => [
        name,
        (isText(name) ? String : Number)(values[name] ?? fallback),
      ]),
    )
  } catch (error) {
    return refuse(error.message)
  }
}
