// Apart from the schemas, since the page must not load zod.

export const BOARD_COLUMNS = ["open", "active", "blocked", "finished"] as const

export type BoardColumn = (typeof BOARD_COLUMNS)[number]
