import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { program } from "../../src/cli/program.js"
import { CHECKOUT } from "../support/cli.js"

const PAGE = join(CHECKOUT, "docs/cli.md")
const MARKER = "<!-- Generated from the commands. Update with: npx vitest run cli-reference -u -->"
const COMMON_OPTIONS = ["--as", "--json", "--help"]

const toSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`
const escapeMarkdown = (text) => text.replace(/[|*<`$]/g, "\\$&")
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name())

function sectionsOf(command): string[] {
  const help = command.createHelp()
  const inner = command.commands.flatMap(sectionsOf)
  const onlyGroups = inner.length > 0 && command.options.length === 0
  if (onlyGroups) return inner
  const options = help.visibleOptions(command).filter(({ long }) => !COMMON_OPTIONS.includes(long))
  const terms = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...options.map((option) => [option.flags, help.optionDescription(option)]),
  ].filter(([, meaning]) => meaning)
  const usage = `${pathOf(command)} ${command.usage().replace("[options]", "").trim()}`.trim()
  const list = terms.map(([term, meaning]) => `- \`${term}\`: ${escapeMarkdown(meaning)}`).join("\n")
  return [`### \`${usage}\``, escapeMarkdown(toSentence(command.description())), list, ...inner].filter(Boolean)
}

test("the reference has every command and option, in the words of --help", async () => {
  const { commands } = program()
  const groups = [...new Set(commands.map((command) => command.helpGroup()))]
  const reference = groups.flatMap((group) => [
    `## ${group.replace(/:$/, "")}`,
    ...commands.filter((command) => command.helpGroup() === group).flatMap(sectionsOf),
  ])
  const [introduction] = readFileSync(PAGE, "utf8").split(MARKER)
  await expect(
    `${introduction}${[MARKER, ...reference].join("\n\n")}\n`,
    "run npm test -- cli-reference -u",
  ).toMatchFileSnapshot(PAGE)
})
