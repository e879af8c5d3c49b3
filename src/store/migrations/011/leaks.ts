import type { Dialect } from "../../database.js"

export function leaks(_dialect: Dialect): string {
  return `
    alter table reservations add column by_token integer;

    create table member_access (
      team integer not null, member integer not null, access text not null,
      primary key (team, member)
    );
  `
}
