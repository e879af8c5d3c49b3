export function briefing(): string {
  return `
    create table snapshots (team integer not null, hash text not null, base64 text not null, primary key (team, hash));

    create table worktrees (
      team integer not null, name text not null, member integer, details text not null,
      primary key (team, name)
    );
  `
}
