export function work(): string {
  return `
    create table tasks (
      team integer not null, number integer not null, state text not null, unfinished integer not null,
      creator integer not null, owner integer, details text not null,
      primary key (team, number)
    );
    create index tasks_unfinished on tasks (team, unfinished, owner);

    create table task_notes (
      team integer not null, task integer not null, seq bigint not null,
      author integer not null, at bigint not null, text text not null,
      primary key (team, task, seq)
    );

    create table reservations (
      team integer not null, member integer not null, worktree text not null, pattern text not null,
      task integer, expires_at bigint not null,
      primary key (team, member, worktree, pattern)
    );

    create table chains (
      team integer not null, id bigint not null, counted_from bigint not null, notice bigint,
      primary key (team, id)
    );

    alter table members add column wakes bigint not null default 0;
    alter table members add column cause text;
    alter table messages add column chain text;
    alter table deliveries add column held_by bigint;
    create index deliveries_held on deliveries (team, held_by) where held_by is not null;
  `
}
