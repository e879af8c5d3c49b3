export function routing(): string {
  return `
    create table trusted (team integer not null, hash text not null, primary key (team, hash));
    create table rooms (team integer not null, id integer not null, name text not null, primary key (team, id));
    create table room_members (
      team integer not null, room integer not null, member integer not null,
      primary key (team, room, member)
    );
    create table routings (
      team integer not null, message bigint not null, ongoing integer not null, outcome text not null, details text not null,
      primary key (team, message)
    );
    create index routings_ongoing on routings (team, ongoing);
    create table digests (team integer primary key, snapshot text not null, profiles text not null);
    create table lessons (
      team integer not null, number bigint not null, message bigint not null, details text not null,
      primary key (team, number)
    );
    create table passed_over (
      team integer not null, member integer not null, posts bigint not null,
      primary key (team, member)
    );
    alter table members add column expertise text;
    alter table messages add column room integer;
    create index messages_by_room on messages (team, room, seq) where room is not null;
    alter table queue add column note text;
  `
}
