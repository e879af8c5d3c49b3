// Takes the place of earshot.cjs in a test's own copy of the package, and does what stand-in.json beside it asks.
const { spawnSync } = require("node:child_process")
const { existsSync, readFileSync, writeFileSync } = require("node:fs")
const { join } = require("node:path")

const original = join(__dirname, "original.cjs")
const [reached, released] = ["reached", "released"].map((name) => join(__dirname, name))
const { hideFromServer, hold } = JSON.parse(readFileSync(join(__dirname, "stand-in.json"), "utf8"))
const args = process.argv.slice(2)

async function holdIf(isDue) {
  if (!isDue) return
  writeFileSync(reached, "")
  while (!existsSync(released)) await new Promise((resolve) => setTimeout(resolve, 20))
}

async function runHook() {
  const input = readFileSync(0, "utf8")
  const matches = new RegExp(hold.input).test(input)
  await holdIf(matches && hold.when === "before")
  const { status } = spawnSync(process.execPath, [original, ...args], { input, stdio: ["pipe", "inherit", "inherit"] })
  await holdIf(matches && hold.when === "after")
  process.exit(status)
}

if (hideFromServer && args[0] === "mcp") delete process.env[hideFromServer]
if (hold && args[0] === "hook" && !args.includes("--listen") && !existsSync(released)) void runHook()
else require(original)
