import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { canonicalJson, hexOf } from "../../kernel/model/hash.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import { type Opened, seal, unseal } from "./dsse.ts"
import type { PublicKey, SigningKey } from "./key.ts"

const PAYLOAD_TYPE = "application/vnd.in-toto+json"
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1"

/** An in-toto statement. */
export interface Statement<Predicate = unknown> {
  /** By name, the `sha256:` hash of each thing that it speaks of. */
  readonly subjects: ReadonlyMap<string, string>
  readonly predicate: Predicate
}

/** The in-toto predicate type of a kind of statement, such as `bundle`. */
export const predicateType = (kind: string): string => `urn:parity-harness:${kind}`

/** The statement in a signed DSSE envelope. */
export const attest = (kind: string, { subjects, predicate }: Statement<object>, key: SigningKey): string =>
  seal(
    PAYLOAD_TYPE,
    canonicalJson({
      _type: STATEMENT_TYPE,
      subject: [...subjects]
        .sort(([a], [b]) => byCodeUnit(a, b))
        .map(([name, digest]) => ({ name, digest: { sha256: hexOf(digest) } })),
      predicateType: predicateType(kind),
      predicate,
    }),
    key,
  )

const parseStatement = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      _type: Schema.Literal(STATEMENT_TYPE),
      subject: Schema.Array(Schema.Struct({ name: Schema.String, digest: Schema.Struct({ sha256: Schema.String }) })),
      predicateType: Schema.String,
      predicate: Schema.Object,
    }),
  ),
)

/** Opens what `attest` made. A statement of another kind is refused, so that one can never pass for another. */
export const openAttestation = (
  kind: string,
  envelope: string,
  trusted: ReadonlyArray<PublicKey>,
): Opened<Statement> => {
  const opened = unseal(PAYLOAD_TYPE, envelope, trusted)
  if (opened.status === "altered") return opened
  const statement = Option.getOrUndefined(parseStatement(opened.content))
  if (statement?.predicateType !== predicateType(kind)) {
    return { status: "altered", problem: `it holds no ${kind} statement` }
  }
  const subjects = new Map(statement.subject.map(({ name, digest }) => [name, `sha256:${digest.sha256}`]))
  return { ...opened, content: { subjects, predicate: statement.predicate } }
}
