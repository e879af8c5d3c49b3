import { createRequire } from "node:module"

// Loading these takes Node about as long as all that `send` or a hook does, and most runs never call them.
const SELDOM_CALLED = /^node:(child_process|module|os|timers\/promises)$/

/** An esbuild plugin for a CommonJS bundle: those modules are loaded when one of their functions is first called. */
export const lazyBuiltins = {
  name: "lazy-builtins",
  setup(plugin) {
    plugin.onResolve({ filter: SELDOM_CALLED }, ({ path, namespace }) =>
      namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" },
    )
    plugin.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      // Anything but a function is left out, so importing it fails the build.
      contents: Object.entries(createRequire(import.meta.url)(path))
        .filter(([name, value]) => typeof value === "function" && /^[a-z]/.test(name))
        .map(([name]) => `export const ${name} = (...args) => require("${path}").${name}(...args)`)
        .join("\n"),
    }))
  },
}
