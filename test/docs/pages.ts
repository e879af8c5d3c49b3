import { readdirSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"
import { CHECKOUT } from "../support/cli.js"

export const README = join(CHECKOUT, "README.md")
export const DOCS = readdirSync(join(CHECKOUT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(CHECKOUT, "docs", name))

/** Every fenced code block in the README and the docs. */
export const EXAMPLES = [README, ...DOCS].flatMap((path) =>
  [...readFileSync(path, "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms)].map(([, language, text]) => ({
    page: relative(CHECKOUT, path),
    language,
    text,
  })),
)

/** The text of every example that begins with `start`. Throws if there is none. */
export function examples(start: string): string[] {
  const found = EXAMPLES.map(({ text }) => text).filter((text) => text.startsWith(start))
  if (found.length === 0) throw new Error(`No example begins with ${start}`)
  return found
}

/** The first example that begins with `start`. */
export const example = (start: string) => examples(start)[0]

/** Splits a shell command into words. Handles double quotes and comments only. */
export const shellWords = (line: string) =>
  line.match(/"[^"]*"|#.*|\S+/g).flatMap((word) => (word.startsWith("#") ? [] : word.replace(/^"|"$/g, "")))

/** The words of each line, for commands that run in separate terminals. */
export const parseCommands = (text: string) => text.trim().split("\n").map(shellWords)

/** The commands of a console transcript, each with its output. A command continues while a quote is open. */
export function parseTranscript(transcript: string) {
  return [...transcript.matchAll(/^\$ ((?:[^"\n]|"[^"]*")*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({
    command,
    output,
  }))
}

export const maskIdsAndTimes = (text: string) =>
  text
    .replace(/\b[b-z][b-df-hjkmnp-tv-xz2-9]{5}\b/g, "ID")
    .replace(/(\d+ \w+ (\d{4} )?)?\d\d:\d\d/g, "TIME")
    .trim()
