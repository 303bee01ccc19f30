import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Page, Paging } from "../../kernel/services/work-ledger.ts"

/** Every item of a list, a page at a time. */
export const everyItem = <A, E>(list: (paging: Paging) => Effect.Effect<Page<A>, E>): Stream.Stream<A, E> =>
  Stream.paginateChunkEffect({} as Paging, (paging) =>
    Effect.map(list({ ...paging, limit: 500 }), ({ items, next }) => [
      Chunk.fromIterable(items),
      Option.map(Option.fromNullable(next), (after) => ({ after })),
    ]),
  )
