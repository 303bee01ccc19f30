import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type Audit, auditBundle } from "../evidence/bundle/audit.ts"
import { readPublicKey, trustedKeys } from "../evidence/signing/keyring.ts"
import { plural, shellWord, visible } from "../kernel/model/text.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { withBundle } from "./bundle-argument.ts"
import { command, flag, type Outcome, word } from "./frame/command.ts"

interface Wording {
  readonly exitCode: number
  readonly headline: string
  readonly next: (bundle: string) => string
}

const WORDINGS: Readonly<Record<Audit["result"], Wording>> = {
  holds: { exitCode: 0, headline: "✓ The bundle holds.", next: (bundle) => `Next: harness explain ${bundle}` },
  altered: {
    exitCode: 1,
    headline: "✗ The bundle is not as it was signed.",
    next: () => "Do not rely on it. Get a fresh copy, or run `harness verify` again.",
  },
  "derives-differently": {
    exitCode: 1,
    headline: "✗ The bundle is as it was signed, but its verdict does not follow from it.",
    next: () => "Do not rely on it. Run `harness verify` again.",
  },
  "unknown-signer": {
    exitCode: 2,
    headline: "⚠ Cannot tell: the files match their envelope, but nobody vouches for the signer.",
    next: (bundle) => `Next, with the signer's .harness/keys/signing.pub: harness audit ${bundle} --key signing.pub`,
  },
  erased: {
    exitCode: 2,
    headline: "⚠ Cannot tell: data was erased, so the audit can no longer reproduce the verdict. The rest is intact.",
    next: () => "For evidence that can be checked, run `harness record` and `harness verify` again.",
  },
}

const LISTED = 20

const outcomeOf = ({ result, problems, derived, signer, files }: Audit, bundle: string): Outcome => {
  const { exitCode, headline, next } = WORDINGS[result]
  const isArchive = result === "holds" && derived === undefined
  const facts = [
    `Signed by ${signer}; ${plural(files ?? 0, "file")} unchanged, none added.`,
    derived === undefined
      ? "It is a retired adapter's archive, with no single verdict to derive."
      : `${derived.adapter}/${derived.unit} is ${derived.verdict} again, from ${plural(derived.sampleSize, "stored fixture")}.`,
  ]
  const more = problems.length > LISTED ? [`and ${problems.length - LISTED} more`] : []
  const details = result === "holds" ? facts : [...problems.slice(0, LISTED), ...more]
  return {
    exitCode,
    json: {
      result,
      verdict: derived?.verdict ?? null,
      verdictId: derived?.verdictId ?? null,
      adapter: derived?.adapter ?? null,
      unit: derived?.unit ?? null,
      sampleSize: derived?.sampleSize ?? null,
      signer: signer ?? null,
      problems,
    },
    text: [
      headline,
      ...details.map((line) => `  ${visible(line)}`),
      isArchive ? "Next, to read it: tar --zstd -xf on its .tar.zst" : next(shellWord(bundle)),
    ].join("\n"),
  }
}

const workspaceKeys = Effect.flatMap(
  Effect.serviceOption(Workspace),
  Option.match({
    onNone: () => Effect.succeed([]),
    onSome: (workspace) => Effect.provideService(trustedKeys, Workspace, workspace),
  }),
)

export default command(
  "audit",
  {
    summary:
      "Check a bundle's signature and files, and derive its verdict again from the stored answers. " +
      "Exits 0 if it holds, 1 if it was altered or derives differently, and 2 if that cannot be told.",
    example: "harness audit evidence.tar.zst --key signing.pub",
  },
  {
    bundle: word("bundle", "A folder, a .tar.zst file, an s3:// URL or, without --key, a verdict's id."),
    keys: Options.repeated(
      flag("key", "A signer's public key in PEM; may be repeated. Without it, the workspace's trusted keys count."),
    ),
  },
  ({ bundle, keys }) =>
    withBundle(bundle, keys.length > 0 ? "never" : "if-present", (location) =>
      Effect.gen(function* () {
        const trusted = yield* keys.length > 0 ? Effect.forEach(keys, readPublicKey) : workspaceKeys
        return outcomeOf(yield* auditBundle(location, trusted), bundle)
      }),
    ),
)
