import type { Client } from "pg"
import { isCompared, isWatched, requireTables, type TableChoice } from "../rows.ts"

export interface PostgresTable {
  /** As the decoded log spells it. */
  readonly logged: string
  /** Without `public.`; a partition has its root's. */
  readonly name: string
  readonly columns: Array<string>
  readonly key: Array<string>
  readonly unlogged: boolean
  readonly wholeRows: boolean
}

export interface Catalog {
  readonly tables: ReadonlyMap<string, PostgresTable>
  readonly baseTypes: ReadonlyMap<string, string>
}

const TABLES = `
  SELECT format('%I.%I', n.nspname, c.relname) AS logged,
    CASE rn.nspname WHEN 'public' THEN root.relname::text ELSE rn.nspname || '.' || root.relname END AS name,
    ARRAY(SELECT attname::text FROM pg_attribute
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS columns,
    ARRAY(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
          WHERE indrelid = c.oid AND indisprimary ORDER BY attnum) AS key,
    c.relpersistence = 'u' AS unlogged,
    c.relreplident = 'f' OR c.relkind = 'p' AS "wholeRows"
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
    JOIN pg_namespace rn ON rn.oid = root.relnamespace
  WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  ORDER BY 1`

const DOMAINS =
  "SELECT format_type(oid, NULL) AS name, format_type(typbasetype, NULL) AS base FROM pg_type WHERE typtype = 'd'"

export const readCatalog = async (client: Client): Promise<Catalog> => {
  const tables = await client.query<PostgresTable>(TABLES)
  const domains = await client.query<{ name: string; base: string }>(DOMAINS)
  return {
    tables: new Map(tables.rows.map((table) => [table.logged, table])),
    baseTypes: new Map(domains.rows.map(({ name, base }) => [name, base])),
  }
}

export const fullIdentityAdvice = (tables: ReadonlyArray<PostgresTable>): string =>
  `the log lacks the rows as they were before a change. Run: ${tables
    .map(({ logged }) => `ALTER TABLE ${logged} REPLICA IDENTITY FULL;`)
    .join(" ")}`

/** Refuses tables whose changes the log would leave out, in whole or in part. */
export const requireLoggedTables = (catalog: Catalog, choice: TableChoice): void => {
  const tables = [...catalog.tables.values()]
  requireTables(choice, new Map(tables.map((table) => [table.name, table])))
  const unlogged = tables.find(({ name, unlogged }) => unlogged && isWatched(choice, name))
  if (unlogged !== undefined)
    throw new Error(`the log lacks an unlogged table. Run: ALTER TABLE ${unlogged.logged} SET LOGGED;`)
  const partial = tables.filter(({ name, wholeRows }) => !wholeRows && isCompared(choice, name))
  if (partial.length > 0) throw new Error(fullIdentityAdvice(partial))
}
