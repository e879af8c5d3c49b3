// What each top folder may import, besides itself.
const WINGS = {
  "src/core": [],
  "src/contract": ["src/core"],
  "src/shared": ["src/core", "src/contract"],
  "src/agent": ["src/core", "src/contract", "src/shared"],
  "src/hub": ["src/core", "src/contract", "src/shared"],
  "src/cli": ["src/core", "src/contract", "src/shared", "src/agent", "src/hub/server"],
  ui: ["src/core", "src/contract"],
}

// Inside the hub, a folder imports only from earlier rows, and never from its own row.
const HUB_ROWS = [
  ["store", "system"],
  ["team"],
  ["mail"],
  ["turns", "character"],
  ["work", "routing"],
  ["stalls"],
  ["sessions"],
  ["launches", "usage"],
  ["worktrees"],
  ["startup", "checks", "overlaps", "repositories"],
  ["hosted", "briefing", "archive", "reports"],
  ["guests"],
  ["server"],
]

const hubFolder = (name) => `src/hub/${name}`
const anyOf = (folders) => `^(${folders.join("|")})/`
const rule = (name, from, to) => ({ name, severity: "error", from, to })

module.exports = {
  forbidden: [
    ...Object.entries(WINGS).map(([folder, allowed]) =>
      rule(
        `layout: ${folder}`,
        { path: anyOf([folder]) },
        { path: "^(src|ui)/", pathNot: anyOf([folder, ...allowed]) },
      ),
    ),
    ...HUB_ROWS.flatMap((row, index) =>
      row.map((name) =>
        rule(
          `layout: ${hubFolder(name)}`,
          { path: anyOf([hubFolder(name)]) },
          { path: "^src/hub/", pathNot: anyOf([name, ...HUB_ROWS.slice(0, index).flat()].map(hubFolder)) },
        ),
      ),
    ),
    rule("every folder is in the layout", { path: "^src/", pathNot: anyOf(Object.keys(WINGS)) }, {}),
    rule("every hub folder is in a row", { path: "^src/hub/", pathNot: anyOf(HUB_ROWS.flat().map(hubFolder)) }, {}),
    rule(
      "only the store knows the database",
      // A client may keep its conversations in a database of its own.
      { path: "^src/", pathNot: "^src/(hub/store|shared/clients/adapters)/" },
      { path: "node_modules/pg/|^src/core/sqlite" },
    ),
    rule("no cycles, even of types", {}, { circular: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
}
