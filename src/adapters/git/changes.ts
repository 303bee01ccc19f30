import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import path from "node:path"
import { promisify } from "node:util"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"

/** Paths are absolute. A submodule, a nested repository or a link stands for all that is below it. */
export interface Changes {
  readonly mergeBase: string
  /** Committed or not, untracked, deleted, and both names of what was renamed. */
  readonly changed: ReadonlySet<string>
  /** What is tracked, or untracked and not ignored: all that git could see a change in. */
  readonly watched: ReadonlySet<string>
}

const git = (cwd: string, ...args: Array<string>): Effect.Effect<string, InvalidInput> =>
  Effect.tryPromise({
    try: async (signal) => (await promisify(execFile)("git", args, { cwd, signal, maxBuffer: Infinity })).stdout,
    catch: (error) =>
      new InvalidInput({
        problem: `--changed could not ask git: ${(error as { stderr?: string }).stderr?.trim() || messageOf(error)}`,
        next: "Run it in a git checkout with git installed, or name the unit: `harness verify <adapter> <unit>`.",
      }),
  })

const mergeBaseWith = (top: string, ref: string): Effect.Effect<string, InvalidInput> =>
  Effect.gen(function* () {
    const refuse = (problem: string, next: string): Effect.Effect<never, InvalidInput> =>
      Effect.flatMap(git(top, "rev-parse", "--is-shallow-repository"), (shallow) =>
        shallow.trim() === "true"
          ? new InvalidInput({
              problem: `${problem} The clone is shallow.`,
              next: "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`.",
            })
          : new InvalidInput({ problem, next }),
      )
    const name = JSON.stringify(ref)
    const commit = yield* Effect.orElse(git(top, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`), () =>
      refuse(
        `--changed: git knows no commit ${name}.`,
        "Name a branch, tag or commit, such as origin/main, and fetch it.",
      ),
    )
    return yield* Effect.orElse(git(top, "merge-base", commit.trim(), "HEAD"), () =>
      refuse(`--changed: ${name} and HEAD have no commit in common.`, "Name the branch that this one started from."),
    )
  }).pipe(Effect.map((line) => line.trim()))

/** How the work tree that holds `folder` differs from the merge base of `ref` and HEAD. */
export const changesSince = (folder: string, ref: string): Effect.Effect<Changes, InvalidInput> =>
  Effect.gen(function* () {
    const top = (yield* git(folder, "rev-parse", "--show-toplevel")).replace(/\n$/, "")
    const mergeBase = yield* mergeBaseWith(top, ref)
    const paths = (verb: string, ...args: Array<string>): Effect.Effect<Array<string>, InvalidInput> =>
      Effect.map(git(top, verb, "-z", ...args), (list) =>
        list.split("\0").flatMap((name) => (name === "" ? [] : path.resolve(top, name))),
      )
    const [differing, untracked, tracked] = yield* Effect.all(
      [
        paths("diff", "--name-only", "--no-renames", "--ignore-submodules=none", mergeBase, "--"),
        paths("ls-files", "--others", "--exclude-standard"),
        paths("ls-files"),
      ],
      { concurrency: "unbounded" },
    )
    return { mergeBase, changed: new Set([...differing, ...untracked]), watched: new Set([...tracked, ...untracked]) }
  })
