import type { Machine } from "./machine.js"

/** Settings as people and their editors leave them. */
export const USERS_FILES = {
  "~/.claude.json": '{"numStartups":12345678901234567890,"primaryApiKey":"made-up-secret","projects":{"/other":{}}}',
  ".claude/settings.local.json": [
    "{",
    '\t"statusLine": { "type": "command", "command": "~/bin/status" },',
    '\t"permissions": { "allow": ["Bash(npm test)", "Read"], "deny": [] },',
    '\t"env": { "TOKEN": "made-up-secret" },',
    '\t"hooks": {',
    '\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]',
    "\t}",
    "}",
  ].join("\n"),
  ".codex/config.toml": '# Mine.\r\nmodel = "m"  # fast\r\n\r\n[mcp_servers.db]\r\ncommand = "db-mcp"',
  ".codex/hooks.json": '{\n    "hooks": {\n        "Stop": [\n            {"hooks": []},\n        ],\n    },\n}\n\n',
  ".gemini/settings.json": [
    "\ufeff// Für alle.",
    "{",
    '  "mcpServers": {',
    '    "db": { "command": "db-mcp" } // read only',
    '    /* "old": {} */',
    "  },",
    '  "ui": {"theme":"dark"} // easier on the eyes',
    "}",
    "",
  ].join("\r\n"),
  ".git/info/exclude": "# Mine.\n*.log",
}

export function writeUsersFiles(machine: Machine): void {
  for (const [path, text] of Object.entries(USERS_FILES)) machine.write(path, text)
}
