import * as Effect from "effect/Effect"

/**
 * Delta debugging: a short sublist for which `fails` still holds, found by leaving out ever smaller runs. It ends
 * early, with the best so far, when the budget is spent.
 */
export const ddmin = <A, E, R>(
  items: ReadonlyArray<A>,
  fails: (kept: ReadonlyArray<A>) => Effect.Effect<boolean, E, R>,
  hasBudget: () => boolean,
): Effect.Effect<ReadonlyArray<A>, E, R> =>
  Effect.gen(function* () {
    let kept = items
    for (let run = items.length; run > 0; run = run === 1 ? 0 : Math.ceil(Math.min(run, kept.length) / 2)) {
      for (let at = 0; at < kept.length && hasBudget();) {
        const without = kept.toSpliced(at, run)
        if (yield* fails(without)) kept = without
        else at += run
      }
    }
    return kept
  })
