import { formatField, parseField } from "../../kernel/rules/field.ts"
import { holdsToken } from "../../kernel/model/token.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"
import { detect } from "./find/values.ts"
import { isNeutral, OPAQUE_VALUE, ownerOf, PLAIN, type Rule, ruleOf, wordsOf } from "./rules/vocabulary.ts"
import { detached } from "./tokens.ts"

/** The last names of a field, innermost first, without word breaks. `*` is any name. */
type Ending = ReadonlyArray<string>

interface Tree {
  readonly added: ReadonlyArray<Ending>
  readonly exempt: ReadonlyArray<Ending>
  /** The places that have others under them in memory, and how many those are. */
  readonly parents: Array<Place>
  size: number
}

/** Maps keyed by id would otherwise grow the tree without end. */
const LARGEST_TREE = 20_000
const LONGEST_FIELD = 1000

const ADDED: Rule = { kind: "configured", total: true }
const PERSONAL: ReadonlySet<string> = new Set(["email", "phone", "birth-date", "name", "national-id"])

const squeezed = (words: string): string => words.replaceAll("_", "")

const endingOf = (field: string): Ending =>
  (parseField(field) ?? [])
    .flatMap((step) => {
      if ("any" in step) return step.any === "key" ? ["*"] : []
      const name = "at" in step ? step.at : step.deep
      return typeof name === "string" ? [squeezed(wordsOf(name))] : []
    })
    .reverse()

/** Where a value stands, and all that follows from that alone. It is worked out once for each distinct field. */
export class Place {
  /** Set when the field is sensitive by its name, or by the name of one around it. */
  readonly rule: Rule | undefined
  /** An amount, an id or their like. */
  readonly isPlain: boolean
  readonly isExempt: boolean
  /** The key is itself sensitive, so it is `*` in `field`. */
  readonly hasSecretKey: boolean
  /** The key says that its object describes a person. */
  readonly suggestsPerson: boolean
  readonly field: string
  /** The key in lower case, without word breaks. */
  readonly name: string
  private readonly owner: string
  private children: Map<string, Place> | undefined
  private readings: Map<string, Place> | undefined
  private element: Place | undefined

  private constructor(
    private readonly tree: Tree,
    readonly parent?: Place,
    key = "",
    field?: string,
    isProperName = false,
  ) {
    const outer = parent?.rule?.only === undefined ? parent?.rule : undefined
    const holdsKeys = parent?.rule?.kind === "credential"
    this.hasSecretKey =
      detect(key).length > 0 || (holdsKeys && /\d{2}|\d\D+\d/.test(key.slice(0, 64)) && OPAQUE_VALUE.test(key))
    const isHidden = this.hasSecretKey || holdsToken(key)
    const words = isHidden ? "" : wordsOf(key)
    const named = isProperName || words === "" ? undefined : ruleOf(words, parent?.owner)
    this.name = squeezed(words)
    this.owner = ownerOf(words, parent?.owner ?? "")
    this.field = field ?? parent!.extended(isHidden ? ".*" : formatField(["_", key]).slice(1))
    this.isExempt = parent?.isExempt === true || tree.exempt.some((ending) => this.endsIn(ending))
    const own = named === PLAIN ? undefined : named
    if (this.isExempt) this.rule = undefined
    else if (outer === ADDED || tree.added.some((ending) => this.endsIn(ending))) this.rule = ADDED
    else if (outer === undefined || (own !== undefined && own.only === undefined)) this.rule = own
    else if (outer.total) this.rule = { kind: outer.kind, total: true }
    else this.rule = named === PLAIN || isNeutral(words) ? undefined : { kind: outer.kind, doubtful: true }
    this.isPlain = named === PLAIN && this.rule === undefined
    this.suggestsPerson = own !== undefined && own.only === undefined && PERSONAL.has(own.kind)
  }

  static root({ fields = [], exempt = [] }: MaskingSettings = {}): Place {
    const tree = {
      added: fields.map(endingOf),
      exempt: exempt.map(({ field }) => endingOf(field)),
      parents: [],
      size: 0,
    }
    return new Place(tree, undefined, "", "")
  }

  /** The member `key`. */
  child(key: string): Place {
    return this.children?.get(key) ?? this.keep("children", key, new Place(this.tree, this, detached(key)))
  }

  /** This same field, read as if it had a member `label`: a value that text or a sibling gives a name to. */
  labelled(label: string): Place {
    return this.readings?.get(label) ?? this.keep("readings", label, new Place(this.tree, this, label, this.field))
  }

  /** The member `key`, where that is a proper name, such as a topic's, and no sign of what it holds. */
  unnamed(key: string): Place {
    const id = `\0${key}`
    return this.children?.get(id) ?? this.keep("children", id, new Place(this.tree, this, key, undefined, true))
  }

  /** Any element of an array. It means what the array does. */
  get item(): Place {
    return (this.element ??= Object.assign(Object.create(Place.prototype) as Place, this, {
      field: this.extended("[*]"),
      children: undefined,
      readings: undefined,
      element: undefined,
    }))
  }

  private extended(step: string): string {
    if (this.field === "") return step.replace(/^\./, "")
    return this.field.length + step.length > LONGEST_FIELD ? this.field : this.field + step
  }

  private endsIn(ending: Ending, at = 0): boolean {
    if (at > 0 && this.field === this.parent?.field && ending[at] !== this.name) return this.parent.endsIn(ending, at)
    if (ending[at] !== "*" && ending[at] !== this.name) return false
    return at + 1 === ending.length || this.parent?.endsIn(ending, at + 1) === true
  }

  private keep(among: "children" | "readings", key: string, place: Place): Place {
    const { tree } = this
    if (++tree.size > LARGEST_TREE) {
      for (const parent of tree.parents.splice(0)) parent.children = parent.readings = undefined
      tree.size = 0
    }
    if (this[among] === undefined) tree.parents.push(this)
    ;(this[among] ??= new Map()).set(detached(key), place)
    return place
  }
}
