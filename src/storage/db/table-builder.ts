import {
  type ColumnDefinitionBuilder,
  type Compilable,
  type CreateTableBuilder,
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type RawBuilder,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
} from "kysely";
import type { DatabaseKind } from "./database.ts";

/** `serial` is a primary key that the database counts up. */
type ColumnType = "text" | "text?" | "integer" | "serial";

interface Table<Column extends string> {
  columns: Record<Column, ColumnType>;
  primaryKey?: NoInfer<Column>[];
  unique?: NoInfer<Column>[];
  /** Keeps the rows in the primary key's own tree, where the database can. */
  isClustered?: boolean;
}

/** In both, text compares by its bytes and integers have 64 bits. */
const DIALECTS = {
  sqlite: {
    text: sql`text`,
    integer: sql`integer`,
    countUp: (column: ColumnDefinitionBuilder) => column.primaryKey(),
    cluster: (table: CreateTableBuilder<string>) => table.modifyEnd(sql`without rowid`),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db: Kysely<unknown>) => new SqliteIntrospector(db),
  },
  postgresql: {
    text: sql`text collate "C"`,
    integer: sql`bigint`,
    countUp: (column: ColumnDefinitionBuilder) => column.generatedAlwaysAsIdentity().primaryKey(),
    cluster: (table: CreateTableBuilder<string>) => table,
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db: Kysely<unknown>) => new PostgresIntrospector(db),
  },
};

/** Builds the statements of a migration for one database. It runs none of them. */
export class TableBuilder {
  readonly schema: Kysely<unknown>["schema"];
  readonly #dialect: (typeof DIALECTS)[DatabaseKind];

  constructor(kind: DatabaseKind) {
    this.#dialect = DIALECTS[kind];
    this.schema = new Kysely({ dialect: { ...this.#dialect, createDriver: () => new DummyDriver() } }).schema;
  }

  createTable<Column extends string>(name: string, table: Table<Column>): Compilable {
    const { columns, primaryKey, unique, isClustered } = table;
    let built: CreateTableBuilder<string, string> = this.schema.createTable(name);
    for (const [column, type] of Object.entries<ColumnType>(columns)) {
      built = built.addColumn(column, this.#chooseType(type), (definition) => this.#constrain(definition, type));
    }
    if (primaryKey) built = built.addPrimaryKeyConstraint(`${name}_pkey`, primaryKey);
    if (unique) built = built.addUniqueConstraint(`${name}_${unique.join("_")}_key`, unique);
    return isClustered ? this.#dialect.cluster(built) : built;
  }

  addColumn(table: string, column: string, type: "text?"): Compilable {
    return this.schema.alterTable(table).addColumn(column, this.#chooseType(type));
  }

  #chooseType(type: ColumnType): RawBuilder<unknown> {
    return type === "text" || type === "text?" ? this.#dialect.text : this.#dialect.integer;
  }

  #constrain(column: ColumnDefinitionBuilder, type: ColumnType): ColumnDefinitionBuilder {
    if (type === "serial") return this.#dialect.countUp(column);
    return type === "text?" ? column : column.notNull();
  }
}
