export const DEFAULT_MODEL = "claude-sonnet-4-5"
