import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT, newFolder, newRepository } from "../support/cli.js"

/** Each line fails with this status: as one JSON document with --json, and else on standard error alone. */
async function expectFailures(folder, status, cases) {
  for (const [line, cause] of cases) {
    const [asJson, forPerson] = await Promise.all([
      folder.shell(`earshot ${line} --json`),
      folder.shell(`earshot ${line}`),
    ])
    expect.soft([asJson.status, forPerson.status], line).toEqual([status, status])
    const { code, message, hint } = asJson.json.error
    expect.soft(code, line).toMatch(/^(?!internal)[a-z_]+$/)
    expect.soft(`${message} ${hint}`, line).toMatch(cause)
    expect.soft(forPerson, line).toMatchObject({ stdout: "", stderr: expect.stringMatching(/^error: /m) })
    expect.soft(forPerson.stderr, line).toMatch(cause)
    expect.soft(forPerson.stderr, line).not.toMatch(/\n\s+at /)
  }
}

test("wrong usage exits with 2, names the mistake, and starts no hub", async () => {
  const repo = newRepository()
  await expectFailures(repo, 2, [
    ["sned tess hello", /Did you mean send/],
    ["send", /who it is for/],
    ["send tess hello there", /quotes/],
    ["task add Fix the build", /quotes.*earshot task add --help/],
    ["send tess hello --knid request", /--kind/],
    ["send tess hello --file notes.txt", /not both/],
    ["--as tess read", /after the command/],
    ["show", /id/],
    ["wait --timeout soon", /soon/],
    ["read --limit 0", /whole number/],
    ["serve --port 70000", /65535|65,535/],
    ["token create", /name/],
    ["token burn tess", /burn/],
    ["audit verfiy", /verify/],
  ])
  expect(repo.hubs()).toEqual([])
})

test("a refusal exits with 1, names its cause, and stores nothing", async () => {
  const repo = newRepository()
  await expectFailures(repo, 1, [
    ["send tses hello", /nobody on this team is called "tses"\. Did you mean tess\?/],
    ["send tess hello --as rlaph", /Did you mean ralph\?/],
    ["send tess hello --kind reqest", /request/],
    ["send tess hello --priority asap", /urgent/],
    ["send tess hello --data '{broken'", /JSON/],
    ["send tess hello --ref nonsense", /file/],
    ["send tess hello --kind request --deadline 10", /deadline|duration|unit/],
    ["send tess ''", /text/],
    ["send tess --file missing.txt", /missing\.txt.*no such file/],
    ["send tess --file .", /folder/],
    ["reply zzzzzz hello", /zzzzzz/],
    ["show zzzzzz", /zzzzzz/],
    ["history --cursor nonsense", /cursor/],
    ["join earshot", /earshot/],
    ["join 'two words'", /two words/],
    ["rename tess ira", /ira/],
    ["token create tess --as tess", /human/],
  ])
  expect((await repo.json("history")).messages).toEqual([])
})

test("a command with subcommands that is given none is wrong usage", async () => {
  const { status, json } = await newRepository().run("token", "--json")
  expect([status, json.error.code]).toEqual([2, "usage"])
})

test("help and the version need no team, and every command takes --as and --json", async () => {
  const folder = newFolder()
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"))
  expect(await folder.run("--version")).toMatchObject({ status: 0, stdout: `${version}\n` })
  const help = await folder.run("--help")
  expect(await folder.run()).toEqual(help)

  const listed = [...help.stdout.matchAll(/^ {2}(?!earshot)([a-z]+) /gm)].map(([, name]) => name)
  expect(listed).toEqual(expect.arrayContaining(["send", "wait", "audit", "token", "demo"]))
  const pageOf = async (...words) => (await folder.run("help", ...words)).stdout
  for (const name of listed) {
    const page = await pageOf(name)
    const subcommands = [...(page.split("\nCommands:\n")[1] ?? "").matchAll(/^ {2}(?!help)([a-z]+) /gm)]
    const pages = subcommands.length > 0 ? await Promise.all(subcommands.map(([, sub]) => pageOf(name, sub))) : [page]
    for (const one of pages) expect.soft(one, name).toMatch(/--as <name>[\s\S]*--json/)
  }
})

test("help for a command that doesn't exist says so", async () => {
  const { status, stderr } = await newFolder().run("help", "sned")
  expect([status, stderr]).toEqual([2, expect.stringContaining("sned")])
})

test("the help ends quietly when its reader closes the pipe", async () => {
  expect(await newRepository().shell("earshot --help | true")).toMatchObject({ stderr: "" })
})
