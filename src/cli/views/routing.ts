import type { DigestView, Explanation } from "../../contract/routing.js"
import { counted, listed, oneLine, percent, printable } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { table, widthOf } from "./table.js"
import { clockTime } from "./time.js"
import { wrap, wrapParts } from "./wrap.js"

const MOST_SCORES = 10

function paragraph(start: string, text: string): string {
  return wrap(start, oneLine(text), widthOf(start), terminalWidth(80))
}

export function viewChoice({ id, mode, responders, confidence, reason, final }: Explanation): string {
  const who = listed(responders) || "nobody"
  const how = responders.length > 0 ? ` ${style.dim(`(${mode}, confidence ${confidence.toFixed(2)})`)}` : ""
  return `${style.bold(id)} ${final ? "goes" : "is not decided yet, and may go"} to ${style.bold(who)}${how}\n${paragraph("  ", `${reason}.`)}`
}

export function viewExplanation(explanation: Explanation): string {
  const { responders, scores, claims, steps } = explanation
  const shown = scores.slice(0, MOST_SCORES)
  const starts = table(
    shown.map(({ name, score }) => [
      `${responders.includes(name) ? style.green("→") : " "} ${name}`,
      score.toFixed(2),
      "|",
    ]),
  )
  const bids = claims.map(({ from, action, confidence, scope, to }) =>
    paragraph(
      "  ",
      `${from}: ${[action, confidence?.toFixed(2), scope && JSON.stringify(scope), to && `to ${to}`].filter(Boolean).join(" ")}`,
    ),
  )
  return [
    viewChoice(explanation),
    "",
    style.bold("Scores"),
    ...shown.map(({ evidence }, index) =>
      paragraph((starts[index] ?? "").slice(0, -1), evidence.join("; ") || "no evidence"),
    ),
    ...(scores.length > shown.length
      ? [style.dim(`  and ${scores.length - shown.length} more; --json lists all`)]
      : []),
    ...(bids.length > 0 ? ["", style.bold("Claims"), ...bids] : []),
    ...(steps.length > 1
      ? [
          "",
          style.bold("What happened"),
          ...steps.map(({ at, text }) => paragraph(`  ${style.dim(clockTime(at, { seconds: true }))}  `, text)),
        ]
      : []),
  ].join("\n")
}

export function viewDigest({ lessons, agents, complements, suggestions }: DigestView): string {
  if (lessons === 0)
    return "The router has learned nothing yet, and goes by the profiles. It learns from\nanswers in rooms, from claims, and most from earshot route override."
  const known = agents.filter((agent) => agent.lessons > 0 || agent.topics.length > 0)
  const starts = table(known.map(({ name }) => [`  ${style.bold(name)}`, "|"]))
  return [
    `Learned from ${counted(lessons, "lesson")}: answers, claims and overrides.`,
    ...known.map(({ topics }, index) =>
      wrapParts(
        (starts[index] ?? "").slice(0, -1),
        topics.length > 0
          ? topics.map(({ topic, confidence }) => `${printable(topic)} ${style.dim(percent(confidence))}`)
          : ["no topic stands out yet"],
        "  ",
        widthOf(starts[index] ?? "") - 1,
        terminalWidth(80),
      ),
    ),
    ...(complements.length > 0
      ? [
          "",
          style.bold("Complement each other"),
          ...complements.map(({ members, topics }) => paragraph("  ", `${listed(members)}, on ${listed(topics)}`)),
        ]
      : []),
    ...(suggestions.length > 0
      ? [
          "",
          style.bold("Suggested for their profiles"),
          ...suggestions.map(({ name, subjects }) => paragraph("  ", `${name}: ${subjects.join(", ")}`)),
          style.dim("earshot route accept NAME adds them."),
        ]
      : []),
  ].join("\n")
}
