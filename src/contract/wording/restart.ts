import type { Output } from "../operations.js"

export function describeRestarted({ name, state, hosted, tmuxSession, notes }: Output<"restart">): string {
  if (hosted) return hosted.hindrance ? `${name} is ${hosted.hindrance.why}.` : `${name} starts afresh on its mail.`
  const outcome = state === "offline" ? "has been started, but isn't back yet" : "is running again"
  const where = tmuxSession ? `: tmux attach -t ${tmuxSession}` : ", in its terminal."
  return [`${name} ${outcome}${where}`, ...notes].join("\n")
}
