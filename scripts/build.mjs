import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { build } from "esbuild"
import { lazyBuiltins } from "./lazy-builtins.mjs"
import { lazyTextLayout } from "./lazy-text-layout.mjs"
import { root } from "./project.mjs"

// The command, the hook and the hub that they start are each one CommonJS bundle, since only such code can be kept
// compiled. The SDK is one module, which loads faster than many chunks. What the command, the hook and the SDK import
// with `import()` becomes a module of its own, named after its file, and those modules share chunks.

const dist = join(root, "dist")
const entryPoints = {
  launcher: "src/agent/launcher/main.ts",
  "demo-agents": "src/cli/demo/agents.ts",
}

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["pg", "undici", "bufferutil", "utf-8-validate"],
  // The main file of jsonc-parser loads its parts in a way that a bundler can't follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Node reads all of it at each start, and keeps it in memory. Names stay, for the stack traces in the log.
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  logLevel: "warning",
  define: { BUILT_AT: String(Date.now()) },
}

// CommonJS libraries expect `require` and `__filename`, which an ES module lacks.
const asModule = {
  ...common,
  format: "esm",
  define: { ...common.define, __filename: "import.meta.url" },
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
}

const lazyImportsAsModules = {
  name: "lazy-imports-as-modules",
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return null
      const [name, source] = [basename(path, ".js"), resolve(resolveDir, path.replace(/\.js$/, ".ts"))]
      entryPoints[name] ??= source
      if (entryPoints[name] !== source) throw new Error(`Two lazily imported files are called ${name}. Rename one.`)
      return { path: `./${basename(path)}`, external: true }
    })
  },
}

// A third of zod is its messages in fifty languages.
const englishZod = {
  name: "english-zod",
  setup(plugin) {
    plugin.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js"',
    }))
  },
}

rmSync(dist, { recursive: true, force: true })

await build({
  ...common,
  entryPoints: { earshot: "src/cli/launch.ts", hub: "src/hub/server/launch.ts" },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
})
const small = { minify: true, plugins: [lazyImportsAsModules, lazyBuiltins, lazyTextLayout] }
const command = await buildToLaunch("src/cli/main.ts", "command.cjs", small)
const hook = await buildToLaunch("src/cli/hook-main.ts", "hook.cjs", small)
const hub = await buildToLaunch("src/hub/server/main.ts", "hub-on-demand.cjs", { plugins: [englishZod] })

const sdk = await build({
  ...asModule,
  entryPoints: { sdk: "src/agent/sdk/index.ts" },
  outdir: "dist",
  plugins: [lazyImportsAsModules],
})

const modules = await build({
  ...asModule,
  entryPoints,
  outdir: "dist",
  splitting: true,
  chunkNames: "chunk-[hash]",
  plugins: [englishZod, lazyTextLayout],
})

const page = await build({
  absWorkingDir: root,
  entryPoints: { page: "ui/main.tsx", index: "ui/index.html", "sign-in": "ui/sign-in.html", icon: "ui/icon.svg" },
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".html": "copy", ".svg": "copy" },
  metafile: true,
  logLevel: "warning",
})

// OpenClaw copies a plugin's folder, so this one shares no chunk.
const openclaw = await build({
  ...asModule,
  entryPoints: ["src/agent/openclaw/index.ts"],
  outfile: "dist/openclaw/index.js",
  external: ["openclaw/*"],
})
const { pluginFiles } = await importSource("src/agent/openclaw/manifest.ts")
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))
for (const [name, content] of Object.entries(pluginFiles(version)))
  writeFileSync(join(dist, "openclaw", name), `${JSON.stringify(content, null, 2)}\n`)
writeFileSync(join(dist, "openclaw", "THIRD-PARTY-LICENSES.txt"), licensesOf(openclaw.metafile.inputs))

// A JavaScript file beside an adapter is a plugin that runs inside the client. `connect` writes it into a project, with
// its constants filled in, so it stays readable and shares no chunk.
await build({
  absWorkingDir: root,
  entryPoints: ["src/shared/clients/adapters/*.js"],
  outdir: "dist",
  bundle: true,
  // The client provides the packages that its plugin imports.
  packages: "external",
  platform: "node",
  format: "esm",
  logLevel: "warning",
})
copyFileSync(join(root, "src/shared/clients/after-tool.sh"), join(dist, "after-tool.sh"))

await import("./sdk-types.mjs")

writeFileSync(
  join(dist, "THIRD-PARTY-LICENSES.txt"),
  licensesOf(Object.assign({}, ...[command, hook, hub, sdk, modules, page].map(({ metafile }) => metafile.inputs))),
)

/** In the form that src/core/run-bundle.ts runs, and in ASCII, which needs no decoding. */
async function buildToLaunch(entryPoint, file, options) {
  const define = { ...common.define, "import.meta.url": "__filename" }
  const result = await build({ ...common, entryPoints: [entryPoint], format: "cjs", write: false, define, ...options })
  const body = result.outputFiles[0].text
    .replace(/\bimport\((?=\s*")/g, "importModule(")
    .replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
  writeFileSync(join(dist, file), `(function (require, __filename, importModule) {${body}\n})\n`)
  return result
}

async function importSource(path) {
  const { outputFiles } = await build({ ...common, entryPoints: [path], format: "esm", write: false })
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)
}

function licensesOf(inputs) {
  const packages = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
  const notices = [...new Set(packages)].sort().map((path) => {
    const folder = join(root, path)
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}`
  })
  return `These packages are bundled into the files in this folder.\n\n${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`
}
