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
  const details = [...new Set(members.flatMap(({ detail }) => detail ?? []))].flatMap((detail) => {
    const alike = members.filter((member) => member.detail === detail)
    const names = alike.map(({ name }) => name)
    const who = names.length > 1 ? `Each of ${listed(names)}` : names[0]
    // A note may say how to mend this, so it comes right behind.
    return [`${who} ${detail.replaceAll("\n", "\n    ")}`, ...alike.flatMap(({ notes }) => notes)]
  })
  const remarks = [...new Set([...details, ...members.flatMap(({ notes }) => notes)])]
  return [table(rows), remarks.map(printable), nextSteps(members)]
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
  const [starting, failed] = [namesOf("starting"), namesOf("failed")]
  const waiting = members
    .filter((one) => one.state === "waiting" && !sharesQuestion(one, members))
    .map(({ name }) => name)
  const isShared = waiting.length < namesOf("waiting").length
  const lead = members.find(({ role, state }) => nameKey(role ?? "") === "lead" && state === "ready")
  const steps = [
    waiting.length > 0 && `Attach to ${listed(waiting)}, answer, and leave with Ctrl+B D.`,
    starting.length > 0 && `Attach to see what holds up ${listed(starting)}.`,
    failed.length > 0 && `Mend what has stopped ${listed(failed)}.`,
    waiting.length + starting.length + failed.length > 0
      ? `Then run earshot up again. It ${isShared ? "takes the others past the same question" : "starts only what is missing"}.`
      : lead && describeLeadsTurn(lead, members),
  ]
  return steps.filter((step) => typeof step === "string")
}

function describeLeadsTurn({ name }: StartedMember, members: readonly StartedMember[]): string {
  const send = `earshot send ${name} "…"`
  if (!members.some(({ resumed }) => resumed)) return `Tell the lead what you want: ${send}`
  return `Any work in hand goes on, and earshot status shows how. For more: ${send}`
}

/** A client remembers what it may trust, so an answer in an earlier member's window does for this one too. */
function sharesQuestion(member: StartedMember, members: readonly StartedMember[]): boolean {
  const first = members.find(({ client, detail }) => client === member.client && detail === member.detail)
  return first !== member && Boolean(member.detail?.includes("trust"))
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
