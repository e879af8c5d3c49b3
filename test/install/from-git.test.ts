import { join } from "node:path"
import { test } from "vitest"
import { copySourceTo, newUserMachine, npm } from "./machine.js"
import { expectEveryInterfaceToWork } from "./smoke-test.js"

test("installed into a project from a git URL, earshot works through every interface", async () => {
  const machine = newUserMachine()
  const source = copySourceTo(machine)
  machine.write("package.json", JSON.stringify({ name: "consumer", private: true }))
  await npm(machine, "install", `git+file://${source.path}`)
  const command = join(machine.path, "node_modules", ".bin", "earshot")
  await expectEveryInterfaceToWork(machine, { command, home: machine.path })
})

test("installed globally from a git URL, and then once more over that, earshot works through every interface", async () => {
  const machine = newUserMachine()
  const source = copySourceTo(machine)
  const prefix = machine.at("../global").path
  const install = () => npm(machine, "install", "--global", "--prefix", prefix, `git+file://${source.path}`)
  await install()
  await install()
  await expectEveryInterfaceToWork(machine, { command: join(prefix, "bin", "earshot"), home: join(prefix, "lib") })
})
