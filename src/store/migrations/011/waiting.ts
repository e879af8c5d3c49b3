import type { Dialect } from "../../database.js"

export function waiting(_dialect: Dialect): string {
  return `
    alter table teams add column clock_jump bigint not null default 0;
    alter table teams add column clock_jump_at bigint not null default 0;
    alter table timers add column set_at bigint not null default 0;
    create table pauses (
      team integer not null, member integer not null, scope text not null, lifted integer not null,
      primary key (team, member, scope)
    );`
}
