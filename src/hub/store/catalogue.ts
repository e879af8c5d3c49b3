import type { Connection } from "./database.js"

export interface Column {
  name: string
  type: "whole" | "real" | "text"
}

export interface Table {
  name: string
  /** Without `team`. */
  columns: Column[]
  key: string[]
}

const ON_SQLITE = `
  select tables.name as "table", columns.name, lower(columns.type) as type, columns.pk as place
  from sqlite_schema tables join pragma_table_info(tables.name) columns
  where tables.type = 'table' order by tables.name, columns.cid`

const ON_POSTGRES = `
  select relname::text as "table", attname::text as name, format_type(atttypid, null) as type,
    coalesce(array_position(conkey, attnum), 0) as place
  from pg_class
    join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
    left join pg_constraint on conrelid = pg_class.oid and contype = 'p'
  where relkind = 'r' and relnamespace = (select oid from pg_namespace where nspname = current_schema())
  order by relname, attnum`

/** The tables that hold teams' rows, as the database itself lists them, so that a new one can't be forgotten. */
export async function teamTables(connection: Connection): Promise<Table[]> {
  const rows = await connection.query<{ table: string; name: string; type: string; place: number }>(
    connection.dialect === "sqlite" ? ON_SQLITE : ON_POSTGRES,
  )
  return rows
    .filter(({ name }) => name === "team")
    .map(({ table }) => {
      const own = rows.filter((row) => row.table === table)
      return {
        name: table,
        columns: own.filter(({ name }) => name !== "team").map(({ name, type }) => ({ name, type: typeOf(type) })),
        key: own
          .filter(({ place }) => place > 0)
          .sort((a, b) => a.place - b.place)
          .map(({ name }) => name),
      }
    })
}

function typeOf(declared: string): Column["type"] {
  if (declared.includes("int")) return "whole"
  return declared.startsWith("double") ? "real" : "text"
}
