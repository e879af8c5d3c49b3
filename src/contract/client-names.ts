export const CLIENT_NAMES = ["claude", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "kilo"] as const
export type ClientName = (typeof CLIENT_NAMES)[number]
