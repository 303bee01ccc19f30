import type { Body } from "../model/exchange.ts"
import type { Fixture } from "../model/fixture.ts"

export interface Sized {
  readonly id: string
  readonly size: number
}

const bodySize = (body: Body): number => {
  switch (body.kind) {
    case "text":
      return body.text.length
    case "binary":
      return body.base64.length
    case "digest":
      return body.size
    case "parts":
      return body.parts.reduce((sum, part) => sum + bodySize(part.body), 0)
  }
}

/** A fixture's size is that of its recording, so it does not depend on any answer. */
export const sized = ({ id, request, observed }: Fixture): Sized => ({
  id,
  size: request.path.length + bodySize(request.body) + bodySize(observed.response.body),
})

/** Keeps what belongs to the smallest fixture offered. Ties break by id. */
export class Smallest<A> {
  value: A | undefined
  private best: Sized | undefined

  offer(fixture: Sized, make: () => A): void {
    const { best } = this
    if (best !== undefined && (best.size < fixture.size || (best.size === fixture.size && best.id <= fixture.id)))
      return
    this.best = fixture
    this.value = make()
  }
}
