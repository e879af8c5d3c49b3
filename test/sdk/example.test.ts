import { execFileSync } from "node:child_process"
import { chmodSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT, newFolder, newRepository } from "../support/cli.js"
import { connectAs } from "../support/sdk.js"

const EXAMPLES = join(CHECKOUT, "examples")
const EXAMPLE = join(EXAMPLES, "agent.mjs")

const AWKWARD_TEXTS = [
  "$(touch made) `touch made`; touch made \"'",
  "--help -n * %s \\c \\n {0}\r\n\n",
  "\u001b[2J\u0000 naïve 日本語 🙂",
  "half \ud83d of a pair, and \\ud83d spelt out",
  "x".repeat(2 ** 20),
  "",
]

const AGENTS = [
  {
    file: "agent.mjs",
    name: "counter",
    start: async (repo) => repo.startProgram(process.execPath, EXAMPLE),
    answerTo: (text) => `That is ${text.match(/\S+/g)?.length ?? 0} words.`,
  },
  {
    file: "agent.sh",
    name: "hasher",
    async start(repo) {
      const command = repo.write("../bin/earshot", `#!/bin/sh\nexec '${repo.command.join("' '")}' "$@"\n`)
      chmodSync(command, 0o755)
      return repo.withEnv({ PATH: `${dirname(command)}:${repo.env.PATH}` }).startProgram(join(EXAMPLES, "agent.sh"))
    },
    answerTo: (text) => `Checksum and bytes: ${execFileSync("cksum", { input: text, encoding: "utf8" }).trim()}`,
  },
  {
    file: "agent.py",
    name: "speller",
    async start(repo) {
      await repo.json("join", "speller")
      const { url, token } = await repo.json("token", "create", "speller")
      const elsewhere = newFolder().withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token })
      // With -S, nothing but the standard library can be imported.
      return elsewhere.startProgram("python3", "-S", join(EXAMPLES, "agent.py"))
    },
    answerTo: (text) =>
      `The longest word has ${Math.max(...text.split(/\s+/).map((word) => [...word].length))} characters.`,
  },
]

test("the example agent is ten lines at most, joins by itself, and answers before and after kill -9", async () => {
  expect(readFileSync(EXAMPLE, "utf8").trimEnd().split("\n").length).toBeLessThanOrEqual(10)
  const repo = newRepository(null)
  const agent = repo.startProgram(process.execPath, EXAMPLE)
  expect(
    await Promise.race([repo.untilState("counter", "idle"), agent.ended.then(({ stderr }) => stderr)]),
  ).toBeUndefined()
  expect(await repo.json("ask", "counter", "How many words is this?")).toMatchObject({ data: { words: 5 } })
  await repo.killHub()
  expect(await repo.json("ask", "counter", "And this?")).toMatchObject({ from: "counter", text: "That is 2 words." })
})

test.each(AGENTS)("$file answers any text, and outlasts a crash of the hub", async ({ name, start, answerTo }) => {
  const repo = newRepository(null)
  const agent = await start(repo)
  expect(await Promise.race([repo.untilState(name, "idle"), agent.ended.then(({ stderr }) => stderr)])).toBeUndefined()
  const human = await connectAs(repo, "human")
  const expectAnswer = async (text) => {
    const answer = await human.ask(name, text, { subject: text ? undefined : "No text", timeout: "20s" })
    expect(answer.text).toBe(answerTo(text))
  }

  await human.send(name, "This needs no answer.")
  for (const text of AWKWARD_TEXTS) await expectAnswer(text)
  await repo.killHub()
  await expectAnswer("Still there?")

  const { messages } = await human.call("history", { member: name })
  expect(messages.filter(({ from }) => from === name)).toHaveLength(AWKWARD_TEXTS.length + 1)
  await expect.poll(async () => (await repo.json("inbox", "--as", name)).messages).toEqual([])
  expect(readdirSync(repo.path)).toEqual([".git"])
})
