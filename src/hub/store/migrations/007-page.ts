export function page(): string {
  return `
    alter table tokens add column purpose text not null default 'api';
    alter table tokens add column expires_at bigint;
    create index deliveries_passive on deliveries (team, message) where mode = 'passive';
  `
}
