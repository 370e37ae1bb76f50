import { download, uniqueId } from "./dom";
import type { Command, Model, Request, Saved, Slot, Status, Values } from "./types";

// Python holds a poll for a stale result until that lands, so that pause can be short. Other polls
// are rare, since JupyterLab redraws its toolbars for each.
const POLL_MS = 25;
const JOB_POLL_MS = 300;

/** The conversation with Python. What was asked for counts as true until it is answered. */
export class Session {
  readonly saved: Saved | undefined;
  private page = uniqueId();
  private lastId = 0;
  private unanswered: Request["items"] = [];
  private parsed = new Map<Slot, { text: string; value: unknown }>();
  private timer: number | undefined;
  values: Values = {};

  constructor(
    private model: Model,
    private onChange: () => void,
  ) {
    this.saved = model.get("_saved") as Saved | undefined;
    this.mergeValues();
    model.on("change:_status", this.receive);
    model.on("msg:custom", this.receiveFile);
  }

  /** The content of a slot: the same object for as long as its text is the same. */
  read<T>(slot: Slot): T {
    const text = this.model.get(slot) as string | undefined;
    if (text === undefined) return undefined as T;
    let entry = this.parsed.get(slot);
    if (entry?.text !== text) {
      entry = { text, value: JSON.parse(text) };
      this.parsed.set(slot, entry);
    }
    return entry.value as T;
  }

  get status(): Status {
    return this.read("_status");
  }

  get selected(): string[] {
    return this.values.selected as string[];
  }

  /** Whether Python has yet to hear of a change. */
  get waiting(): boolean {
    return this.unanswered.some((item) => item.set || item.run || item.save);
  }

  get busy(): boolean {
    return this.waiting || this.status.busy;
  }

  canSet(name: string): boolean {
    return this.saved?.live.includes(name) ?? true;
  }

  set(values: Values): void {
    // A drag leaves only its latest step waiting.
    const last = this.unanswered.at(-1)?.set;
    if (last && Object.keys(last).every((name) => name in values)) this.unanswered.pop();
    this.send({ set: values });
  }

  send(command: Command = {}): void {
    this.lastId += 1;
    this.unanswered.push({ id: this.lastId, ...command });
    this.mergeValues();
    this.model.set("_request", { page: this.page, items: [...this.unanswered] });
    this.model.save_changes();
    this.onChange();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.model.off("change:_status", this.receive);
    this.model.off("msg:custom", this.receiveFile);
  }

  private mergeValues(): void {
    const asked = this.unanswered.map((item) => item.set);
    this.values = Object.assign({}, this.status.values, ...asked);
  }

  private receive = (): void => {
    const { answered, busy, drafts, jobs } = this.status;
    this.unanswered = this.unanswered.filter((item) => item.id > (answered[this.page] ?? 0));
    this.mergeValues();
    this.onChange();
    clearTimeout(this.timer);
    // Another output of the same widget may have written its request over ours.
    const overwritten = (this.model.get("_request") as Request | undefined)?.page !== this.page;
    if (this.unanswered.length ? overwritten : busy || drafts || Object.keys(jobs).length) {
      this.timer = setTimeout(() => this.send(), busy ? POLL_MS : JOB_POLL_MS);
    }
  };

  // A DataView in JupyterLab and a Uint8Array in Colab; a Blob takes either, with its offset.
  private receiveFile = (message: { page: string; file: string }, buffers: BlobPart[]): void => {
    if (message.page === this.page) download(message.file, buffers[0]);
  };
}
