// What the pages get from Python, and pass between their modules. Offsets count code points.

export type Bounds = { start: number; end: number };
export type Side = "start" | "end";
export type Voice = "own" | "quoted" | "reported";
export type Status = "suggested" | "kept" | "rejected";
export type Child = Node | string | null | undefined | false | 0 | Child[];

/** A span or a sentence. A gold span may have no label, and one that a person made has no score. */
export type Mark = Bounds & {
  label: string | null;
  score?: number;
  voice?: Voice;
  speaker?: string | null;
  place?: string;
  rule?: string;
  repeats?: number;
  status?: Status;
  id?: string;
  isCurrent?: boolean;
  isDraft?: boolean;
};

export type Article = {
  text: string;
  spans: Mark[];
  gold?: Mark[] | null;
  sentences?: Mark[];
  isForeign?: boolean;
};

export type Verdict = "correct" | "wrong technique" | "not in gold" | "found" | "missed";

/** A mark on the screen. Its own offsets count UTF-16 units. */
export type Drawn = Mark & {
  source: Mark;
  isGold: boolean;
  verdict?: Verdict;
  lane: number;
  pieces: HTMLElement[];
  tag?: HTMLElement;
};

/** What the spans of a report had to pass. */
export type Filters = { threshold: number; techniques: string[] | null; voices: Voice[] | null };

export type Decision = Bounds & { label: string; status: Status };
export type Edit = { before: Decision | null; after: Decision };
/** One action of the reader's, which is saved and undone whole. */
export type Step = { article: string; spans: Record<string, Edit>; done: boolean | null };

export type Estimate = {
  rate?: number;
  low?: number;
  high?: number;
  ratio?: number;
  ratioLow?: number;
  ratioHigh?: number;
  trend?: number;
  trendLow?: number;
  trendHigh?: number;
  change?: number;
  changeLow?: number;
  changeHigh?: number;
  note?: string;
};
export type Column = Voice | "both";
export type Group = Record<Column, Estimate> & {
  name: string;
  articles: number;
  distinct: number;
  words: number;
  reviewed: number | null;
  leftOut: number;
};
export type Table = {
  technique: string | null;
  isWeak: boolean;
  total: Group;
  groups: Group[];
  overTime: string[] | null;
};
export type Figures = {
  unit: string;
  voice: Column;
  voices: Column[];
  technique?: string | null;
  only: string[];
  groupBy: string[];
  reference: string | null;
  period?: string | null;
  beforeAfter?: string | null;
  notes: string[];
  weakNote: string;
  tables: Table[];
};
