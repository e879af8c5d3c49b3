/** Anthropic has no name that follows its latest model, so this is the newest Sonnet, which will be retired last. */
export const DEFAULT_MODEL = "claude-sonnet-5-6"
