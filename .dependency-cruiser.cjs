// A folder imports only from the folders before it. Schemas may be imported from anywhere.
const FOLDERS = [
  "core",
  "store",
  "team",
  "mail",
  "character",
  "work",
  "routing",
  "sdk",
  "clients",
  "briefing",
  "archive",
  "reports",
  "page",
  "surfaces",
  "runners",
  "hub",
  "cli",
]

module.exports = {
  forbidden: [
    ...FOLDERS.slice(0, -1).map((folder, index) => ({
      name: `${folder}-imports-only-earlier-folders`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: `^src/(${FOLDERS.slice(index + 1).join("|")})/`, pathNot: "\\.schema\\.ts$" },
    })),
    {
      name: "every-folder-has-its-place",
      severity: "error",
      from: { path: "^src/", pathNot: `^src/(${FOLDERS.join("|")})/` },
      to: {},
    },
    {
      name: "schemas-import-only-schemas-and-core",
      severity: "error",
      from: { path: "\\.schema\\.ts$" },
      to: { path: "^src/", pathNot: ["^src/core/", "\\.schema\\.ts$"] },
    },
    {
      name: "only-the-store-knows-the-database",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/store/" },
      to: { path: "node_modules/(pg|better-sqlite3)/" },
    },
    {
      name: "the-page-runs-only-the-hubs-plain-helpers",
      severity: "error",
      from: { path: "^ui/" },
      to: { path: "^src/", pathNot: ["^src/core/", "kinds\\.schema\\.ts$"], dependencyTypesNot: ["type-only"] },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
}
