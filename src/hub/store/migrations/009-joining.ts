export function joining(): string {
  return `
    alter table tokens add column details text;
    create index tokens_by_member on tokens (team, member);

    create table task_readers (
      team integer not null, member integer not null, task integer not null,
      primary key (team, member, task)
    );
  `
}
