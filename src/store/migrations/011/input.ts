import type { Dialect } from "../../database.js"

/** Words are folded in a new way, so the next search builds the index again. */
export function input(dialect: Dialect): string {
  return `
    ${dialect === "sqlite" ? "insert into search (search) values ('delete-all');" : "delete from search;"}
    update teams set indexed_seq = 0;
  `
}
