import { Chart } from "./chart";
import {
  button,
  changeDetector,
  count,
  download,
  h,
  PartList,
  same,
  setAttributes,
  setText,
  withCommas,
} from "./dom";
import type { Page } from "./page";
import { Table } from "./table";
import type { Block, GenesBlock, GroupBlock, Heading, Part, TextBlock } from "./types";

const GENES_LISTED = 400;

/** Blocks from top to bottom, or in a row side by side. */
export function group(page: Page, kind: GroupBlock["kind"]): Part<GroupBlock> {
  const el = h("div", { class: `mp-${kind}` });
  const list = new PartList<Block>(
    el,
    (block, index) => `${index} ${block.kind} ${block.kind === "table" ? block.name : ""}`,
    (block) => makeBlock(page, block),
  );
  return {
    el,
    update({ blocks }) {
      list.update(blocks);
      if (kind !== "row") return;
      blocks.forEach((block, index) => {
        const width = minWidth(block);
        (el.children[index] as HTMLElement).style.flex = `${width} 1 ${width}px`;
      });
    },
    dispose: () => list.update([]),
  };
}

function makeBlock(page: Page, { kind }: Block): Part<Block> {
  if (kind === "figure") return new Chart(page);
  if (kind === "table") return new Table(page);
  if (kind === "text") return text(page);
  if (kind === "genes") return geneList(page);
  return group(page, kind);
}

function minWidth(block: Block): number {
  if ("minWidth" in block) return block.minWidth;
  return block.kind === "text" ? 240 : Math.max(0, ...block.blocks.map(minWidth));
}

function text({ session }: Page): Part<TextBlock> {
  const el = h("p", { class: "mp-text" });
  return {
    el,
    update({ text, tone }) {
      // A saved page cannot write the sentence again, so it says which cutoffs it is about.
      const cutoffs = session.read<Heading | null>("_heading")?.cutoffs;
      const dated = tone === "verdict" && session.saved && !same(cutoffs, session.values.cutoffs);
      // A draft of the sentence is shorter, and the figures below it should not jump.
      const holds = tone === "verdict" && session.status.drafts;
      el.style.minHeight = holds ? el.style.minHeight || `${el.offsetHeight}px` : "";
      setAttributes(el, { "data-tone": tone });
      setText(el, dated ? `At the saved cutoffs, ${cutoffs?.join(" and ")}: ${text}` : text);
    },
  };
}

function geneList({ session }: Page): Part<GenesBlock> {
  let genes: string[] = [];
  let name = "";
  const title = h("span", { class: "mp-title" });
  const tally = h("span", { class: "mp-tally" });
  const list = h("div", { class: "mp-gene-list" });
  const lines = () => genes.map((gene) => `${gene}\n`).join("");
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(lines());
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Not allowed here: use Save";
    }
    setTimeout(() => setText(copy, "Copy"), 2000);
  });
  const save = button("Save", () => download(`${name}.txt`, lines()));
  const changed = changeDetector();
  const find = (gene: string) => {
    const link = button(gene, () => session.set({ gene }), "mp-gene");
    // Hundreds of tab stops would be a trap; the search box does the same by keyboard.
    link.tabIndex = -1;
    return link;
  };
  const tools = h("div", { class: "mp-tools" }, title, tally, copy, save);
  return {
    el: h("div", { class: "mp-genes" }, tools, list),
    update(block) {
      genes = session.read(block.genes);
      name = block.name;
      setText(title, block.title);
      if (!changed(genes)) return;
      setText(tally, count(genes.length, "genes"));
      copy.disabled = save.disabled = !genes.length;
      const more = genes.length - GENES_LISTED;
      list.replaceChildren(...genes.slice(0, GENES_LISTED).map(find));
      if (more > 0) list.append(`and ${withCommas(more)} more`);
    },
  };
}
