import type { Dialect } from "../database.js"

// A delivery that is not confirmed yet had a second row, in `queue`. Now it has `pending = 1`.
const MERGE_QUEUE = `
  alter table deliveries add column pending integer not null default 0;
  alter table deliveries add column wakes integer not null default 0;
  alter table deliveries add column passive integer not null default 0;
  alter table deliveries add column rank integer not null default 0;
  alter table deliveries add column size integer not null default 0;
  alter table deliveries add column sent_at bigint not null default 0;
  alter table deliveries add column earlier_attempts integer not null default 0;
  alter table deliveries add column failures integer not null default 0;
  alter table deliveries add column holder text;
  alter table deliveries add column lease_until bigint;
  alter table deliveries add column note text;
  update deliveries set
    pending = 1, wakes = queue.wakes, passive = queue.passive, rank = queue.rank, size = queue.size,
    sent_at = queue.sent_at, earlier_attempts = deliveries.attempts, attempts = deliveries.attempts + queue.attempts,
    failures = queue.failures, holder = queue.holder, lease_until = queue.lease_until, note = queue.note
  from queue
  where queue.team = deliveries.team and queue.message = deliveries.message and queue.recipient = deliveries.recipient;
  drop table queue;
  create index pending_in_order on deliveries (team, recipient, passive, rank, message) where pending = 1;
  create index pending_by_sender on deliveries (team, recipient, sender, passive, rank) where pending = 1;
  create index deliveries_leased on deliveries (team, recipient, lease_until) where lease_until is not null;
`

// The keys of earlier sends stay in `call_keys`, where they are still looked up.
const KEYS_ON_MESSAGES = `
  alter table messages add column key_hash text;
  alter table messages add column input_hash text;
  alter table messages add column receipt text;
  create unique index messages_by_key on messages (team, sender, key_hash) where key_hash is not null;
`

const USAGE = `
  create table usage (
    team integer not null, member integer not null, span integer not null, part integer not null, task integer not null,
    at bigint not null, conversation integer not null, held integer not null, turns integer not null,
    input bigint not null, cached bigint not null, output bigint not null, gap integer not null,
    primary key (team, member, span, part, task)
  );
  create index usage_by_task on usage (team, task, at);
  create index usage_by_conversation on usage (team, conversation, at);
  create table conversations (
    team integer not null, client text not null, native_id text not null, id integer not null,
    counted_until bigint not null, closed_at bigint, finished integer not null, details text not null,
    primary key (team, client, native_id)
  );
  create index conversations_by_state on conversations (team, finished, id);
`

export function repairs(dialect: Dialect): string {
  return `
    alter table teams add column clock_jump bigint not null default 0;
    alter table teams add column clock_jump_at bigint not null default 0;
    alter table timers add column set_at bigint not null default 0;
    alter table members add column left_at bigint;
    alter table members add column returned_seq bigint;
    alter table members add column turns text;
    alter table members add column stall text;
    alter table reservations add column by_token integer;
    alter table reservations add column expiry_logged integer;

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
    create table workplaces (
      team integer not null, member integer not null, details text not null,
      primary key (team, member)
    );
    create table conflicts (
      team integer not null, site text not null, details text not null,
      primary key (team, site)
    );
    create table logged_paths (
      team integer not null, event bigint not null, member integer not null, patterns text not null,
      primary key (team, event)
    );
    ${MERGE_QUEUE}
    ${KEYS_ON_MESSAGES}
    ${USAGE}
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
