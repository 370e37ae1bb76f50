// What Python sends. A `Slot` names a model attribute that holds JSON: see widgets/encoding.py.

export type Slot = string;
export type Cell = string | number | boolean | null;
export type Values = Record<string, unknown>;
export type Row = Record<string, unknown>;
export type Progress = [label: string, done: number, total: number];

export interface Model {
  get(name: string): unknown;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: (...args: never[]) => void): void;
  off(event: string, listener: (...args: never[]) => void): void;
}

export type Command = { set?: Values; run?: string; cancel?: string; save?: string };
export type Request = { page: string; items: (Command & { id: number })[] };

export interface Status {
  answered: Record<string, number>;
  values: Values;
  busy: boolean;
  /** Whether a panel is still to be drawn in full. */
  drafts: boolean;
  progress: Progress | null;
  error: string;
  panels: Record<string, { stale: boolean; error: string | null }>;
  jobs: Record<string, Progress | null>;
}

export interface Heading {
  names: [string, string];
  genes: number;
  warnings: number;
  beta: number | null;
  tau: number | null;
  cutoffs: [number, number];
  modules: Record<string, Slot>;
}

export interface Tab {
  key: string;
  title: string;
  help: string;
  slot: Slot;
  listsGenes: boolean;
}

export interface Region {
  place: "controls" | "report" | "side" | "main" | "detail";
  switch: string | null;
  tabs: Tab[];
}

export interface MenuEntry {
  key: string;
  label: string;
  format: string;
  group: string;
  needsSelection: boolean;
}

/** Present only in a saved page: the settings that still work, and the cutoffs of its text. */
export interface Saved {
  live: string[];
  steps: Record<string, number[]>;
}

interface Labelled {
  name: string;
  label: string;
  help: string;
}
export interface SliderControl extends Labelled {
  kind: "slider" | "interval";
  low: number;
  high: number;
  step: number;
  automatic: number | null;
}
export interface ChoiceControl extends Labelled {
  kind: "choice";
  options: [unknown, string][];
}
export interface PlainControl extends Labelled {
  kind: "toggle" | "action";
}
export type Control = SliderControl | ChoiceControl | PlainControl;

interface Named {
  name: string;
  title: string;
  minWidth: number;
}
export interface FigureBlock extends Named {
  kind: "figure";
  description: string;
  maxWidth: number;
  renderer: "svg" | "canvas";
  spec: Slot;
  signals: Slot;
  tables: Record<string, Record<string, Slot>>;
}
export interface TableBlock extends Named {
  kind: "table";
  columns: Slot;
  footer: Record<string, Cell[]>;
  length: number;
  rows: number;
  noun: string;
  selects: string | null;
  finds: string | null;
  sets: Record<string, string>;
  chosenBy: string | null;
  descendingBy: string | null;
}
export interface GenesBlock extends Named {
  kind: "genes";
  genes: Slot;
}
export interface TextBlock {
  kind: "text";
  text: string;
  tone: string;
}
export interface GroupBlock {
  kind: "row" | "stack";
  blocks: Block[];
}
export type Block = FigureBlock | TableBlock | GenesBlock | TextBlock | GroupBlock;

export interface Column {
  name: string;
  label: string;
  kind: "text" | "number" | "integer" | "p" | "module" | "bar" | "verdict" | "evidence";
  digits: number;
  meaning: string;
  formula: string;
  group: string;
  shown: boolean;
  cells: Slot | null;
  error: Slot | null;
  colours?: Slot;
}

export interface Panel {
  controls: Control[];
  blocks: Block[];
}

/** A part of the page that is made once and then updated in place. */
export interface Part<T> {
  el: HTMLElement;
  update(content: T): void;
  dispose?(): void;
}
