export function runners(): string {
  return `
    alter table members add column hosting text;
    create table webhook_calls (
      team integer not null, webhook text not null, need text not null, id text not null,
      due bigint, tries integer not null, holder text, fault text,
      primary key (team, webhook, need)
    );
  `
}
