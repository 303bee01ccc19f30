import * as Effect from "effect/Effect"
import type { Basis } from "../../kernel/model/basis.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { type Verdict, verdictJson } from "../../kernel/model/verdict.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { rederive } from "../../kernel/stages/audit.ts"
import { holdsItsHash } from "../fixtures/manifest.ts"
import { erasureSentence } from "../render/erased.ts"
import type { PublicKey } from "../signing/key.ts"
import { checkIntegrity } from "./integrity.ts"
import { type BundleDamaged, FILES } from "./layout.ts"
import { openBundle } from "./open.ts"
import { readBasis, readSegments } from "./reader.ts"
import { readSeal, readSealed, type Seal } from "./seal.ts"
import { openSelfCheck } from "./self-checks.ts"

export interface Audit {
  /** `derives-differently` is a bundle that is as it was signed, but whose verdict does not follow from it. */
  readonly result: "holds" | "altered" | "derives-differently" | "unknown-signer" | "erased"
  /** A sentence for each reason why it does not hold. */
  readonly problems: ReadonlyArray<string>
  /** What the kernel made of the stored answers. None if it could not be asked, and none for an archive. */
  readonly derived?: Verdict
  /** The id of the key that the envelope names. */
  readonly signer?: string
  /** How many files it names. */
  readonly files?: number
}

type Ruling = Pick<Audit, "result" | "problems">

const citationRuling = (basis: Basis, trusted: ReadonlyArray<PublicKey>): Ruling | undefined => {
  const { adapter, unit, set, ruleSet, policy, citedSelfCheck } = basis
  if (citedSelfCheck === undefined) return undefined
  const claim = { adapter, unit, fixtureSetHash: set?.hash ?? "", ruleSetHash: ruleSet.hash, headers: policy.headers }
  const opened = openSelfCheck(citedSelfCheck.envelope, claim, trusted)
  if (opened.status === "altered" || opened.content.checkedAt !== citedSelfCheck.checkedAt) {
    const why = opened.status === "altered" ? opened.problem : "it ran at another time"
    return { result: "derives-differently", problems: [`The cited self-check does not hold: ${why}.`] }
  }
  if (opened.status === "trusted") return undefined
  return {
    result: "unknown-signer",
    problems: [`The cited self-check is signed by ${opened.keyId}, which is not trusted.`],
  }
}

/** verdict.json has one member to a line. */
const differencesBetween = (stored: Buffer, derived: Verdict): Array<string> => {
  const expected = verdictJson(derived)
  if (stored.equals(Buffer.from(expected))) return []
  const storedLines = new Set(stored.toString().split("\n"))
  const members = expected.split("\n").filter((line) => !storedLines.has(line))
  const release =
    derived.harnessVersion === HARNESS_VERSION
      ? []
      : [`Release ${derived.harnessVersion} made the bundle, and this is ${HARNESS_VERSION}. Audit with that release.`]
  return [
    `${FILES.verdict} is not what the stored answers and rules give.`,
    ...members.map((line) => `They give ${line.trim().replace(/,$/, "").slice(0, 200)}.`),
    ...release,
  ]
}

const auditRun = (
  seal: Seal,
  claimed: Verdict,
  trusted: ReadonlyArray<PublicKey>,
): Effect.Effect<Audit, BundleDamaged | Failure> =>
  Effect.gen(function* () {
    const basis = yield* readBasis(seal)
    const run = yield* rederive(basis, readSegments(seal, basis))
    const { verdictId, evidenceBundle, harnessVersion, generatedAt } = claimed
    const derived = { ...run.decision, verdictId, evidenceBundle, harnessVersion, generatedAt }
    const problems = [
      ...run.problems,
      ...(basis.set === undefined || holdsItsHash(basis.set) ? [] : ["The fixture set does not match its hash."]),
      ...differencesBetween(yield* readSealed(seal, FILES.verdict), derived),
    ]
    if (problems.length === 0 && verdictJson(claimed) !== verdictJson({ ...derived, counterexample: undefined })) {
      problems.push(`${FILES.envelope} states another verdict than ${FILES.verdict}.`)
    }
    if (problems.length > 0) return { result: "derives-differently", problems, derived }
    return { ...(citationRuling(basis, trusted) ?? { result: "holds", problems }), derived }
  })

const auditSealed = (seal: Seal, trusted: ReadonlyArray<PublicKey>): Effect.Effect<Audit, Failure> =>
  Effect.gen(function* () {
    const { problems, erasures } = yield* checkIntegrity(seal, trusted)
    if (problems.length > 0) return { result: "altered", problems } as const
    // Nothing that a stranger wrote gets as far as a parser.
    if (!seal.isTrusted) {
      return { result: "unknown-signer", problems: [`It is signed by ${seal.signer}, which is not trusted.`] } as const
    }
    if (erasures.length > 0) return { result: "erased", problems: erasures.map(erasureSentence) } as const
    return seal.verdict === undefined
      ? ({ result: "holds", problems } as const)
      : yield* auditRun(seal, seal.verdict, trusted)
  }).pipe(
    Effect.catchTag("BundleDamaged", ({ problem }) =>
      Effect.succeed<Audit>({ result: "derives-differently", problems: [problem] }),
    ),
  )

/**
 * Checks the bundle or archive at `location` (a folder, a .tar.zst or an s3:// URL) against `trusted`, and derives its
 * verdict again. It needs no workspace, and runs nothing from the bundle.
 */
export const auditBundle = (location: string, trusted: ReadonlyArray<PublicKey>): Effect.Effect<Audit, Failure> =>
  Effect.gen(function* () {
    const seal = yield* readSeal(yield* openBundle(location), trusted)
    return { ...(yield* auditSealed(seal, trusted)), signer: seal.signer, files: seal.files.size }
  }).pipe(
    Effect.scoped,
    Effect.catchTag("BundleDamaged", ({ problem }) =>
      Effect.succeed<Audit>({ result: "altered", problems: [problem] }),
    ),
  )
