import { join } from "node:path"
import { expect, test } from "vitest"
import { auditPage, button, openPage } from "../page/support/browser.js"
import { CHECKOUT } from "../support/cli.js"
import { newUserMachine, npm, packed, tarballOn } from "./machine.js"
import { expectEveryInterfaceToWork } from "./smoke-test.js"

async function machineWithTarball() {
  const machine = newUserMachine()
  machine.write("package.json", JSON.stringify({ name: "consumer", private: true, type: "module" }))
  const installed = { command: join(machine.path, "node_modules", ".bin", "earshot"), home: machine.path }
  return { machine, installed, tarball: await tarballOn(machine), files: (await packed(machine)).files }
}

test("installed from npm pack, earshot works through every interface, and the tarball holds no source or tests", async () => {
  const { machine, installed, tarball, files } = await machineWithTarball()
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "dist/THIRD-PARTY-LICENSES.txt"]))
  expect(files.filter((path) => /^(src|test|\.ci)\//.test(path))).toEqual([])
  // npm 12 runs no install script unless it is told to.
  await npm(machine, "install", "--ignore-scripts", tarball)
  await expectEveryInterfaceToWork(machine, installed)
})

test("installed from npm pack, earshot serves the page, where a proposal is approved", async () => {
  const { machine, installed, tarball } = await machineWithTarball()
  await npm(machine, "install", tarball)
  const repo = machine.at("../team").withCommand(installed.command)
  repo.initGit()
  await repo.json("join", "tess")
  const { id } = await repo.json("send", "human", "Ship it.", "--kind", "proposal", "--as", "tess")

  const page = await openPage(repo)
  await button(page, "Approve").click()
  expect((await repo.json("wait", "--as", "tess")).messages).toMatchObject([{ replyTo: id, via: "page" }])
  expect(await page.evaluate(() => [document.styleSheets.length, document.images[0].naturalWidth > 0])).toEqual([
    1,
    true,
  ])
  expect(await auditPage(page)).toEqual([])
})

test("a strict TypeScript project compiles against the shipped types, and its wrong calls don't", async () => {
  const { machine, tarball } = await machineWithTarball()
  await npm(machine, "install", "--ignore-scripts", tarball)
  const compile = (name, lines) => {
    machine.write(name, lines.join("\n"))
    const tsc = join(CHECKOUT, "node_modules", "typescript", "bin", "tsc")
    const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "--pretty", "false"]
    return machine.startProgram(process.execPath, tsc, ...options, name).ended
  }

  const right = await compile("right.ts", [
    'import { connect, EarshotError, type Message, type Receipt } from "earshot"',
    'const me = await connect({ as: "tess" })',
    'const receipt: Receipt = await me.send(["ira"], "Hello", { kind: "request", priority: "high", deadline: "5m" })',
    'const answer: Message = await me.ask("ira", receipt.id, { timeout: "30s" })',
    "for await (const message of me.inbox()) await me.reply(message, answer.text.toUpperCase())",
    'const unread: number[] = (await me.call("status", {})).members.map((member) => member.unread)',
    "await me.close().catch((error) => error instanceof EarshotError && [error.code, unread])",
  ])
  expect([right.status, right.stdout]).toEqual([0, ""])

  const mistakes = [
    'await me.send(42, "Hello")',
    'await me.send("ira", "Hello", { priority: "whenever" })',
    'await me.send("ira", "Hello", { subjekt: "typo" })',
    'await me.call("shout", {})',
    'await me.call("show", {})',
    'const id: number = (await me.send("ira", "Hello")).id',
    "for await (const message of me.inbox()) message.sender",
  ]
  const wrong = await compile("wrong.ts", [
    'import { connect } from "earshot"; const me = await connect()',
    ...mistakes,
  ])
  expect(mistakes.filter((_, index) => !wrong.stdout.includes(`wrong.ts(${index + 2},`))).toEqual([])
})
