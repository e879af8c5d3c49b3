import { isatty } from "node:tty"
import type { Command } from "commander"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { readInputFile } from "./input-file.js"

// `-` stands for standard input in every argument and option that takes text. The placeholder in its usage, such as
// `<text>`, says whether it does.

const TAKES_TEXT = /[<[](text|title|request|markdown|json|words|subjects|option|line)(\.\.\.)?[>\]]/
/** A command reads these files itself, but a `-` there uses up standard input too. */
const TAKES_FILE = /[<[](path|file|invitation)[>\]]/
/** For these options, the line break that ends the input is dropped. */
const ONE_LINE_OPTION = /^--(subject|command|activity)$/

const LITERAL_DASH = "For a dash itself, pipe one in: printf %s - | earshot …"

type Values = Record<string, unknown> | unknown[]

/** Replaces the `-` in `args` or `options`, if there is one, with the text of standard input. */
export async function replaceDashWithStdin(
  command: Command,
  args: unknown[],
  options: Record<string, unknown>,
): Promise<void> {
  const dashesIn = (values: Values, key: string | number, name: string, usage: string) => {
    const value: unknown = Reflect.get(values, key)
    const places = Array.isArray(value) ? value.map((_, at) => ({ values: value, key: at })) : [{ values, key }]
    return places.filter((at) => Reflect.get(at.values, at.key) === "-").map((at) => ({ ...at, name, usage }))
  }
  const dashes = [
    ...command.registeredArguments.flatMap((one, at) => dashesIn(args, at, `the ${one.name()}`, `<${one.name()}>`)),
    ...command.options.flatMap((one) => dashesIn(options, one.attributeName(), `--${one.name()}`, one.flags)),
  ].filter(({ usage }) => TAKES_TEXT.test(usage) || TAKES_FILE.test(usage))

  if (dashes.length > 1) {
    throw new EarshotError(
      "usage",
      `standard input can be read only once, but - is given for ${listed(dashes.map(({ name }) => name))}.`,
      "Keep one -, and write the rest out.",
    )
  }
  const [dash] = dashes
  if (!dash || !TAKES_TEXT.test(dash.usage)) return
  // An agent's shell may be a terminal at which nobody will ever type.
  const text = isatty(0) ? "" : await readInputFile("-")
  if (!text.trim()) {
    throw new EarshotError("usage", `- reads ${dash.name} from standard input, but nothing was piped in.`, LITERAL_DASH)
  }
  Reflect.set(dash.values, dash.key, ONE_LINE_OPTION.test(dash.name) ? text.trimEnd() : text)
}
