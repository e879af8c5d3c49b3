import type { DigestView, Explanation } from "../../contract/routing.js"
import { counted, listed, oneLine, percent, printable } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { paddedTable, widthOf } from "./table.js"
import { clockTime } from "./time.js"
import { wrap, wrapParts } from "./wrap.js"

const SCORES_SHOWN = 10

function paragraph(start: string, text: string): string {
  return wrap(start, oneLine(text), widthOf(start), terminalWidth(80))
}

/** A blank line, a heading and the lines, or nothing if there are no lines. */
function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", style.bold(heading), ...lines] : []
}

export function viewChoice({ id, mode, responders, confidence, reason, final }: Explanation): string {
  const who = listed(responders) || "nobody"
  const how = responders.length > 0 ? ` ${style.dim(`(${mode}, confidence ${confidence.toFixed(2)})`)}` : ""
  return `${style.bold(id)} ${final ? "goes" : "is not decided yet, and may go"} to ${style.bold(who)}${how}\n${paragraph("  ", `${reason}.`)}`
}

export function viewExplanation(explanation: Explanation): string {
  const { responders, scores, claims, steps } = explanation
  const shown = scores.slice(0, SCORES_SHOWN)
  const marker = (name: string) => (responders.includes(name) ? style.green("→") : " ")
  const starts = paddedTable(shown.map(({ name, score }) => [`${marker(name)} ${name}`, score.toFixed(2)]))
  const bids = claims.map(({ from, action, confidence, scope, to }) => {
    const parts = [action, confidence?.toFixed(2), scope && JSON.stringify(scope), to && `to ${to}`]
    return paragraph("  ", `${from}: ${parts.filter(Boolean).join(" ")}`)
  })
  const history = steps.map(({ at, text }) => paragraph(`  ${style.dim(clockTime(at, { seconds: true }))}  `, text))
  const hidden = scores.length - shown.length
  return [
    viewChoice(explanation),
    "",
    style.bold("Scores"),
    ...shown.map(({ evidence }, index) => paragraph(starts[index] ?? "", evidence.join("; ") || "no evidence")),
    ...(hidden > 0 ? [style.dim(`  and ${hidden} more; --json lists all`)] : []),
    ...section("Claims", bids),
    ...section("What happened", steps.length > 1 ? history : []),
  ].join("\n")
}

export function viewDigest({ lessons, agents, complements, suggestions }: DigestView): string {
  if (lessons === 0)
    return "The router has learned nothing yet, and goes by the profiles. It learns from\nanswers in rooms, from claims, and most from earshot route override."
  const known = agents.filter((agent) => agent.lessons > 0 || agent.topics.length > 0)
  const starts = paddedTable(known.map(({ name }) => [`  ${style.bold(name)}`]))
  const learned = known.map(({ topics }, index) => {
    const start = starts[index] ?? ""
    const parts = topics.map(({ topic, confidence }) => `${printable(topic)} ${style.dim(percent(confidence))}`)
    if (parts.length === 0) parts.push("no topic stands out yet")
    return wrapParts(start, parts, "  ", widthOf(start), terminalWidth(80))
  })
  const pairs = complements.map(({ members, topics }) => paragraph("  ", `${listed(members)}, on ${listed(topics)}`))
  const suggested = suggestions.map(({ name, subjects }) => paragraph("  ", `${name}: ${subjects.join(", ")}`))
  return [
    `Learned from ${counted(lessons, "lesson")}: answers, claims and overrides.`,
    ...learned,
    ...section("Complement each other", pairs),
    ...section("Suggested for their profiles", suggested),
    ...(suggested.length > 0 ? [style.dim("earshot route accept NAME adds them.")] : []),
  ].join("\n")
}
