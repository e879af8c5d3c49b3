import type { StartedMember, StoppedMember } from "../../contract/operations/startup.js"
import { nameKey } from "../../core/names.js"
import { listed, oneLine, printable } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { style } from "../helpers/terminal.js"
import { table } from "./table.js"

const STATE_STYLES: Record<StartedMember["state"], (text: string) => string> = {
  ready: style.green,
  running: style.cyan,
  waiting: style.yellow,
  starting: style.yellow,
  failed: style.red,
  retired: style.dim,
}

export function viewUp(members: readonly StartedMember[]): string {
  const rows = members.map((member) => [
    style.bold(member.name),
    style.dim(oneLine(member.role ?? "", 13)),
    member.client ? ADAPTERS[member.client].title : "command",
    STATE_STYLES[member.state](member.state),
    style.dim(describeStart(member)),
    member.tmuxSession ? attachCommand(member.tmuxSession) : "",
  ])
  const details = members.flatMap(({ name, detail }) => (detail ? `${name} ${detail.replaceAll("\n", "\n    ")}` : []))
  const notes = [...new Set(members.flatMap((member) => member.notes))]
  return [table(rows), [...details, ...notes].map(printable), nextSteps(members)]
    .flatMap((lines) => (lines.length > 0 ? lines.join("\n") : []))
    .join("\n\n")
}

function describeStart({ state, wasStarted, resumed }: StartedMember): string {
  if (state === "failed" || state === "retired") return ""
  return wasStarted ? (resumed ? "resumed" : "started") : "was up"
}

/** tmux refuses to attach from inside itself. */
function attachCommand(session: string): string {
  return `tmux ${process.env.TMUX ? "switch-client" : "attach"} -t ${session}`
}

function nextSteps(members: readonly StartedMember[]): string[] {
  const namesOf = (state: StartedMember["state"]) =>
    members.filter((one) => one.state === state).map(({ name }) => name)
  const [waiting, starting, failed] = [namesOf("waiting"), namesOf("starting"), namesOf("failed")]
  const lead = members.find(({ role, state }) => nameKey(role ?? "") === "lead" && state === "ready")
  const steps = [
    waiting.length > 0 && `Attach to ${listed(waiting)}, answer, and leave with Ctrl+B D.`,
    starting.length > 0 && `Attach to see what holds up ${listed(starting)}.`,
    waiting.length + starting.length + failed.length > 0
      ? "Run earshot up again when that is done. It starts only what is missing."
      : lead && `Tell the lead what you want: earshot send ${lead.name} "…"`,
  ]
  return steps.filter((step) => typeof step === "string")
}

export function viewDown(members: readonly StoppedMember[]): string {
  const namesOf = (fits: (member: StoppedMember) => boolean) => members.filter(fits).map(({ name }) => name)
  const stopped = namesOf(({ wasStopped }) => wasStopped)
  const others = namesOf(({ wasStopped, detail }) => !wasStopped && !detail)
  const lines = [
    stopped.length > 0 && `Stopped ${listed(stopped, "and", Infinity)}.`,
    others.length > 0 && `${listed(others)} ${others.length > 1 ? "were" : "was"} not running.`,
    ...members.map(({ name, detail }) => detail && `${name} ${detail}`),
    stopped.length > 0 && "Mail, tasks and worktrees stay as they are, and earshot up resumes each conversation.",
  ]
  return printable(lines.filter(Boolean).join("\n")) || "earshot has started nobody in tmux."
}
