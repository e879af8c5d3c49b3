import type { Dialect } from "../database.js"

export function hubs(dialect: Dialect): string {
  const forSeveralHubs = `
    create table hubs (id bigint primary key, process text not null, seen_at bigint not null);
    create table presences (
      team integer not null, hub bigint not null, member integer not null, details text not null,
      primary key (team, hub, member)
    );`
  return `
    alter table teams add column table_revisions text not null default '{}';
    alter table teams add column pruned_seq bigint not null default 0;
    alter table call_keys add column message bigint;
    create table settings (team integer primary key, files text not null);
    ${dialect === "postgres" ? forSeveralHubs : ""}
  `
}
