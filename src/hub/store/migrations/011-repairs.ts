import type { Dialect } from "../database.js"

export function repairs(dialect: Dialect): string {
  return `
    alter table teams add column clock_jump bigint not null default 0;
    alter table teams add column clock_jump_at bigint not null default 0;
    alter table timers add column set_at bigint not null default 0;
    alter table members add column left_at bigint;
    alter table members add column returned_seq bigint;
    alter table members add column turns text;
    alter table reservations add column by_token integer;

    create table member_access (
      team integer not null, member integer not null, access text not null,
      primary key (team, member)
    );
    create table pauses (
      team integer not null, member integer not null, scope text not null, lifted integer not null,
      primary key (team, member, scope)
    );
    create table files_to_erase (
      team integer not null, hash text not null, path text not null,
      primary key (team, hash, path)
    );
    ${emptySearchIndex(dialect)}
  `
}

/** This format folds words in a new way, so the next search builds the index again. */
export function emptySearchIndex(dialect: Dialect): string {
  return `
    ${dialect === "sqlite" ? "insert into search (search) values ('delete-all');" : "delete from search;"}
    update teams set indexed_seq = 0;
  `
}
