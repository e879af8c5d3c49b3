// By itself, since hooks and commands say it too, and must not load the store.
export const NOT_FOR_SUBAGENTS = "A subagent doesn't take its parent's mail. msg_inbox looks at it without taking it."
