import { find, keys, load } from "./common.js";

const POLL_INTERVAL = 3000;
const OPPOSITE = { accept: "reject", reject: "accept", wrong: "right", right: "wrong" };

// The second click of a double click may land on a button that has only just come under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".decision button, [name=overrule]")) event.preventDefault();
}, true);

function bindKeys(placeFor) {
  for (const verdict of ["accept", "reject", "undo"]) {
    keys[verdict[0]] = () => find(`.${verdict}:not([hidden])`, placeFor(verdict))?.click();
  }
}

// One guess in the queue.
class Row {
  pending = 0; // Decisions that are not saved yet.
  standing = undefined; // The decision on it, as the server last told it.
  notice = undefined; // What came of the last click, if not a decision.

  constructor(element) {
    this.element = element;
    this.status = find("[role=status]", element);
    this.triple = find(".accept", element).value.replace(/^accept\t/, "");
  }

  get canUndo() {
    return !find(".undo", this.element).hidden;
  }

  offer(...buttons) {
    for (const button of this.element.querySelectorAll("button")) button.hidden = !buttons.includes(button.className);
  }

  showSaving(verdict) {
    this.notice = undefined;
    this.status.className = "";
    this.status.textContent = "Saving…";
    this.offer(...(verdict === "undo" ? ["accept", "reject"] : ["undo"]));
  }

  show() {
    if (this.pending) return;
    const { standing, notice } = this;
    this.status.className = notice?.failed ? "failed" : "";
    if (standing && !notice?.failed) this.status.innerHTML = standing.html;
    else this.status.textContent = notice?.text ?? "";
    if (notice?.overrule) this.offer("leave", "overrule");
    else if (!standing) this.offer("accept", "reject");
    else this.offer(standing.own ? "undo" : "disagree");
  }
}

// A write takes seconds on a large graph. Decisions made meanwhile wait, and then go together.
class Queue {
  waiting = [];
  decided = []; // Rows, in the order in which they were decided here.
  saving = false;
  leaving = false;
  refreshes = 0;

  constructor(form) {
    this.form = form;
    this.generation = form.dataset.generation;
    this.rows = [...form.querySelectorAll("li")].map((element) => new Row(element));
    this.select(this.rows[0]);
    form.addEventListener("submit", (event) => this.submit(event));
    form.addEventListener("focusin", (event) => this.select(this.rowOf(event.target)));
    form.addEventListener("click", (event) => (this.byPointer = event.detail > 0));
    find("#more").addEventListener("click", (event) => {
      this.leaving = this.saving;
      if (this.leaving) event.preventDefault();
    });
    addEventListener("beforeunload", (event) => this.saving && event.preventDefault());
    addEventListener("pageshow", () => this.poll());
    document.addEventListener("visibilitychange", () => this.poll());
    setInterval(() => this.poll(), POLL_INTERVAL);
    bindKeys((verdict) => this.rowForKey(verdict).element);
    Object.assign(keys, { j: () => this.step(1), k: () => this.step(-1) });
  }

  rowOf(element) {
    return this.rows.find((row) => row.element.contains(element));
  }

  rowForKey(verdict) {
    if (verdict !== "undo" || this.current.canUndo) return this.current;
    return this.decided.findLast((row) => row.canUndo) ?? this.current;
  }

  select(row) {
    this.current?.element.classList.remove("current");
    this.current = row ?? this.current;
    this.current.element.classList.add("current");
  }

  step(by, preventScroll = false) {
    const next = this.rows[this.rows.indexOf(this.current) + by];
    const beyond = by > 0 ? find("#more") : this.current.element;
    (next?.element ?? beyond).focus({ preventScroll });
  }

  submit(event) {
    event.preventDefault();
    const row = this.rowOf(event.submitter);
    if (!row) {
      this.current.element.focus();
      this.post([]).then(() => this.refresh(), () => {}); // The name is sent with every decision too.
    } else if (event.submitter.className === "leave") {
      row.notice = undefined;
      row.show();
    } else {
      this.decide(row, event.submitter.className);
    }
  }

  decide(row, button) {
    const decision = { row, verdict: button };
    if (button === "disagree") decision.verdict = OPPOSITE[row.standing.verdict];
    if (button === "overrule") Object.assign(decision, { verdict: row.notice.verdict, overrule: row.notice.overrule });
    row.pending++;
    row.showSaving(decision.verdict);
    // Nothing may scroll under a pointer.
    row.element.focus({ preventScroll: this.byPointer });
    if (button === "accept" || button === "reject") this.step(1, this.byPointer);
    if (button !== "undo") this.decided.push(row);
    this.waiting.push(decision);
    if (!this.saving) this.save();
  }

  async save() {
    this.saving = true;
    while (this.waiting.length) {
      const batch = this.nextBatch();
      await this.send(batch);
      await this.refresh();
      for (const { row } of batch) {
        row.pending--;
        row.show();
      }
    }
    this.saving = false;
    if (this.leaving && !find(".failed")) location.assign(find("#more").href);
    this.leaving = false;
  }

  // Consent to overrule is for one decision. And an undone guess must be stored again before it is decided anew.
  nextBatch() {
    const alone = this.waiting.findIndex(({ verdict, overrule }) => overrule || verdict === "undo");
    return this.waiting.splice(0, alone < 0 ? this.waiting.length : Math.max(alone, 1));
  }

  post(batch) {
    const body = new URLSearchParams(new FormData(this.form));
    for (const { row, verdict, overrule } of batch) {
      body.append("decision", `${verdict}\t${row.triple}`);
      if (overrule) body.set("overrule", overrule);
    }
    return load(this.form.action, { method: "POST", body, headers: { Accept: "application/json" } });
  }

  async send(batch) {
    try {
      await this.post(batch);
      for (const { row, verdict } of batch) row.notice = { text: verdict === "undo" ? "Undone" : "Saved" };
    } catch (error) {
      if (batch.length > 1) {
        // One refusal fails its whole batch, so each is sent again by itself.
        for (const decision of batch) await this.send([decision]);
      } else {
        const [{ row, verdict }] = batch;
        row.notice = { text: `Not saved: ${error.message}`, failed: true, verdict, overrule: error.details?.overrule };
      }
    }
  }

  poll() {
    if (!this.saving && !document.hidden) this.refresh(this.generation);
  }

  // Shows the decisions of all reviewers, unless the store is still as it was `after` that generation.
  async refresh(after = "") {
    const turn = ++this.refreshes;
    const fields = new URLSearchParams([["after", after], ...this.rows.map((row) => ["row", row.element.dataset.key])]);
    const news = await load(`${this.form.dataset.progress}&${fields}`).catch(() => null);
    if (!news || turn !== this.refreshes) return;
    this.generation = news.generation;
    const top = this.form.getBoundingClientRect().top;
    for (const [id, html] of Object.entries(news.parts)) document.getElementById(id).innerHTML = html;
    scrollBy(0, this.form.getBoundingClientRect().top - top);
    for (const row of this.rows) {
      row.standing = news.decisions[row.element.dataset.key];
      if (row.standing && !row.notice?.failed) row.notice = undefined;
      row.show();
    }
  }
}

if (find("#queue button")) new Queue(find("#queue"));
if (find("#decide")) bindKeys(() => find("#decide"));
