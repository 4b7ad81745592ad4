// The organiser's page: progress and links. It is sent no answer and no result.

import { Connection, Refusal } from "../shared/connection.js";
import { ask, button, element, field, isAsking, paragraph } from "../shared/dom.js";

const REFRESH_MS = 10000;
const server = new Connection(sessionStorage.getItem("password") ?? "");
const trouble = paragraph("", "warn");
const when = (time) => (time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "");
const reason = (required = true) => field("Reason, for the record", { name: "reason", required });

async function act(path, title, content, given = {}) {
  for (let complaint = ""; ; ) {
    const fields = await ask(title, [...content, paragraph(complaint, "warn")], { mayCancel: true });
    if (!fields) return;
    try {
      await server.call(`organiser/${path}`, { ...given, ...fields });
      return refresh();
    } catch (error) {
      complaint = error.message || error.explanation || "The server does not answer.";
    }
  }
}

function actions({ reader, state }) {
  const renew = () => act("new-link", `A new link for ${reader}`, [paragraph("The present link stops working.")], { reader });
  const waive = () => act("waive-washout", `End the washout of ${reader} now`, [paragraph("This is reported as a deviation."), reason()], { reader });
  const fates = [
    field("Leave their answers out of the analysis", { name: "answers", type: "radio", value: "leave-out", required: true }),
    field("Keep them, with the weight of a whole reader", { name: "answers", type: "radio", value: "keep" }),
  ];
  const withdraw = () => act("withdraw", `Withdraw ${reader}`, [paragraph("This cannot be undone."), reason(), ...fates], { reader });
  return [button("New link", "", renew), button("Withdraw", "", withdraw), state === "washout" && button("End washout", "", waive)];
}

function readerRow(row) {
  const address = new URL(`./#${row.link}`, location).href;
  const link = element("input", { value: address, readOnly: true, ariaLabel: `Link of ${row.reader}`, onfocus: () => link.select() });
  const copy = navigator.clipboard && button("Copy", "", () => navigator.clipboard.writeText(address));
  const cells = [
    row.reader,
    row.state === "washout" ? `washout until ${when(row.waits_until)}` : row.state,
    `${row.training_done} of ${row.training_total}`,
    [element("progress", { value: row.test_done, max: row.test_total || 1 }), `${row.test_done} of ${row.test_total}`],
    when(row.last_answer),
    row.link && element("div", { className: "row" }, link, copy, actions(row)),
  ];
  return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
}

function show(study) {
  const headings = ["Reader", "State", "Training", "Study", "Last answer", "Personal link"];
  const add = () => act("add-reader", "Add a reader", [
    field("Name or code", { name: "reader", required: true }),
    field("Qualifications", { name: "qualifications" }),
    field("Takes over the cases of", { name: "replaces" }),
    reason(study.is_frozen),
  ]);
  document.querySelector("main").replaceChildren(
    element("h1", {}, study.title),
    paragraph(study.is_frozen ? "Reading has begun, so the protocol is frozen." : "Nothing has been read yet. The first answer freezes the protocol.", "dim"),
    trouble,
    element("table", {}, element("tr", {}, headings.map((text) => element("th", {}, text))), study.readers.map(readerRow)),
    element("div", { className: "row" }, button("Add a reader", "", add)),
    paragraph("Send each reader their own link; whoever has it can read in their name. No results are shown here.", "dim"),
    element("a", { href: "patterns", target: "_blank" }, "Test patterns for measuring a display"),
  );
}

let lastShown = "";

async function refresh() {
  try {
    const study = await server.call("organiser/progress");
    trouble.textContent = "";
    if (lastShown !== (lastShown = JSON.stringify(study))) show(study);
  } catch (error) {
    trouble.textContent = "The server does not answer, so this may be out of date.";
    if (!(error instanceof Refusal)) return;
    const { password } = await ask("Organiser", [
      paragraph(server.secret ? error.message : "The password was printed when the server started.", server.secret ? "warn" : "dim"),
      field("Password", { name: "password", type: "password", required: true }),
    ], { proceed: "Sign in" });
    sessionStorage.setItem("password", (server.secret = password.trim()));
    return refresh();
  }
}

setInterval(() => isAsking() || refresh(), REFRESH_MS);
refresh();
