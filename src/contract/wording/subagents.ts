// In a file of its own, since hooks and commands show it too and must load as little as possible.
export const NOT_FOR_SUBAGENTS = "A subagent doesn't take its parent's mail. msg_inbox looks at it without taking it."
