/** Programs that read another client's settings set these for the hooks and servers that they start. */
export const FOREIGN_VARIABLES = [
  "COPILOT_CLI",
  "COPILOT_AGENT_SESSION_ID",
  "CURSOR_PROJECT_DIR",
  "QWEN_CODE_SESSION_ID",
  "KILO_PID",
]
