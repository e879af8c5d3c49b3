import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { button, flawsOf, openPage } from "../page/support/browser.js"
import { CHECKOUT } from "../support/cli.js"
import { newMachine, npm, sourceOn } from "./machine.js"
import { expectEveryWayInToWork } from "./smoke-test.js"

let pack: Promise<{ name: string; bytes: Buffer; files: string[] }> | undefined

/** Packing installs and builds, so it is done once for all the tests here. */
async function packSource(machine) {
  const source = sourceOn(machine)
  const [{ filename, files }] = (await npm(source, "pack", "--json")).json
  return { name: filename, bytes: readFileSync(join(source.path, filename)), files: files.map(({ path }) => path) }
}

async function packed() {
  const machine = newMachine()
  pack ??= packSource(machine)
  const { name, bytes, files } = await pack
  machine.write("package.json", JSON.stringify({ name: "consumer", private: true, type: "module" }))
  const installed = { command: join(machine.path, "node_modules", ".bin", "earshot"), home: machine.path }
  return { machine, installed, tarball: machine.write(`../${name}`, bytes), files }
}

async function mendAsTold(folder) {
  folder.initGit()
  const { status, json } = await folder.run("status", "--json")
  expect([status, json.error.code]).toEqual([1, "not_installed"])
  const mended = await folder.shell(json.error.hint.slice(json.error.hint.indexOf("cd ")))
  expect(mended.status, mended.stderr).toBe(0)
}

test("installed from npm pack, it works by every way in, and holds no source or tests", async () => {
  const { machine, installed, tarball, files } = await packed()
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "dist/THIRD-PARTY-LICENSES.txt"]))
  expect(files.filter((path) => /^(src|test|\.ci)\//.test(path))).toEqual([])
  await npm(machine, "install", tarball)
  await expectEveryWayInToWork(machine, installed)
})

test("installed from npm pack, it serves the page, where a proposal is approved", async () => {
  const { machine, installed, tarball } = await packed()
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
  expect(await flawsOf(page)).toEqual([])
})

test("a strict TypeScript project compiles against the shipped types, and its wrong calls don't", async () => {
  const { machine, tarball } = await packed()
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

test("where npm skips install scripts, the error names a command that mends it", async () => {
  const { machine, installed, tarball } = await packed()
  const cautious = machine.withEnv({ npm_config_ignore_scripts: "true" })
  // npm 12 treats every package that is not listed as npm 11 treats this one.
  machine.write("package.json", JSON.stringify({ private: true, allowScripts: { "better-sqlite3": false } }))
  await npm(cautious, "install", tarball)
  const repo = cautious.at("../team").withCommand(installed.command)
  await mendAsTold(repo)
  expect((await repo.json("status")).members).toMatchObject([{ name: "human" }])
})

test("the command that it names mends a global install too", async () => {
  const { machine, tarball } = await packed()
  const cautious = machine.withEnv({ npm_config_ignore_scripts: "true" })
  const prefix = machine.at("../global").path
  await npm(cautious, "install", "--global", "--prefix", prefix, tarball)
  const repo = cautious.at("../team").withCommand(join(prefix, "bin", "earshot"))
  await mendAsTold(repo)
  expect((await repo.json("status")).members).toMatchObject([{ name: "human" }])
})
