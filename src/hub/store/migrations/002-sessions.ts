export function sessions(): string {
  return `
    create table seats (
      team integer not null, client text not null, worktree text not null, slot integer not null, member integer not null,
      connected integer not null,
      primary key (team, client, worktree, slot)
    );

    create table sessions (
      team integer not null, id bigint not null, member integer not null, client text not null, native_id text,
      closed integer not null, seen_at bigint not null, details text not null,
      primary key (team, id)
    );
    create index sessions_open on sessions (team, closed);
    create index sessions_by_native_id on sessions (team, native_id);

    alter table members add column report text;
  `
}
