import { LIMITS } from "../../kernel/model/limits.ts"
import { holdsToken } from "../../kernel/model/token.ts"
import { formatField } from "../../kernel/rules/field.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"
import { detached } from "../../kernel/model/text.ts"
import { endOf, startOf, stringOf, type Tape } from "../../kernel/value/json-tape.ts"
import { detect } from "./rules/detect.ts"
import { type Ending, endingOf, endsIn } from "./rules/ending.ts"
import { OPAQUE_VALUE, PLAIN, type Rule } from "./rules/rule.ts"
import { isNeutral, ownerOf, ruleOf, squeezed, wordsOf } from "./rules/vocabulary.ts"

interface Tree {
  readonly added: ReadonlyArray<Ending>
  readonly exempt: ReadonlyArray<Ending>
  /** The places that have others under them in memory, and how many those are. */
  readonly parents: Array<Place>
  size: number
}

/** How a place follows from the one around it. A proper name, such as a topic's, is no sign of what it holds. */
type Link = "member" | "label" | "proper-name"

/** Maps keyed by id would otherwise grow the tree without end. */
const LARGEST_TREE = 20_000
const LONGEST_FIELD = 1000
/** Deeper than this, in markup that never closes, places stand side by side. */
const DEEPEST = 2 * LIMITS.nesting

const ADDED: Rule = { kind: "configured", total: true }
const PERSONAL: ReadonlySet<string> = new Set(["email", "phone", "birth-date", "name", "national-id", "address"])

// As in lists of attributes, validation errors, JSON Patch and change logs.
const GIVES_LABEL = /^(?:(?:field|attribute|property)(?:name)?|name|key|type|system|label|path|param|loc)$/
const TAKES_LABEL = /^(?:(?:old|new|previous|rejected|attempted|invalid)?values?|old|new|input)$/

/** Whether a key is itself sensitive. Among credentials, an irregular one is a credential too. */
const isSecret = (key: string, around: Rule | undefined): boolean =>
  detect(key).length > 0 ||
  (around?.kind === "credential" && /\d\D*\d/.test(key.slice(0, 64)) && OPAQUE_VALUE.test(key))

/** The rule of a field with the name `words`, inside one whose rule is `around`. */
const inherited = (around: Rule | undefined, named: Rule | undefined, words: string): Rule | undefined => {
  const own = named === PLAIN ? undefined : named
  if (around === ADDED) return ADDED
  if (around === undefined || around.only !== undefined || (own !== undefined && own.only === undefined)) return own
  if (around.total) return { kind: around.kind, total: true }
  return named === PLAIN || isNeutral(words) ? undefined : { kind: around.kind, doubtful: true }
}

/** Where a value stands, and all that follows from that alone. It is worked out once for each distinct field. */
export class Place {
  /** Set when the field is sensitive by its name, or by the name of one around it. */
  readonly rule: Rule | undefined
  /** An amount, an id or their like. */
  readonly isPlain: boolean
  readonly isExempt: boolean
  readonly isLabel: boolean
  /** The key is itself sensitive, so it is `*` in `field`. */
  readonly hasSecretKey: boolean
  /** The key says that its object describes a person. */
  readonly suggestsPerson: boolean
  /** A bare `name` or `city`, which is sensitive only if its siblings suggest a person. */
  readonly mayBePersonal: boolean
  /** Its value names a sibling, as in `{ "name": "password", "value": "…" }`. */
  readonly givesLabel: boolean
  /** Such a sibling. */
  readonly takesLabel: boolean
  /** The key in lower case, without word breaks. */
  readonly name: string
  field: string
  depth: number
  /** The noun that qualifies the names inside it. */
  readonly owner: string
  private members: Map<string, Place> | undefined
  private others: Map<string, Place> | undefined
  private element: Place | undefined
  /** The member that came first in the last object here, and the one that came after this. */
  first: Place | undefined
  next: Place | undefined

  private constructor(
    private readonly tree: Tree,
    readonly parent: Place | undefined,
    private readonly key: string,
    private readonly link: Link,
  ) {
    this.hasSecretKey = isSecret(key, parent?.rule)
    const isHidden = this.hasSecretKey || holdsToken(key)
    const words = isHidden ? "" : wordsOf(key)
    const named = link === "proper-name" || words === "" ? undefined : ruleOf(words, parent?.owner)
    this.isLabel = link === "label"
    this.name = squeezed(words)
    this.owner = ownerOf(words, parent?.owner ?? "")
    this.depth = (parent?.depth ?? 0) + 1
    this.field = parent?.extended(this.isLabel ? "" : isHidden ? ".*" : formatField(["_", key]).slice(1)) ?? ""
    this.isExempt = parent?.isExempt === true || tree.exempt.some((ending) => endsIn(this, ending))
    const isAdded = tree.added.some((ending) => endsIn(this, ending))
    this.rule = this.isExempt ? undefined : isAdded ? ADDED : inherited(parent?.rule, named, words)
    this.isPlain = named === PLAIN && this.rule === undefined
    this.givesLabel = GIVES_LABEL.test(this.name)
    this.takesLabel = this.rule === undefined && TAKES_LABEL.test(this.name)
    this.suggestsPerson = named !== undefined && named.only === undefined && PERSONAL.has(named.kind)
    this.mayBePersonal = this.rule === undefined && !this.isPlain && /^(?:(?:display)?name|city|town)$/.test(this.name)
  }

  static root({ fields = [], exempt = [] }: MaskingSettings = {}): Place {
    const endings = { added: fields.map(endingOf), exempt: exempt.map(({ field }) => endingOf(field)) }
    return new Place({ ...endings, parents: [], size: 0 }, undefined, "", "label")
  }

  /** The member `key`. */
  child(key: string): Place {
    return this.members?.get(key) ?? this.keep(key, key, "member")
  }

  /**
   * The member whose key stands at `token`, after the member `previous`. Objects mostly repeat their order, and
   * checking a guess is quicker than cutting the key out and hashing it.
   */
  childAt(tape: Tape, token: number, previous: Place | undefined): Place {
    const guess = previous === undefined ? this.first : previous.next
    const start = startOf(tape, token) + 1
    if (guess?.key.length === endOf(tape, token) - 1 - start && tape.text.startsWith(guess.key, start)) return guess
    const member = this.child(stringOf(tape, token))
    if (member.key.includes("\\") || member.parent !== this) return member
    if (previous === undefined) this.first = member
    else previous.next = member
    return member
  }

  /** This same field, read as if it had a member `label`: a value that text or a sibling gives a name to. */
  labelled(label: string): Place {
    return this.others?.get(label) ?? this.keep(label, label, "label")
  }

  /** The member `key`, where that is a proper name. */
  named(key: string): Place {
    return this.others?.get(`\0${key}`) ?? this.keep(`\0${key}`, key, "proper-name")
  }

  get asPersonal(): Place {
    return this.labelled(this.name.endsWith("name") ? "person name" : "address city")
  }

  /** Any element of an array. It means what the array does. */
  get item(): Place {
    if (this.depth >= DEEPEST) return this
    if (this.element === undefined) {
      this.element = new Place(this.tree, this.parent, this.key, this.link)
      this.element.field = this.extended("[*]")
      this.element.depth = this.depth + 1
    }
    return this.element
  }

  private extended(step: string): string {
    if (this.field === "") return step.replace(/^\./, "")
    return this.field.length + step.length > LONGEST_FIELD ? this.field : this.field + step
  }

  private keep(id: string, key: string, link: Link): Place {
    if (this.depth >= DEEPEST && link === "member") return this.parent!.child(key)
    const { tree } = this
    if (++tree.size > LARGEST_TREE) {
      for (const parent of tree.parents.splice(0)) parent.members = parent.others = parent.first = undefined
      tree.size = 0
    }
    if (this.members === undefined && this.others === undefined) tree.parents.push(this)
    const place = new Place(tree, this, detached(key), link)
    const kept = link === "member" ? (this.members ??= new Map()) : (this.others ??= new Map())
    kept.set(detached(id), place)
    return place
  }
}

/** Fields that stand side by side, with a bare `name` or `city` read as a person's if another of them suggests one. */
export const amongSiblings = (places: ReadonlyArray<Place>): ReadonlyArray<Place> =>
  places.some((place) => place.suggestsPerson)
    ? places.map((place) => (place.mayBePersonal ? place.asPersonal : place))
    : places
