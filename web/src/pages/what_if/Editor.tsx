// The changes of a scenario, each with its slider, and the form that adds one.
import { useId, useState } from "preact/hooks";
import type { PathName, WhatIfChange } from "#api";
import { Select } from "../../components/Controls";
import { IconButton } from "../../components/Icon";
import { Badge, Card } from "../../components/Layout";
import { wordsFor } from "../../kit/i18n";
import { structureTerms } from "../shared/structure";
import { HALVED } from "./scenario";
import { t } from "./text";

type Kind = keyof typeof t.kinds;

const numbers = (text: string) => text.match(/\d+/g)?.map(Number) ?? [];

const KINDS: Record<Kind, (value: string) => WhatIfChange> = {
  name: (name) => ({ target: "kernels", name }),
  category: (category) => ({ target: "kernels", category }),
  phase: (phase) => ({ target: "kernels", phase }),
  layer: (layer) => ({ target: "kernels", layer: numbers(layer)[0] ?? 0 }),
  module: (module) => ({ target: "kernels", module }),
  rank: (ranks) => ({ target: "kernels", ranks: numbers(ranks) }),
  host: (ranks) => ({ target: "host", ranks: numbers(ranks) }),
  link: (ranks) => ({ target: "communication", ranks: numbers(ranks) }),
  operator: (name) => ({ target: "host", name }),
  communication: () => ({ target: "communication" }),
  gaps: () => ({ target: "gaps" }),
};

function suggestionsFor(kind: Kind, names: readonly PathName[]): string[] {
  const ofCause = (wanted: string) =>
    names.flatMap(({ cause, name }) => (cause === wanted && name) || []);
  const known = (words: object) => Object.keys(words).filter((word) => word !== "null");
  const lists: Partial<Record<Kind, string[]>> = {
    name: ofCause("computing"),
    operator: ofCause("host"),
    category: known(structureTerms.categories),
    phase: known(structureTerms.phases),
    module: ["*Attention"],
    link: ["0, 1"],
  };
  return lists[kind] ?? ["0"];
}

function Adder({
  names,
  onAdd,
}: {
  names: readonly PathName[];
  onAdd: (change: WhatIfChange) => void;
}) {
  const [kind, setKind] = useState<Kind>("name");
  const [value, setValue] = useState("");
  const list = useId();
  const suggestions = suggestionsFor(kind, names);
  const submit = (event: Event) => {
    event.preventDefault();
    onAdd({ ...KINDS[kind](value || suggestions[0] || "*"), factor: HALVED });
    setValue("");
  };
  return (
    <form class="inline" onSubmit={submit}>
      <Select
        label={t.what}
        value={kind}
        choices={Object.entries(t.kinds) as [Kind, string][]}
        onChange={setKind}
      />
      {KINDS[kind].length > 0 && (
        <input
          type="text"
          aria-label={t.which}
          list={list}
          value={value}
          placeholder={suggestions[0]}
          onInput={(event) => setValue(event.currentTarget.value)}
        />
      )}
      <datalist id={list}>
        {suggestions.map((one) => (
          <option key={one} value={one} />
        ))}
      </datalist>
      <button type="submit" class="button">
        {t.add}
      </button>
    </form>
  );
}

function describe({ target, factor: _, ...rest }: WhatIfChange): string {
  const details = Object.entries(rest).map(([key, value]) =>
    value === true ? wordsFor(t.actions, key) : `${key} ${value}`,
  );
  return [wordsFor(t.targets, target), ...details].join(" · ");
}

/** It reports when it is let go, since each report is a replay. */
function Slider({
  label,
  factor,
  onChange,
}: {
  label: string;
  factor: number;
  onChange: (factor: number) => void;
}) {
  const [held, setHeld] = useState<number | null>(null);
  return (
    <label class="inline">
      <input
        type="range"
        aria-label={label}
        min={0}
        max={Math.max(2, factor)}
        step={0.05}
        value={held ?? factor}
        onInput={(event) => setHeld(event.currentTarget.valueAsNumber)}
        onChange={(event) => {
          setHeld(null);
          onChange(event.currentTarget.valueAsNumber);
        }}
      />
      <output>{t.ofItsTime(`${Math.round(100 * (held ?? factor))}%`)}</output>
    </label>
  );
}

interface EditorProps {
  changes: readonly WhatIfChange[];
  matched: readonly number[];
  names: readonly PathName[];
  onChange: (changes: WhatIfChange[]) => void;
}

export function Editor({ changes, matched, names, onChange }: EditorProps) {
  return (
    <Card
      title={t.scenario}
      note={t.scenarioNote}
      controls={<Adder names={names} onAdd={(change) => onChange([...changes, change])} />}
    >
      <ol class="changes">
        {changes.map((change, place) => (
          <li key={place}>
            <span class="spacer">{describe(change)}</span>
            {matched[place] === 0 && <Badge tone="warning">{t.matchesNothing}</Badge>}
            {typeof change.factor === "number" && (
              <Slider
                label={describe(change)}
                factor={change.factor}
                onChange={(factor) =>
                  onChange(changes.map((one) => (one === change ? { ...one, factor } : one)))
                }
              />
            )}
            <IconButton
              icon="close"
              label={t.remove}
              onClick={() => onChange(changes.filter((one) => one !== change))}
            />
          </li>
        ))}
      </ol>
    </Card>
  );
}
