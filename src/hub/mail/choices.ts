import type { Content } from "../../contract/message.js"
import { areNumbered, isBareNumber, matchOption, optionsSpelled } from "../../contract/options.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import { contentOf, type StoredMessage } from "./messages.js"
import { quoteOf } from "./quotes.js"

// An answer's text begins with the option that it chose, so that a reader who knows nothing of options misses nothing.

/** For a reply that names its `choice`. Its text is a note, which follows the option. */
export function withGivenChoice(content: Content, choice: string, question: StoredMessage | null): Content {
  if (!question) throw invalid("a choice must say which message it answers.", "Use earshot reply ID, or set replyTo.")
  const { options, erased } = contentOf(question)
  if (erased) throw invalid(`${question.id} was erased, and any options with it.`, "Answer in words.")
  if (!options) throw invalid(`${question.id} offers no options.`, "Answer in words.")
  if (!options.includes(choice)) throw invalid(`${question.id} has no option ${quoted(choice)}.`, listOptions(options))
  const text = content.text.trim() ? `${choice}\n\n${content.text}` : choice
  return { ...content, text, choice, quotes: quotesOf(choice, question) }
}

/** A reply that is just one of the options, or its position, chooses it. One that could mean two things is refused. */
export function withTypedChoice(content: Content, question: StoredMessage | null): Content {
  const options = question && contentOf(question).options
  if (!options) return content
  const typed = content.text.trim()
  const spelled = optionsSpelled(options, typed)
  const choice = matchOption(options, typed)
  if (choice !== undefined)
    return { ...content, text: choice, choice, quotes: spelled.length > 0 ? undefined : quotesOf(choice, question) }
  if (spelled.length > 0)
    throw invalid(`${quoted(typed)} could mean ${listed(spelled.map(quoted), "or")}.`, "Spell the option exactly.")
  if (!isBareNumber(typed)) return content
  const hint = areNumbered(options)
    ? `Choose from 1 to ${options.length}, or answer in words.`
    : `${listOptions(options)} Write one of them out, or answer in words.`
  throw invalid(`${question.id} has no option ${typed}.`, hint)
}

export function requireRecommended(options: readonly string[], typed: string): string {
  const option = matchOption(options, typed)
  if (option !== undefined) return option
  const hint = options.length > 0 ? listOptions(options) : "Give the options too."
  throw invalid(`the recommendation ${quoted(typed)} is not one of the options.`, hint)
}

/** An option that was picked, and not spelled out, is the asker's words. */
function quotesOf(choice: string, question: StoredMessage): Content["quotes"] {
  const of = [{ member: question.sender }]
  return [...quoteOf(choice, of).quotes, { of, path: ["choice"] }]
}

function listOptions(options: readonly string[]): string {
  return `The options are ${listed(options.map(quoted), "and", options.length)}.`
}

function invalid(message: string, hint: string): EarshotError {
  return new EarshotError("invalid_input", message, hint)
}
