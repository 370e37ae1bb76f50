import { changeDetector, h, same } from "./dom";
import type { Session } from "./session";
import type { Cell, Heading } from "./types";

export interface Module {
  name: string;
  colour: string;
  size: number;
  verdict: string;
  borderline: boolean;
}

export const VERDICTS = ["strong", "moderate", "no evidence", "not scored"];

/** The modules and their verdicts, which follow the cutoffs without waiting for Python. */
export class Modules {
  private byName = new Map<string, Module>();
  private changed = changeDetector();

  constructor(private session: Session) {}

  get all(): Map<string, Module> {
    const heading = this.session.read<Heading | null>("_heading");
    if (!heading) return this.byName;
    const slots = Object.entries(heading.modules);
    const table = Object.fromEntries(
      slots.map(([name, slot]) => [name, this.session.read<Cell[]>(slot)]),
    );
    const cutoffs = this.session.values.cutoffs as [number, number];
    const moved = !same(cutoffs, heading.cutoffs);
    if (this.changed(...Object.values(table), moved && String(cutoffs))) {
      const modules = table.module.map((name, i): Module => {
        const z = table.z_summary[i] as number | null;
        return {
          name: name as string,
          colour: table.colour[i] as string,
          size: table.size[i] as number,
          verdict: table.verdict[i] as string,
          borderline: table.borderline[i] as boolean,
          ...(moved && z !== null ? judge(z, table.margin[i] as number, cutoffs) : {}),
        };
      });
      this.byName = new Map(modules.map((module) => [module.name, module]));
    }
    return this.byName;
  }
}

function judge(z: number, margin: number, [low, high]: [number, number]) {
  return {
    verdict: z > high ? "strong" : z >= low ? "moderate" : "no evidence",
    borderline: Math.min(Math.abs(z - low), Math.abs(z - high)) < margin,
  };
}

/** Each verdict has a shape and a word as well as a colour. */
export function badge(verdict: string, borderline = false, text = verdict): HTMLElement {
  const title = "Borderline: the Monte Carlo error spans a cutoff.";
  return h(
    "span",
    { class: "mp-badge", "data-verdict": verdict, "data-borderline": borderline },
    text,
    borderline && h("abbr", { title, "aria-label": "borderline" }, "≈"),
  );
}
