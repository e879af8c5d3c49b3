import { join } from "node:path"
import { test } from "vitest"
import { newMachine, npm, sourceOn } from "./machine.js"
import { expectEveryWayInToWork } from "./smoke-test.js"

test("installed into a project from a git URL, it works by every way in", async () => {
  const machine = newMachine()
  const source = sourceOn(machine)
  machine.write("package.json", JSON.stringify({ name: "consumer", private: true }))
  await npm(machine, "install", `git+file://${source.path}`)
  const command = join(machine.path, "node_modules", ".bin", "earshot")
  await expectEveryWayInToWork(machine, { command, home: machine.path })
})

test("installed globally from a git URL, and then once more over that, it works by every way in", async () => {
  const machine = newMachine()
  const source = sourceOn(machine)
  const prefix = machine.at("../global").path
  const install = () => npm(machine, "install", "--global", "--prefix", prefix, `git+file://${source.path}`)
  await install()
  await install()
  await expectEveryWayInToWork(machine, { command: join(prefix, "bin", "earshot"), home: join(prefix, "lib") })
})
