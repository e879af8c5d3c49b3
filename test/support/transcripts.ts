export function jsonLines(...records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("")
}

/** Makes records of Claude Code's transcript, with the times of this clock. A call's command is also its id. */
export function claudeRecords(clock = { now: Date.now }) {
  const record = (type: string, block: object) => ({
    type,
    timestamp: new Date(clock.now()).toISOString(),
    message: { role: type, model: "scripted", content: [block] },
  })
  return {
    says: (text: string) => record("assistant", { type: "text", text }),
    calls: (command: string) =>
      record("assistant", { type: "tool_use", id: command, name: "Bash", input: { command } }),
    gets: (command: string, rest = {}) => record("user", { type: "tool_result", tool_use_id: command, ...rest }),
  }
}
