import type { Dialect } from "../database.js"

export function mail(dialect: Dialect): string {
  const narrow = dialect === "sqlite" ? "without rowid" : ""
  const search =
    dialect === "sqlite"
      ? `create virtual table search using fts5 (words, content = '', contentless_delete = 1, detail = none, tokenize = ascii);`
      : `create table search (team integer not null, message bigint not null, words tsvector not null, primary key (team, message));
         create index search_words on search using gin (words);`

  return `
    create table teams (
      id integer primary key, name text not null unique, revision bigint not null,
      head_seq bigint not null, head_hash text not null, alive_at bigint not null, expected_by bigint,
      indexed_seq bigint not null, paused integer not null
    );

    create table events (
      team integer not null, seq bigint not null, at bigint not null, type text not null,
      actor integer, actor_name text, message bigint, message_id text, data text not null, hash text not null,
      primary key (team, seq)
    );
    create index events_by_message on events (team, message, seq);

    create table timers (
      team integer not null, kind text not null, subject bigint not null,
      due bigint, remaining bigint, waking_time integer not null,
      primary key (team, kind, subject)
    ) ${narrow};
    create index timers_by_due on timers (team, due);
    create index timers_by_waking_time on timers (team, waking_time, due);

    create table call_keys (
      team integer not null, member integer not null, key_hash text not null,
      input_hash text not null, result text not null, expires_at bigint,
      primary key (team, member, key_hash)
    );
    create index call_keys_by_expiry on call_keys (team, expires_at) where expires_at is not null;

    create table members (
      team integer not null, id integer not null, name text not null, human integer not null, role text, profile text,
      group_names text not null, former_names text not null, declared text,
      paused integer not null, retired integer not null, seen_at bigint,
      primary key (team, id)
    );

    create table tokens (
      hash text primary key, team integer not null, member integer not null, created_at bigint not null
    );

    create table messages (
      team integer not null, seq bigint not null, id text not null, sender integer not null, audience text not null,
      kind text not null, priority text not null, via text not null, sent_at bigint not null,
      thread text not null, reply_to text, replaces text, ref_seq bigint,
      tags text not null, retain integer not null, withdrawn integer not null, salt text not null, content text not null,
      primary key (team, seq)
    );
    create unique index messages_by_id on messages (team, id);
    create index messages_by_sender on messages (team, sender, seq);
    create index messages_by_thread on messages (team, thread, seq);
    create index messages_by_ref on messages (team, ref_seq) where ref_seq is not null;

    create table tags (
      team integer not null, tag text not null, message bigint not null,
      primary key (team, tag, message)
    ) ${narrow};
    create index tags_by_message on tags (team, message);

    create table deliveries (
      team integer not null, message bigint not null, recipient integer not null, sender integer not null,
      mode text not null, copied integer not null, outcome text, attempts integer not null,
      primary key (team, message, recipient)
    ) ${narrow};
    create index deliveries_by_recipient on deliveries (team, recipient, message);
    create index deliveries_by_pair on deliveries (team, sender, recipient, message);

    create table queue (
      team integer not null, recipient integer not null, message bigint not null, sender integer not null,
      wakes integer not null, passive integer not null, rank integer not null, size integer not null,
      sent_at bigint not null, attempts integer not null, failures integer not null, holder text, lease_until bigint,
      primary key (team, recipient, message)
    );
    create index queue_in_order on queue (team, recipient, passive, rank, message);
    create index queue_by_sender on queue (team, recipient, sender, passive, rank);
    create index queue_held on queue (team, recipient, lease_until) where lease_until is not null;

    create table requests (
      team integer not null, message bigint not null, asker integer not null, state text not null,
      deadline bigint, given_deadline bigint, for_human integer not null, answer bigint, escalation bigint,
      primary key (team, message)
    );
    create index requests_by_state on requests (team, state, for_human);

    ${search}
  `
}
