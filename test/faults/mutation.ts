import { copyFileSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { build, type Plugin } from "esbuild"
import type { Mutant } from "./mutants.js"

/** Returns the edited text of each file that the edits touch, by path. */
export function applyEdits(checkout: string, edits: Mutant["edits"]): Map<string, string> {
  const sources = new Map<string, string>()
  for (const [file, piece, replacement] of edits) {
    const path = join(checkout, "src", file)
    const parts = (sources.get(path) ?? readFileSync(path, "utf8")).split(piece)
    if (parts.length !== 2)
      throw new Error(
        `src/${file} has ${JSON.stringify(piece)} ${parts.length - 1} times. Mend test/faults/mutants.ts.`,
      )
    sources.set(path, parts.join(replacement))
  }
  return sources
}

/** Builds the command and the SDK into an empty folder. The edits are applied in memory, never to the source. */
export async function buildMutant(checkout: string, edits: Mutant["edits"], folder: string) {
  const sources = applyEdits(checkout, edits)
  const mutate: Plugin = {
    name: "mutate",
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        sources.has(path) ? { contents: sources.get(path), loader: "ts" } : null,
      ),
  }
  copyFileSync(join(checkout, "package.json"), join(folder, "package.json"))
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"))
  await build({
    absWorkingDir: checkout,
    entryPoints: { command: "src/cli/main.ts", sdk: "src/agent/sdk/index.ts" },
    outdir: folder,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [mutate],
    logLevel: "error",
  })
  return { command: join(folder, "command.js"), sdk: join(folder, "sdk.js") }
}
