// What a chart shows, apart from how it is drawn.

declare const echarts: typeof import("echarts");

type Interval = [from: number, to: number];

interface Axis {
  title: string;
  /** A value with its unit. */
  format(value: number, digits?: number): string;
  /** For hovering, where `format` is not exact enough. */
  describe?(value: number): string;
  /** If absent, logarithmic when the values span more than twentyfold. */
  log?: boolean;
  /** If absent, round numbers. */
  ticks?: number[];
  /** If absent, that of the values. */
  range?: Interval;
  /** It has no ticks between whole numbers. */
  whole?: boolean;
  /** Its times have any error of the clocks. */
  oneWay?: boolean;
}

interface Datum {
  x: number;
  y: number;
  /** Replaces `y` as the text on hovering. */
  text?: string;
  /** Unless "ok", the marker is hollow. */
  status?: string;
  box?: Box;
  /** Where a shift starts; it ends at `y`. */
  from?: number;
}

interface Series {
  label: string;
  /** In rising order of x. */
  data: Datum[];
  /** Drawn along the top edge; each has a `text`. */
  crosses?: Datum[];
}

interface Chart {
  /** "samples" are dots on a faint line, so that one series does not hide another. */
  kind: "lines" | "samples" | "boxes" | "bars" | "shifts";
  title: string;
  /** The scenario and settings. */
  subject: string;
  note: string;
  x: Axis;
  y: Axis;
  series: Series[];
  /** Vertical lines, and what to say on hovering over each. */
  events?: Map<number, string[]>;
}

/** How a chart is being looked at. */
interface View {
  width: number;
  dark: boolean;
  /** A file carries its own title and background. */
  standalone: boolean;
  /** Names that are switched off in the legend. */
  hidden: Set<string>;
  zoom: [x: Interval, y: Interval] | null;
}

interface Look {
  light: string;
  dark: string;
  symbol: string;
  dashes: number[];
}
