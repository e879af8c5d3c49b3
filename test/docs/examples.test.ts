import { readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { parse } from "yaml"
import { markText } from "../../src/cli/helpers/command.js"
import { program } from "../../src/cli/program.js"
import { voice } from "../../src/contract/settings/voice.js"
import { CHECKOUT, newRepository } from "../support/cli.js"
import { EXAMPLES, maskIdsAndTimes, parseTranscript, shellWords } from "./pages.js"

// The examples run as written. Examples of settings are checked in src/shared/local/editor-schema.test.ts.

const TEAM = `members:
  tess: { groups: [qa] }
  dana: { profile: Owns the database and its slow queries. }
  ira: { groups: [legal] }
  ada:
  ann:
  lead: { role: lead }
`

interface Fixture {
  settings?: string
  /** A shell script that runs first. */
  before?: string
  /** A shell script that runs alongside a program that doesn't exit by itself. */
  alongside?: string
  /** Text that the output must contain. */
  expected?: string
  /** Wraps a fragment into a complete program. */
  wrap?: (fragment: string) => string
}

const TESS_ANSWERS = `earshot wait --as tess >/dev/null && earshot reply "$(latest)" "It passes." --as tess >/dev/null`
const INVITED = `export INVITATION=$(earshot invite lex --json | jq -r .invitation) URL=$(earshot info --json | jq -r .url)`
const waitingFor = (name: string) => `until earshot join ${name} --json | grep -q idle; do :; done`

/** The setup that each example needs, by the text that the example begins with. */
const FIXTURES: Record<string, Fixture> = {
  "$ earshot join tess": { settings: "" },
  "$ earshot send general": { before: "earshot join dana --as dana" },
  "$ earshot say": {},
  "$ earshot route eval": { before: `cat >chat.jsonl <<'EOF'\n${exampleIn("jsonl")}EOF` },
  "earshot join visitor": { before: `(${TESS_ANSWERS}) &`, expected: "It passes." },
  "export $(earshot token create tess)": { expected: "queued" },
  "hub() {": { before: "earshot send tess Rain?; export $(earshot token create tess)", expected: '"finished"' },
  "earshot export": { expected: "shop.jsonl" },
  "earshot erase": { before: "earshot send human Hello --as tess; earshot task add Plan" },
  "earshot invite lex --profile": { expected: "esi_" },
  "earshot invite lex --to": { expected: "esi_" },
  "earshot invite claw": { expected: "esi_" },
  'curl "$URL/v1/invitations': { before: `${INVITED} RANDOM_KEY=one`, expected: '"token"' },
  "earshot send tess,ira": {},
  "earshot send human --kind escalation": { expected: "PostgreSQL" },
  "earshot link": { before: "git init -q ../api", expected: "api is part of the team." },
  "earshot trust\nearshot worktree": {
    settings: "worktrees: { setup: 'true' }",
    expected: "has the branch feat/orders",
  },
  "earshot task add": {},
  "earshot task claim t1 --as ada\ngit": {
    before: `earshot task add Orders; git switch -c ada; touch orders.ts notes.txt
      git config user.name Ada; git config user.email ada@example.invalid`,
    expected: "1 commit on branch ada",
  },
  "earshot task wait": {
    before: `printf 'echo Released' >release.sh; chmod +x release.sh
      for n in 1 2 3 4 5; do earshot task add Step --owner ada; done
      (for id in t4 t5; do earshot task claim $id --as ada; earshot task done $id --result Done --as ada; done) &`,
    expected: "Released",
  },
  "earshot reserve": { expected: "src/orders" },
  'import { connect } from "earshot"\n\nconst me': {
    alongside: `${waitingFor("counter")}; earshot ask counter Hello`,
    expected: "That is 5 characters.",
  },
  'import { connect } from "earshot"\n\nconst lex': {
    before: INVITED,
    alongside: 'earshot ask lex "Which licence?"',
    expected: "Apache 2.0.",
  },
  "#!/bin/sh": {
    settings: "members: { clock: { run: { command: ./clock } } }",
    wrap: (script) => `cat >clock <<'EOF'\n${script}EOF\nchmod +x clock; earshot trust; earshot ask clock Asia/Tokyo`,
    expected: "in Asia/Tokyo.",
  },
  "const subscription": {
    settings: "members: { ada: { profile: Caching. }, bob: { profile: Caching. } }",
    wrap: (code) =>
      `import { connect } from "earshot"\nconst me = await connect({ as: "bob" })\n${code}await me.send("human", "Ready")`,
    alongside: `earshot wait; earshot send general "Is caching on for the index?"
      until earshot route explain k7f2qd --json | grep '"final": *true'; do :; done; earshot route explain k7f2qd`,
    expected: "indexes",
  },
  "import { SendMessageRequest }": {
    before: `export $(earshot token create ira); (unset EARSHOT_URL EARSHOT_TOKEN; ${TESS_ANSWERS}) &`,
    expected: "It passes.",
  },
}

/** These need a client, a model, a server or a registry, so other tests run them. */
const RUN_ELSEWHERE = {
  "npm install": "test/install/fresh-clone.test.ts",
  "earshot connect": "test/clients/examples.test.ts",
  "earshot init --team": "test/clients/whole-team.test.ts",
  "earshot accept": "test/clients/examples.test.ts",
  "earshot join ann": "test/clients/examples.test.ts",
  "$ earshot worktree create": "test/clients/examples.test.ts",
  "$ earshot restart": "test/clients/examples.test.ts",
  "export ANTHROPIC_API_KEY": "test/clients/examples.test.ts",
  "openclaw plugins": "test/clients/openclaw.test.ts",
  "createdb earshot": "test/docs/servers.test.ts",
  "earshot invite tess --url": "test/docs/servers.test.ts",
  "earshot serve": "test/docs/servers.test.ts",
  "earshot ui --phone": "test/page/phone.test.ts",
}

const PROGRAMS = EXAMPLES.filter(({ language }) => ["sh", "console", "js"].includes(language))
const matchingKey = (text: string, table: object) => Object.keys(table).find((start) => text.startsWith(start))

function exampleIn(language: string): string {
  return EXAMPLES.find((example) => example.language === language).text
}

test("every example is run here, or by a test that is named here", () => {
  const unknown = PROGRAMS.filter(({ text }) => !matchingKey(text, { ...FIXTURES, ...RUN_ELSEWHERE }))
  expect(unknown).toEqual([])
  for (const start of Object.keys({ ...FIXTURES, ...RUN_ELSEWHERE }))
    expect(PROGRAMS.map(({ text }) => text.slice(0, start.length))).toContain(start)
  for (const [start, file] of Object.entries(RUN_ELSEWHERE))
    expect(readFileSync(join(CHECKOUT, file), "utf8").replaceAll("examples(", "example(")).toContain(
      `example("${start}")`,
    )
})

test("every command in the examples and in the help is accepted by the parser", () => {
  const lines = [
    ...PROGRAMS.map(({ language, text }) =>
      language === "console"
        ? parseTranscript(text)
            .map(({ command }) => command)
            .join("\n")
        : text,
    ),
    program()
      .description()
      .replace(/ {3,}.*/g, ""),
  ]
    .flatMap((text) => [...text.matchAll(/(?:^ *|&& )earshot ((?:[^"\n#&<]|"[^"]*")*)/gm)])
    .map(([, line]) => shellWords(line))
  expect(lines.length).toBeGreaterThan(50)
  const withoutActions = (command) => {
    command.commands.forEach(withoutActions)
    return command.parent ? command.action(() => {}) : command
  }
  for (const words of lines)
    expect(() => withoutActions(program()).parse(markText(words), { from: "user" }), words.join(" ")).not.toThrow()
})

test("the examples of JSON and of a voice are valid", () => {
  const servers = EXAMPLES.filter(({ language }) => language === "json").map(({ text }) => JSON.parse(text))
  expect(servers.map((file) => (file.mcpServers ?? file.servers).earshot.args[0])).toEqual(["mcp", "mcp"])
  expect(voice.safeParse(parse(EXAMPLES.find(({ text }) => text.startsWith("tone:")).text)).error).toBeUndefined()
})

test.for(PROGRAMS.filter(({ text }) => matchingKey(text, FIXTURES)))("$page: $text", async (example) => {
  const { settings = TEAM, before = "", alongside, expected = "", wrap } = FIXTURES[matchingKey(example.text, FIXTURES)]
  const { language } = example
  const text = wrap?.(example.text) ?? example.text
  const repo = newRepository(settings)
  const shell = (script: string) =>
    repo.shell(
      `latest() { earshot history --json | jq -r '.messages[0].id'; }\n${script.replaceAll("k7f2qd", '"$(latest)"')}`,
    )

  if (language === "console") {
    await shell(before)
    for (const { command, output } of parseTranscript(text))
      expect(maskIdsAndTimes((await shell(`${command} 2>&1`)).stdout)).toBe(maskIdsAndTimes(output))
    return
  }
  if (language === "js") {
    repo.write("example.mjs", text)
    repo.write("node_modules/.keep", "")
    symlinkSync(CHECKOUT, join(repo.path, "node_modules", "earshot"))
    symlinkSync(join(CHECKOUT, "node_modules", "@a2a-js"), join(repo.path, "node_modules", "@a2a-js"))
  }
  // `import` needs a state folder that holds no team yet.
  const commands = text.replace(/^earshot import/m, "earshot stop; export EARSHOT_DIR=../moved; $&")
  const script = language === "sh" ? commands : `node example.mjs ${alongside ? `&\n${alongside}; kill $!` : ""}`
  const { status, stdout, stderr } = await shell(`set -e\n{ ${before || ":"}\n} >/dev/null\n${script}`)
  expect(status, stderr).toBe(0)
  expect(stdout + stderr).toContain(expected)
})
