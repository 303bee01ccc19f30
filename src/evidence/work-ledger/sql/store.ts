import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { type InvalidInput, messageOf, WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import type { Promotion, PromotionRequest, Refusal } from "../../../kernel/model/promotion.ts"
import type { LoggedEvent } from "../../../kernel/model/work-event.ts"
import type { Receipt, WorkLedger } from "../../../kernel/services/work-ledger.ts"
import type { Sealed, Submission } from "../log/entry.ts"
import type { MerkleTree } from "../log/merkle.ts"
import { append, promote } from "./commands.ts"
import type { Batch, Database } from "./database.ts"
import { head, read, verdicts } from "./history.ts"
import { migrate } from "./migrations.ts"
import { overview } from "./overview.ts"
import { questions } from "./questions.ts"
import { TABLES } from "./tables.ts"
import { logTree, prepare } from "./writer.ts"

type Answer<A> = Effect.Effect<A, WorkLedgerUnavailable>

/** A tenant's work-ledger in a database, with what the server and replay need besides the service. */
export interface Store extends Omit<WorkLedger["Type"], "append" | "promote"> {
  readonly append: (event: LoggedEvent, submission?: Submission) => Answer<Receipt>
  readonly promote: (request: PromotionRequest, submission?: Submission) => Answer<Promotion | Refusal>
  readonly tree: Answer<MerkleTree>
  readonly prepare: (tree: MerkleTree, entries: ReadonlyArray<Sealed>) => Batch
  /** Adds all of the entries, which were sealed elsewhere, or none: the log has `moved`, or one is `refused`. */
  readonly extend: (batch: Batch) => Answer<"written" | "moved" | "refused">
  /** For a bulk load, which outgrows the plans that were made for small tables before the database notices. */
  readonly analyze: Answer<unknown>
}

/** A trigger or a unique key said no, in the codes of either database. */
const isRefusal = ({ cause }: SqlError): boolean =>
  /^(P0001|23505|SQLITE_CONSTRAINT)/.test(String((cause as { code?: string }).code))

type Trouble = SqlError | InvalidInput | WorkLedgerUnavailable

/** `name` says which database it is, and holds no secret. */
export const unavailable =
  (name: string) =>
  (error: Trouble): WorkLedgerUnavailable => {
    if (error._tag === "WorkLedgerUnavailable") return error
    const cause = error._tag === "SqlError" ? error.cause : error
    // Node reports a host with several addresses as an AggregateError that has no message.
    const first = cause instanceof AggregateError ? cause.errors[0] : cause
    return new WorkLedgerUnavailable({ detail: `${name}: ${messageOf(first)}` })
  }

/** Migrates the database first. */
export const makeStore = (database: Database, tenant: string, name: string): Answer<Store> => {
  const answer = Effect.mapError(unavailable(name))
  const query = <A>(work: Effect.Effect<A, SqlError>): Answer<A> => answer(database.reading(work))
  return Effect.as(answer(migrate(database)), {
    append: (event, submission) => answer(append(database, tenant, event, submission)),
    promote: (request, submission) => answer(promote(database, tenant, request, submission)),
    verdicts: (filter) => query(verdicts(database, tenant, filter)),
    questions: (filter) => query(questions(database, tenant, filter)),
    overview: (since) => query(overview(database, tenant, since)),
    head: query(head(database, tenant)),
    read: (range) => query(read(database, tenant, range)),
    analyze: query(database.script(database.dialect.analyze(TABLES))),
    tree: query(logTree(database, tenant)),
    prepare: (tree, entries) => prepare(database, tree, entries),
    extend: (batch) =>
      database.atomic(database.extend(tenant, batch)).pipe(
        Effect.map((isWritten) => (isWritten ? "written" : "moved")),
        Effect.catchIf(isRefusal, () => Effect.succeed("refused" as const)),
        answer,
      ),
  } satisfies Store)
}
