import type { Dialect } from "../../database.js"

export function tasks(_dialect: Dialect): string {
  return `
    create table files_to_erase (
      team integer not null, hash text not null, path text not null,
      primary key (team, hash, path)
    );
  `
}
