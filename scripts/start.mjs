import { ensureBuilt, ensureInstalled } from "./project.mjs"

ensureInstalled()
ensureBuilt()

// npm runs scripts in the package's folder, but the team is that of the folder in which the user typed.
process.chdir(process.env.INIT_CWD ?? process.cwd())
if (process.argv.length === 2) process.argv.push("demo")
await import("../dist/earshot.cjs")
