export function character(): string {
  return `
    create table conditions (
      team integer not null, member integer not null, details text not null,
      primary key (team, member)
    );
    create table past_needs (
      team integer not null, member integer not null, at bigint not null, needs text not null,
      primary key (team, member, at)
    );
    create table relationships (
      team integer not null, member integer not null, other integer not null,
      trust double precision not null, rapport double precision not null, respect double precision not null,
      friction double precision not null, familiarity double precision not null,
      interactions bigint not null, last_at bigint,
      primary key (team, member, other)
    );
    alter table members add column rest text;
    alter table timers add column can_wait integer not null default 0;
    alter table tasks add column finished_at bigint;
    create index tasks_by_finish on tasks (team, finished_at) where finished_at is not null;
  `
}
