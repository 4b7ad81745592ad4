"""A simulated tidy table, scattered over files as people do it, under invented names."""

import csv
import itertools
import random
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd

import readerlab
from readerlab.core.doubts import UnclearError

LABELS = ("reader", "case", "modality", "criterion")
HEADINGS = {
    "reader": ["reader", "Observer ID", "Initials", "user", "Befunder", "Read by"],
    "case": ["case", "Patient", "Image no.", "Study ID", "Fall", "ID", "accession"],
    "modality": ["modality", "Technique", "Recon", "session", "Sequenz", "Series"],
    "criterion": ["criterion", "Question", "aspect"],
    "truth": ["truth", "Gold standard", "Histology", "label", "Cancer", "status"],
    "score": ["score", "Rating", "Answer", "value", "Bewertung"],
}
GRADES = ["Non-diagnostic", "Poor", "Fair", "Good", "Excellent"]


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3)) + "x"


def words(rng, count, style=str.capitalize):
    found = {}
    while len(found) < count:  # two cases of one name would be one
        found[style(word(rng))] = None
    return list(found)


def _labels(rng, role, count, is_strange):
    numbers = range(1, count + 1)
    coded = [f"{stem}{n}" for stem in [word(rng)[:2].upper()] for n in numbers]
    strange = [words(rng, count), words(rng, count, str.lower), coded, list(map(str, numbers))]
    usual = {
        "reader": [
            *(
                [form.format(n) for n in numbers]
                for form in ("R{}", "Reader {}", "obs{}", "rater_{}")
            ),
            [f"Dr {name}" for name in words(rng, count)],
            words(rng, count),
            [a + b for a, b in zip("JKBTNZ", rng.sample("HWKQYZ", 6), strict=True)][:count],
        ],
        "case": [
            [form.format(n) for n in numbers]
            for form in ("{}", "Case {}", "P{:03}", "img{:02}", "10{:02}")
        ],
        "modality": [
            each[:count]
            for each in (
                ["FBP", "IR", "DLIR"],
                ["aided", "unaided", "baseline"],
                ["full dose", "half dose", "low dose"],
                ["120 kV", "80 kV", "100 kV"],
                ["Standard", *words(rng, 1), "Denoised"],
            )
        ],
        "criterion": [
            ["Noise", "Contrast", "Overall quality"][:count],
            ["sharpness", "artefacts", "noise"][:count],
        ],
    }
    return rng.choice(strange if is_strange else usual[role])


def simulated_table(rng, strangeness):
    kind = rng.choice(["roc", "roc", "grades", "grades", "criteria", "calls", "choices", "classes"])
    sizes = {
        "reader": rng.randint(2, 6),
        "case": rng.randint(14, 40),
        "modality": 1 if kind == "classes" else rng.choice([1 + (kind == "criteria"), 2, 2, 2, 3]),
        "criterion": rng.randint(2, 3) if kind == "criteria" else 1,
    }
    labels = {r: _labels(rng, r, n, rng.random() < strangeness) for r, n in sizes.items() if n > 1}
    table = pd.DataFrame(itertools.product(*labels.values()), columns=list(labels))
    draw = np.random.default_rng(rng.getrandbits(32))
    case = pd.factorize(table["case"])[0]
    truth = draw.permutation(np.arange(sizes["case"]) % 5 < 2).astype(int)[case]
    latent = draw.normal(size=sizes["case"])[case] * 0.6 + draw.normal(size=len(table)) * 0.8
    if kind in {"roc", "calls"}:
        latent += 1.5 * truth - 0.7
        top = rng.choice([5, 100]) if kind == "roc" else 1
        score = np.clip(np.round(top / 2 + latent * top / 4 + (top == 5) / 2), top == 5, top)
        table = table.assign(truth=truth, score=score.astype(int))
    elif kind == "choices":
        table["correct"] = (latent > -0.9).astype(int)
    elif kind == "classes":
        table["score"] = np.array(words(rng, 3, str.lower))[np.digitize(latent, [-0.4, 0.4])]
    else:
        table["score"] = np.clip(np.round(3 + latent), 1, 5).astype(int)
    if rng.random() < 0.4:
        table = table.drop(index=rng.sample(range(len(table)), len(table) // 40))
    return kind, table.astype(str)


class Scatterer:
    """`strangeness` is the chance that a heading, or a set of labels, is an invented one."""

    def __init__(self, seed, folder, strangeness):
        self.rng, self.folder, self.strangeness = random.Random(seed), folder, strangeness
        self.kind, self.tidy = simulated_table(self.rng, strangeness)
        self.books, self.dialect = {}, self.rng.choice([",", ",", ";", "\t"])
        self.headings = {role: self.name(known) for role, known in HEADINGS.items()}
        self.places = self._places()
        self.is_workbook = "sheet" in self.places.values() or self.chance(0.25)
        self.has_header = (
            self.of("heading") or not self.chance(0.12) or self.kind == "choices" or self.of("row")
        )
        self._write_ratings(self._with_keys_apart(self._as_written()))
        self._save()

    def chance(self, probability):
        return self.rng.random() < probability

    def name(self, known):
        return (
            word(self.rng).capitalize() if self.chance(self.strangeness) else self.rng.choice(known)
        )

    def of(self, place):
        return [role for role, own in self.places.items() if own == place]

    def _places(self):
        anywhere = ["column", "column", "heading", "heading", "file", "sheet", "folder"]
        places = {role: self.rng.choice(anywhere) for role in LABELS if role in self.tidy}
        places["case"] = self.rng.choice(["column"] * 6 + ["heading", "row"])
        if places["case"] == "heading":
            places = {r: "column" if r == "reader" else p for r, p in places.items()}
        if places["case"] == "row":
            places = {r: "heading" if p == "column" else p for r, p in places.items()}
            # A blank where a row has no other cell would be lost to any reader of the file.
            full = self.tidy.groupby("case").size()
            self.tidy = self.tidy[self.tidy["case"].map(full) == full.max()]
        return places

    def _as_written(self):
        table, rng = self.tidy.copy(), self.rng
        if self.kind in {"grades", "criteria"} and self.chance(0.3):
            form = rng.choice(["{0} - {1}", "{0}: {1}", "{1} ({0})", "{0} = {1}"])
            table["score"] = [form.format(s, GRADES[int(s) - 1]) for s in table["score"]]
        if self.kind == "calls" and self.chance(0.6):
            table["score"] = table["score"].map(
                dict(zip("01", rng.choice([["no", "yes"], ["N", "Y"]]), strict=True))
            )
        if "truth" in table:
            classes = rng.choice(
                ["01", "01", ["benign", "malignant"], ["negative", "positive"], ["No", "Yes"]]
            )
            table["truth"] = table["truth"].map(dict(zip("01", classes, strict=True)))
        if self.kind == "choices":
            sides = rng.choice([["1", "2"], ["left", "right"], ["A", "B"]])
            key = table["case"].map({case: rng.randrange(2) for case in table["case"].unique()})
            table["truth"] = [sides[k] for k in key]
            table["score"] = [
                sides[k ^ (c == "0")] for k, c in zip(key, table.pop("correct"), strict=True)
            ]
            self.headings["truth"] = self.name(["signal_position", "Correct answer", "target"])
            self.headings["score"] = self.name(["choice", "Response", "selected"])
        return table

    def _with_keys_apart(self, table):
        rng, names = self.rng, self.headings
        if "truth" in table and (self.places["case"] == "heading" or self.chance(0.6)):
            key = table[["case", "truth"]].drop_duplicates()
            if self.places["case"] == "row":
                key = key[["truth"]]
            elif self.chance(0.5):
                key = key.sample(frac=1, random_state=rng.getrandbits(32))
            self._add_key(
                key.rename(columns=names), ["truth", "Reference standard", "pathology", "labels"]
            )
            return table.drop(columns="truth")
        is_blindable = (
            self.places.get("modality") == self.places["case"] == "column" and self.has_header
        )
        if is_blindable and self.chance(0.5):
            key = table[["case", "modality"]].drop_duplicates()
            names["code"] = self.name(["Image", "Code", "Blinded ID"])
            key["code"] = [f"X{n:03}" for n in rng.sample(range(1000), len(key))]
            self._add_key(key.rename(columns=names), ["Key", "unblinding"])
            self.places = {
                r: p for r, p in self.places.items() if r not in {"case", "modality"}
            } | {"code": "column"}
            return table.merge(key).drop(columns=["case", "modality"])
        return table

    def _add_key(self, key, known):
        if self.chance(0.4):
            key = key.assign(Age=[self.rng.randint(30, 90) for _ in range(len(key))])
        self.key = self.name(known), [list(key), *key.to_numpy().tolist()]

    key = None

    def _write_ratings(self, table):
        rng = self.rng
        joints = {place: rng.choice(["_", " - ", "-", " "]) for place in ("file", "sheet")}
        stem, self.style = rng.choice(["", "", "ratings_", f"{word(rng)}_"]), rng.random()
        self.extras = {
            name
            for name in ("comment", "age", "metric", "time", "order", "mean")
            if self.chance(0.25)
        }
        self.clutter = {
            "comment": self.name(["Comments", "notes"]),
            "age": self.name(["Age"]),
            "metric": self.name(["SNR", "CTDIvol"]),
            "time": self.name(["Time", "duration"]),
            "order": self.name(["Order", "No"]),
        }
        self.order, self.ages = rng.random(), {}
        named = [*self.of("folder"), *self.of("file"), *self.of("sheet")]
        for labels, part in table.groupby(named, sort=False) if named else [((), table)]:
            own = dict(zip(named, labels, strict=True))
            file = (
                stem + joints["file"].join(own[r] for r in self.of("file"))
                if self.of("file")
                else f"{stem}study"
            )
            path = self.folder.joinpath(*(own[r] for r in self.of("folder")), file)
            sheet = joints["sheet"].join(own[r] for r in self.of("sheet")) or "Sheet1"
            self.books.setdefault(path, {})[sheet] = self._rows(part)
        if self.key:
            title, rows = self.key
            is_beside = self.is_workbook and len(self.books) == 1 and self.chance(0.7)
            book = (
                next(iter(self.books.values()))
                if is_beside
                else self.books.setdefault(self.folder / title, {})
            )
            book[title if is_beside else "Sheet1"] = rows

    def _rows(self, part):
        rng, across = self.rng, self.of("heading")
        down = [*self.of("column"), *self.of("row"), *(["truth"] if "truth" in part else [])]
        groups = list(dict.fromkeys(map(tuple, part[down].to_numpy().tolist())))
        scores = dict(
            zip(map(tuple, part[[*down, *across]].to_numpy().tolist()), part["score"], strict=True)
        )
        heads = list(itertools.product(*(self.tidy[role].unique() for role in across)))
        if not self.of("row") and self.chance(0.5):
            rng.shuffle(groups)
        kept = [at for at, role in enumerate(down) if role not in self.of("row")]
        body = [
            [g[at] for at in kept] + [scores.get((*g, *head), "") for head in heads] for g in groups
        ]
        upper, header = None, [self.headings[down[at]] for at in kept]
        if len(across) == 2 and self.style < 0.3:
            upper = header + [
                a if at == 0 or a != heads[at - 1][0] else "" for at, (a, _) in enumerate(heads)
            ]
            header = [""] * len(kept) + [b for _, b in heads]
        elif across:
            form = ["{}_{}_{}", "{} - {} - {}", "{}: {} [{}]"][int(self.style * 30) % 3]
            form = (
                form
                if len(across) == 3
                else [
                    "{}",
                    form[: form.rindex("{}") - len(form.split("{}")[2])]
                    if "[" not in form
                    else "{} [{}]",
                ][len(across) - 1]
            )
            header += [form.format(*head) for head in heads]
        else:
            header.append(self.headings["score"])
        is_numeric = all(score.isdigit() for score in scores.values())
        for extra in sorted(self.extras):
            values = self._clutter(extra, groups, body, len(kept), len(heads), is_numeric, down)
            if values:
                body = [[*row, value] for row, value in zip(body, values, strict=True)]
                (upper or header).append(self.clutter.get(extra, "Mean"))
                header += [""] * bool(upper)
        if "mean" in self.extras and is_numeric and across and kept:
            columns = np.array(
                [
                    [float(c or "nan") for c in row[len(kept) : len(kept) + len(heads)]]
                    for row in body
                ]
            )
            columns = np.where(np.isnan(columns), 3, columns)
            for name, figure in (("Mean", columns.mean(axis=0)), ("SD", columns.std(axis=0))):
                body.append([name, *[""] * (len(kept) - 1), *(f"{value:.2f}" for value in figure)])
        title = [["Simulated reader study"], []] if self.order < 0.2 else []
        return [*title, *[upper] * bool(upper), header, *body] if self.has_header else body

    def _clutter(self, extra, groups, body, first, n_heads, is_numeric, down):
        rng, n = self.rng, len(body)
        if extra == "comment" and self.has_header:
            return [
                rng.choice(["motion, slight", "metal", "ask again"]) if self.chance(0.1) else ""
                for _ in body
            ]
        if extra == "age" and "case" in down:
            return [
                self.ages.setdefault(g[down.index("case")], rng.randint(20, 90)) for g in groups
            ]
        if extra == "metric":
            return [f"{rng.uniform(2, 14):.2f}" for _ in body]
        if extra == "time":
            return [f"{rng.randrange(4):02}:{rng.randrange(60):02}" for _ in body]
        if extra == "order":
            return list(range(1, n + 1))
        if extra == "mean" and is_numeric and n_heads > 2:
            return [
                f"{np.mean([float(c) for c in row[first : first + n_heads] if c]):.2f}"
                for row in body
            ]
        return None

    def _save(self):
        for path, sheets in self.books.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if self.is_workbook:
                book = openpyxl.Workbook(write_only=True)
                for title, rows in sheets.items():
                    sheet = book.create_sheet(title[:31])
                    for row in rows:
                        sheet.append([int(c) if str(c).isdigit() else c or None for c in row])
                book.save(f"{path}.xlsx")
            else:
                with path.with_name(f"{path.name}.csv").open("w", newline="") as file:
                    csv.writer(file, delimiter=self.dialect).writerows(sheets["Sheet1"])


def fingerprint(table):
    """Equal for two tables only if they are the same but for how their labels are spelt."""
    table = table.drop(columns="seconds", errors="ignore").astype(str)
    # A second factor that nothing shows to be a criterion is kept as it is, under its own heading.
    further = [name for name in table if name not in {*LABELS, "truth", "score", "correct"}]
    table = (
        table
        if "criterion" in table
        else table.rename(columns=dict.fromkeys(further[:1], "criterion"))
    )
    roles = [role for role in table if role not in {"truth", "score", "correct"}]
    values = list(map(hash, zip(*(table[c] for c in sorted(set(table) - set(roles))), strict=True)))
    rows = pd.Series(values, table.index)
    for _ in range(3):
        marks = [
            rows.groupby(table[role]).transform(lambda own: hash(tuple(sorted(own))))
            for role in sorted(roles)
        ]
        rows = pd.Series(list(map(hash, zip(values, *marks, strict=True))), table.index)
    return sorted(table), Counter(rows)


def converted(source, scratch, **options):
    target = scratch / "tidy.csv"
    target.unlink(missing_ok=True)
    readerlab.convert(source, target, **options)
    return pd.read_csv(target, dtype=str, keep_default_na=False)


def merged(options, more):
    ignored = ",".join(filter(None, (each.get("ignore") for each in (options, more))))
    return {**options, **more} | ({"ignore": ignored} if ignored else {})


def can_be_settled(source, scratch, wanted, error, options=None, depth=3):
    """Whether some of the choices that a refusal offers lead to the table."""
    offers = [[c.options for c in doubt.choices if c.options] or [{}] for doubt in error.doubts]
    for chosen in itertools.islice(itertools.product(*offers), 40):
        given = options or {}
        for more in chosen:
            given = merged(given, more)
        try:
            if fingerprint(converted(source, scratch, **given)) == wanted:
                return True
        except UnclearError as further:
            if (
                depth > 1
                and given != options
                and can_be_settled(source, scratch, wanted, further, given, depth - 1)
            ):
                return True
        except readerlab.ReaderlabError:
            continue
    return False


def outcome(seed, scratch, strangeness, settles=False):
    """'right', 'doubt' (or 'settled', by its own choices), 'refused' or 'wrong'."""
    study = Scatterer(seed, scratch / "study", strangeness)
    wanted = fingerprint(study.tidy)
    try:
        return "right" if fingerprint(converted(study.folder, scratch)) == wanted else "wrong"
    except UnclearError as error:
        return (
            "settled"
            if settles and can_be_settled(study.folder, scratch, wanted, error)
            else "doubt"
        )
    except readerlab.ReaderlabError:
        return "refused"
