import { expect, test } from "vitest"
import { protocolOf } from "../../contract/settings/model.js"
import { parseSettings } from "../../shared/local/parse-settings.js"
import { guardedEntries } from "../team/guarded-entries.js"

const parse = (source) => parseSettings(source, "earshot.yaml", () => "")
const runOf = async (run) => (await parse(`members:\n  bot:\n    run: ${run}`)).members.bot.run

test.for([
  ["{ model: claude-haiku-5-5 }", { api: "anthropic", url: "https://api.anthropic.com/v1", key: "ANTHROPIC_API_KEY" }],
  ["{ model: gpt-6.1-sol }", { api: "openai", url: "https://api.openai.com/v1", key: "OPENAI_API_KEY" }],
  ["{ model: m, api: openai-compatible, url: http://x.test }", { api: "openai", key: undefined }],
  ["{ model: llama3, base_url: http://localhost:11434/v1 }", { api: "openai", key: undefined }],
  [
    "{ Model: { name: m, url: http://x.test, key: $MY_KEY }, budget: 1.5M }",
    { name: "m", key: "MY_KEY", budget: 1_500_000 },
  ],
  ['{ model: m, budget: "200,000" }', { budget: 200_000 }],
  [`{ command: "python3 'my bot.py' --say=\\"a | b\\"" }`, { argv: ["python3", "my bot.py", "--say=a | b"] }],
  [
    "{ command: [sleep, 1], env: { A: 1, B: $B }, output: 64kB }",
    { argv: ["sleep", "1"], env: ["A=1", "B"], output: 64_000 },
  ],
  [
    "{ ACP: opencode acp, env: $A_KEY, allow: Read }",
    { by: "acp", argv: ["opencode", "acp"], env: ["A_KEY"], allow: ["read"] },
  ],
  ["{ a2a: https://agent.test, token: AGENT_TOKEN }", { url: "https://agent.test", key: "AGENT_TOKEN" }],
])("run: %s is understood", async ([run, expected]) => {
  expect(await runOf(run)).toMatchObject(expected)
})

test.for([
  ["./bot.sh", "run needs one of client, model, command, acp or a2a"],
  ["{ model: m, command: x }", "both model and command"],
  ["{ command: cat | wc }", 'so "|" means nothing'],
  ['{ command: "echo \'a" }', "never closed"],
  ['{ command: "" }', "is empty"],
  ["{ command: cat, timout: 5s }", "Did you mean timeout?"],
  ["{ command: cat, timeout: 5 }", "is not a duration"],
  ["{ model: m, api: openai-compatible }", "needs a url"],
  ["{ a2a: ftp://agent.test }", "http or https"],
])("run: %s is refused, with its line", async ([run, cause]) => {
  const { message } = await runOf(run).catch((error) => error)
  expect(message).toMatch(/^earshot\.yaml:3: /)
  expect(message).toContain(cause)
})

test.for([
  ["{ model: claude-sonnet-5-6 }", "messages"],
  ["{ model: my-tuned-one, api: openai }", "responses"],
  ["{ model: gpt-6-sol, url: https://api.openai.com/v1, key: K }", "responses"],
  ["{ model: gpt-6-sol, url: https://eu.api.openai.com/v1, key: K }", "responses"],
  ["{ model: gpt-6-sol, url: https://gateway.test/v1, api: openai-responses }", "responses"],
  ["{ model: gpt-6-sol, url: https://api.openai.com.gateway.test/v1 }", "chat"],
])("run: %s is called over %s", async ([run, protocol]) => {
  expect(protocolOf(await runOf(run))).toBe(protocol)
})

test("a key that is pasted into the file is refused, and not repeated", async () => {
  const { message } = await runOf("{ model: m, key: sk-ant-123 }").catch((error) => error)
  expect(message).toContain("The key itself doesn't belong here")
  expect(message).not.toContain("sk-ant")
})

test("a human can't be run", async () => {
  await expect(parse("members: { Human: { run: { command: cat } } }")).rejects.toThrow("is a human")
})

test("what is to be trusted is shown in full", async () => {
  const settings = await parse(`
members:
  coder: { run: { acp: [agent, "two words"], cwd: app, env: [API_KEY, LD_PRELOAD=x.so], mode: yolo, allow: [edit] } }
webhooks: [$SLACK, { url: "https://ntfy.sh/t", key: NTFY }]`)
  expect(guardedEntries(settings).map(({ path, effect }) => `${path} ${effect}`)).toEqual([
    'members.coder.run runs the coding agent `agent "two words"` on coder\'s mail, in "app", with $API_KEY and "LD_PRELOAD=x.so", in its mode "yolo", and lets it edit without asking',
    "webhooks.1 sends what needs you to the address in $SLACK",
    "webhooks.2 sends what needs you to https://ntfy.sh/t, with the key in $NTFY",
  ])
})
