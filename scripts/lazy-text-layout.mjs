import { readFileSync } from "node:fs"

// string-width would add 17 ms to the start of every command, nearly all of it for two values that ASCII text never
// needs. test/cli/start-up.test.ts fails if a new version of the library gets past this plugin.
const COSTLY_VALUE = /^const (segmenter|rgiEmojiRegex) = (.+);$/gm

/** An esbuild plugin: the library is loaded at its first call, and builds each of those values at its first use. */
export const lazyTextLayout = {
  name: "lazy-text-layout",
  setup(plugin) {
    // Node takes as long to check a literal with the `v` flag as to build it, so esbuild must write `new RegExp`.
    plugin.initialOptions.supported = { "regexp-set-notation": false }
    plugin.onResolve({ filter: /^string-width$/ }, ({ path, namespace, resolveDir }) =>
      namespace === "deferred" ? null : { path, namespace: "deferred", pluginData: resolveDir },
    )
    plugin.onLoad({ filter: /./, namespace: "deferred" }, ({ path, pluginData }) => ({
      contents: `export default (...args) => require("${path}").default(...args)`,
      resolveDir: pluginData,
    }))
    plugin.onLoad({ filter: /node_modules.string-width.index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        COSTLY_VALUE,
        "let $1Value; const $1 = new Proxy({}, { get: (_, method) => ($1Value ??= $2)[method].bind($1Value) });",
      ),
    }))
  },
}
